"""`output_hidden_states` and `output_attentions`, which hooks on a model's layers carry out."""

from _checker import is_constant, surely, unknown

class OutputRecorder:
    def __init__(self, target_class=None, index=0, layer_name=None, class_name=None, capture_initial_hidden_state=True, **others):
        self.target_class, self.index, self.layer_name, self.class_name = target_class, index, layer_name, class_name
        self.capture_initial_hidden_state = capture_initial_hidden_state

def _record(model, key, recorder, seen):
    """Returns the handles of the hooks."""
    if not isinstance(recorder, OutputRecorder):
        recorder = OutputRecorder(recorder, 0 if key == "hidden_states" else 1)
    def hook(layer, args, output):
        if key == "hidden_states" and recorder.capture_initial_hidden_state and not seen:
            seen.append(args[0])
        seen.append(output[recorder.index] if isinstance(output, tuple) else output)
    if recorder.class_name is not None or is_constant(recorder.target_class):
        return []
    part = "" if recorder.layer_name is None else f".{recorder.layer_name.strip('.')}."
    return [layer.register_forward_hook(hook) for name, layer in model.named_modules() if isinstance(layer, recorder.target_class) and part in f".{name}."]

def _asked(model, kwargs, key):
    flag = "output_attentions" if key.endswith("attentions") else "output_" + key
    return kwargs.get(flag, getattr(model.config, flag, False))

def capture_outputs(func=None, *, tie_last_hidden_states=True):
    if func is None:
        return lambda func: capture_outputs(func, tie_last_hidden_states=tie_last_hidden_states)
    def capturing(self, *args, **kwargs):
        return_dict = kwargs.pop("return_dict", self.config.return_dict)
        recorded, handles = {}, []
        for key, recorder in (type(self)._can_record_outputs or {}).items():
            asked = _asked(self, kwargs, key)
            if not surely(not asked):
                recorded[key] = []
                # Only eager attention gives its weights.
                has_values = key == "hidden_states" or surely(key == "attentions" and self.config._attn_implementation == "eager")
                if has_values and surely(asked is True):
                    for one in recorder if isinstance(recorder, list) else [recorder]:
                        handles += _record(self, key, one, recorded[key])
        outputs = func(self, *args, **kwargs)
        for handle in handles:
            handle.remove()
        for key, seen in recorded.items():
            if seen and key == "hidden_states" and tie_last_hidden_states and hasattr(outputs, "last_hidden_state"):
                seen[-1] = outputs.last_hidden_state
            outputs[key] = tuple(seen) if seen else unknown(f"the {key} of a model")
        return outputs.to_tuple() if return_dict is False else outputs
    capturing.__wrapped__ = func
    return capturing
