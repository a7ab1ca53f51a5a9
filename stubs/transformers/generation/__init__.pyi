import torch
from _checker import surely, unknown, unknown_size

class GenerationMixin:
    @property
    def generation_config(self):
        self._is_steered = True
        return unknown("the settings of generation")
    def generate(self, inputs=None, generation_config=None, *args, num_return_sequences=1, return_dict_in_generate=False, **kwargs):
        """How many tokens come out depends on the weights."""
        for name in ("input_ids", "inputs_embeds", "input_features", "pixel_values"):
            inputs = kwargs.get(name) if surely(inputs is None) else inputs
        if not surely(generation_config is None and not return_dict_in_generate and inputs is not None):
            return unknown("what a model generates")
        is_steered = "_is_steered" in vars(self) or "generation_config" in vars(self)
        rows = unknown_size() if surely(is_steered) else inputs.shape[0] * num_return_sequences
        return torch.empty(rows, unknown_size(), dtype=torch.long, device=inputs.device)
