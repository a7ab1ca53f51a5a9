from _checker import unknown

class WhisperGenerationMixin:
    def generate(self, *args, **kwargs):
        return unknown("what a model generates")
