"""Budgets. They count steps, never time, so that results are the same on every machine.

A step is a statement, a call or a pass of a loop. docs/limits.md tells what happens at each limit.
"""

STEPS = 150_000  # From one entry point. After that, calls are not followed.
HARD_STEPS = 200_000  # Here the entry point is given up.
LOOP_STEPS = 20_000  # A loop over a range is unrolled for this long. The rest is taken as of unknown length.

FILE_STEPS = 3_000_000
FRUITLESS_FILE_STEPS = 500_000  # Those of them that no known shape has earned.
SPARE_STEPS = 20  # What an entry point gets after that, besides a step for each of its lines.

# What takes longer than a step counts as several.
STARTING_STEPS = 30
DOUBT_STEPS = 10  # A branch on an unknown condition.
FREE_FACTS = 50  # Each further fact about sizes costs a step for each one past these.

# A function with unknown arguments starts with fewer steps, and earns more with each known shape.
BLIND_STEPS = 1500
STEPS_EARNED = 100  # A shape with names in it earns a quarter of that.
# So does a call into another file, a decorator, and a call made during an import.
OTHER_FILE_STEPS = 10_000
LIBRARY_STEPS = 4000
IMPORT_CALL_STEPS = 400
OWN_IMPORT_CALL_STEPS = 1000
DOUBT_STEPS_IN_CALL = 40
# A function that was given up this often in one file gets just a share of those steps.
DEAD_END_TRIES = 2
DEAD_END_SHARE = 10

CALL_DEPTH = 80
FORK_DEPTH = 40
IMPORT_DEPTH = 60
STARRED_PACKAGES = 32
PYTHON_DEPTH = 12_000

WIDENING_ROUNDS = 5
CHOICE_LEAVES = 6
SIGNATURE_VARIANTS = 8
LIGHT_CONSTRUCTOR = 4  # Statements.
DECORATOR_STATEMENTS = 12

ANCESTORS = 100
SEQUENCE_LENGTH = 4096
TRACKED_ENTRIES = 24  # In a larger dict, a key that is not known makes all values unknown at a stroke.
NESTED_ITEMS = 5000
STRING_LENGTH = 100_000
INTEGER_BITS = 256
