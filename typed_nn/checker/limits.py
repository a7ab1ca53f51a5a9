"""Every budget and size limit. docs/limits.md tells users what happens at each.

Budgets count steps, never time, so that results are the same on every machine. A step is a statement, a call
or a pass of a loop.
"""

from __future__ import annotations

from typing import NamedTuple


class Policy(NamedTuple):
    """Past the `allowance`, calls are not followed. At the `ceiling`, the work is given up."""

    allowance: int
    ceiling: int
    branch_cost: int = 10  # The steps that a branch counts as, where its condition is not known.


# Entry points. None starts with more than KNOWN_INPUTS, and only that of a run grows past it.
RUN = Policy(400_000, 500_000)  # A top-level statement of a run, with its calls of the user's own code.
KNOWN_INPUTS = Policy(150_000, 200_000)  # A top-level statement, or a function with shapes or no parameters.
BEFORE_RUN = Policy(10_000, 20_000)  # What is left to a top-level statement once a run is sure to follow.
UNKNOWN_INPUTS = Policy(2000, 200_000)  # Any other function.
# Calls that leave the file. They spend the entry point's steps too. Code that builds a model knows its
# settings, so code that keeps meeting unknown conditions is most likely something else.
OWN_CALL = Policy(10_000, 20_000, branch_cost=20)
PACKAGE_CALL = Policy(4000, 8000, branch_cost=20)
SETUP_SHARE = 10  # A decorator, or a call that is made during an import, gets a tenth.
# All of a file's entry points. Past the allowance, each gets `LAST_STEPS` and a step for each of its lines.
FILE = Policy(500_000, 3_000_000)
# Beside that, a file's classes with their defaults, and its functions that build models. Each is begun only
# within the allowance.
DEFAULTS = Policy(60_000, 60_000)
FACTORIES = Policy(8000, 8000)
LAST_STEPS = 20

SHAPE_REWARD = 100  # What a known shape adds to each budget that it is found under.

# What takes longer than a step counts as several.
ENTRY_COST = 30
FREE_FACTS = 50  # Each further fact about sizes costs a step for each one past these.

LOOP_STEPS = 20_000  # A loop over numbers is unrolled for this long. The rest is taken as of unknown length.
HEAVY_PASS = 100  # If such passes would take longer than that, only the first two are unrolled.
SKIPPED_FROM = 6  # The middle of a loop may be skipped if it has so many passes,
SKIPPED_STEPS = 300  # and they take so many steps in all.
SHORT_CONSTRUCTOR = 4  # In statements, as is the next.
SHORT_DECORATOR = 12

# Remembered calls.
REMEMBERED_STEPS = 12  # A shorter call is quicker to follow than to look up.
VALUES_PER_STEP = 40  # So is one whose arguments lead to more values than this.
MISSES = 6  # After so many in a row, a function is not looked up for so many calls:
PAUSED_CALLS = 30
STATES_KEPT = 3  # Fingerprints of one layer, such as in training and in evaluation.
CALLS_KEPT = 8  # Of one function on the same shapes.

CALL_DEPTH = 80
FORK_DEPTH = 40
IMPORT_DEPTH = 60
STARRED_PACKAGES = 32
PYTHON_DEPTH = 12_000

WIDENING_ROUNDS = 5
SOLVING_ROUNDS = 6  # Further passes through an annotated body, each with the ties found so far.
CHOICE_LEAVES = 6
ALIASES = 16  # Of one tensor, besides parameters and buffers.
SIGNATURE_VARIANTS = 8
RANKS_TRIED = 7  # For an argument with no annotation: 0 to 6 axes.
STRETCHES_TRIED = 3  # Readings of what an argument broadcasts with.
SEARCH_STEPS = 100_000  # Of all the runs under one such reading, as is the next.
SCENARIOS = 60
BUILT_MODELS = 20  # Of one entry point, whose `forward` is checked.
CHEAP_RESTART = 5  # Up to so many operations, a run that learns of an argument's rank starts again at once.

ORIGIN_DEPTH = 3  # How far back a size is traced to the axes that it was read off.
ANCESTORS = 100
SEQUENCE_LENGTH = 4096
TRACKED_ENTRIES = 24  # In a larger dict, a key that is not known makes all values unknown at a stroke.
NESTED_ITEMS = 5000
LABEL_LENGTH = 150  # Of the formula that names a free value.
STRING_LENGTH = 100_000
INTEGER_BITS = 256

# What a run reads from the disk.
CONFIG_BYTES = 500_000
TEXT_BYTES = 10_000  # Of a file that is no config.
BYTES_PER_STEP = 100
CONFIG_ENTRIES = 50_000  # With each alias spelled out.
CONFIG_DEPTH = 50
PATH_LENGTH = 1000
FOLDER_ENTRIES = 5000
FOLDER_DEPTH = 8
NAMES_SPELLED_OUT = 64  # Of a longer listing, only the length is known.
