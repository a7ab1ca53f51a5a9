from _checker import has_tied_weights, load_value, save_value, unknown
from safetensors import safe_open as safe_open

__hides_source__ = True

def save_file(tensors, filename, metadata=None):
    save_value(filename, "safetensors", tensors)

def load_file(filename, device="cpu", **kwargs):
    return load_value(filename, "safetensors", device, "torch")

def save_model(model, filename, metadata=None, force_contiguous=True):
    save_file(unknown("which of the tied weights is kept") if has_tied_weights(model) else model.state_dict(), filename)

def load_model(model, filename, strict=True, device="cpu", **kwargs):
    # Weights that share memory may be left out, and not all sharing is seen.
    return model.load_state_dict(load_file(filename, device), strict=False)
