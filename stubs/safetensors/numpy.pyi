from _checker import load_value, save_value

__hides_source__ = True

def save_file(tensor_dict, filename, metadata=None):
    save_value(filename, "safetensors", tensor_dict)

def load_file(filename, **kwargs):
    return load_value(filename, "safetensors", "cpu", "numpy")
