"""Runtime checks of shape annotations."""
