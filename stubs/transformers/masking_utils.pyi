"""A mask of ones is dropped whatever its shape, so one that does not fit is not certain to fail."""

from _checker import surely, unknown_size

def create_causal_mask(config, inputs_embeds=None, attention_mask=None, *args, encoder_hidden_states=None, **kwargs):
    if surely(attention_mask is not None and attention_mask.ndim == 4):
        return attention_mask
    embeds = kwargs["input_embeds"] if inputs_embeds is None else inputs_embeds
    cache = args[0] if args else kwargs.get("cache", kwargs.get("past_key_values"))
    keys = embeds if encoder_hidden_states is None else encoder_hidden_states
    is_first = surely(cache is None or cache.get_seq_length() == 0)
    return embeds.new_empty(embeds.shape[0], 1, embeds.shape[1], keys.shape[1] if is_first else unknown_size())

def create_bidirectional_mask(config, inputs_embeds=None, attention_mask=None, encoder_hidden_states=None, *args, **kwargs):
    if attention_mask is None and kwargs.get("allow_is_bidirectional_skip", True) and "and_mask_function" not in kwargs:
        return None
    return create_causal_mask(config, inputs_embeds, attention_mask, *args, encoder_hidden_states=encoder_hidden_states, **kwargs)

create_sliding_window_causal_mask = create_causal_mask
create_chunked_causal_mask = create_causal_mask
create_bidirectional_sliding_window_mask = create_causal_mask
