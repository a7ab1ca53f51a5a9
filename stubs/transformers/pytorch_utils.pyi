from ._decorators import passed_over

compile_compatible_method_lru_cache = passed_over

def apply_chunking_to_forward(forward_fn, chunk_size, chunk_dim, *input_tensors):
    return forward_fn(*input_tensors)
