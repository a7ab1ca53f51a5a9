"""How a command ends."""

CLEAN = 0
FINDINGS = 1
COULD_NOT_CHECK = 2


class CommandError(Exception):
    """The command cannot do what was asked. The text names the cause."""
