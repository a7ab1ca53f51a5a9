from ._composite import MixtureSameFamily as MixtureSameFamily
