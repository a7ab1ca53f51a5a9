from . import GenerationMixin as GenerationMixin
