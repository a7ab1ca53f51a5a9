from ._composite import Independent as Independent
