"""The models come from the installed source. The data side is described here, and needs no installation."""
