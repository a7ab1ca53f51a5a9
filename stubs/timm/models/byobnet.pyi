from _checker import is_known, surely

def override_kwargs(block_kwargs, model_kwargs):
    """An empty dict in the table of configs is no registry that other code fills."""
    chosen = model_kwargs if block_kwargs is None else block_kwargs
    return chosen if not is_known(chosen) or surely(chosen) else {}
