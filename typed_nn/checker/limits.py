"""Budgets. They count steps, never time, so that results are the same on every machine."""

STEPS = (
    400_000  # Statements, calls and iterations from one starting point, after which calls are not followed.
)
# A function with unknown arguments starts with fewer, and earns more with each tensor whose shape is known.
BLIND_STEPS = 1500
STEPS_EARNED = 100
HARD_STEPS = 500_000  # Here the starting point is given up.
FILE_STEPS = 20_000_000
LOOP_STEPS = 40_000  # A loop over a range is unrolled for this long. The rest is taken as of unknown length.
CALL_DEPTH = 80
FORK_DEPTH = 40
IMPORT_DEPTH = 60
PYTHON_DEPTH = 12_000
WIDENING_ROUNDS = 5
CHOICE_LEAVES = 6
SEQUENCE_LENGTH = 4096
TRACKED_ENTRIES = 24  # In a larger dict, a key that is not known makes all values unknown at a stroke.
DECORATOR_STATEMENTS = 12
STRING_LENGTH = 100_000
INTEGER_BITS = 256
SIGNATURE_VARIANTS = 8
