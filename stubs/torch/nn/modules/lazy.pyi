class LazyModuleMixin:
    _waits_for_input = True
    def __call__(self, *args, **kwargs):
        if self._waits_for_input:
            self.initialize_parameters(*args, **kwargs)
            self._waits_for_input = False
        return super().__call__(*args, **kwargs)
    def has_uninitialized_params(self):
        return self._waits_for_input
