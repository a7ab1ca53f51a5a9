"""Image processors and audio feature extractors. Those of other kinds than these give unknown batches."""

import torch
from _checker import is_constant, is_known, surely, unknown, unknown_size

from ._batches import BatchFeature, _as_asked, _some_of
from ._tokenizers import PreTrainedTokenizer
from .configuration_utils import _pretrained

def _sides(size):
    if surely(isinstance(size, int)):
        return size, size
    if surely(isinstance(size, dict) and "height" in size and "width" in size):
        return size["height"], size["width"]
    return unknown_size(), unknown_size()

def _is_many(inputs):
    return surely(isinstance(inputs, (list, tuple)))

class _Preprocessor:
    __immutable__ = True
    def __init__(self, *args, **kwargs) -> None: ...
    def __call__(self, *args, **kwargs):
        return unknown("a processor's batch")
    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path, *args, **kwargs):
        stored = _pretrained(pretrained_model_name_or_path, "preprocessor_config.json", kwargs)
        if not is_known(stored) or not is_constant(len(kwargs)):
            return unknown("a processor that is not known")
        kind = (stored.get("image_processor_type") or stored.get("feature_extractor_type") or "").removesuffix("Fast")
        kind = kind.removesuffix("ImageProcessor").removesuffix("FeatureExtractor")
        if kind not in _KINDS:
            return unknown("a processor that is not known")
        self = object.__new__(_KINDS[kind])
        vars(self).update({**stored, **kwargs, "_kind": kind})
        self._complete()
        return self
    def _complete(self) -> None: ...
    def __getattr__(self, name):
        return unknown(f"`{name}` of a processor")

class _Images(_Preprocessor):
    def _complete(self):
        if surely(isinstance(self.size, int)):
            self.size = {"height": self.size, "width": self.size} if self._kind in ("ViT", "DeiT", "Beit") else {"shortest_edge": self.size}
        self.crop_size = dict(zip(("height", "width"), _sides(self.crop_size)))
    def __call__(self, images, return_tensors=None, **kwargs):
        settings = {**vars(self), **kwargs}
        if self._kind == "ConvNext":
            sides = _sides(settings["size"]["shortest_edge"] if surely(settings.get("do_resize") and "size" not in kwargs) else None)
        elif surely(settings.get("do_center_crop")):
            sides = _sides(settings["crop_size"])
        else:
            sides = _sides(settings.get("size") if surely(self._kind == "ViT" and settings.get("do_resize")) else None)
        item = images[unknown_size()] if _is_many(images) else images
        if surely(isinstance(item, (list, tuple))) or not is_known(images):
            rows = unknown_size()
        elif surely(hasattr(item, "ndim")):
            rows = unknown_size() if item.ndim == 4 and _is_many(images) else len(images) if item.ndim == 4 or _is_many(images) else 1
        else:
            rows = len(images) if _is_many(images) else 1
        pixels = torch.empty(rows, 3, *sides, dtype=torch.float32, device=unknown())
        return _some_of(BatchFeature(), {"pixel_values": _as_asked(pixels, return_tensors)}, "segmentation_maps" not in kwargs)
    preprocess = __call__

class _Audio(_Preprocessor):
    def _clips(self, speech):
        """Their number, and the length that they share."""
        is_batch = surely(speech.ndim == 2) if not _is_many(speech) else surely(hasattr(speech[0], "shape") or isinstance(speech[0], list))
        if is_batch and not surely(isinstance(speech, torch.Tensor)):
            return len(speech), len(speech[unknown_size()])
        return (1, len(speech)) if not _is_many(speech) and surely(speech.ndim == 1) else (unknown_size(), unknown_size())

class _Mel(_Audio):
    def __call__(self, raw_speech, truncation=True, pad_to_multiple_of=None, return_tensors=None, return_attention_mask=None, padding="max_length", max_length=None, **kwargs):
        rows, samples = self._clips(raw_speech)
        most = max_length or self.chunk_length * self.sampling_rate
        if not surely(pad_to_multiple_of is None and (truncation or samples <= most)) or not is_constant(padding):
            samples = unknown_size()
        else:
            samples = most if padding == "max_length" else min(samples, most)
        features = torch.empty(rows, self.feature_size, samples // self.hop_length, dtype=torch.float32, device="cpu")
        return _some_of(BatchFeature(), {"input_features": _as_asked(features, return_tensors)}, surely(not return_attention_mask and not vars(self).get("return_attention_mask") and not kwargs.get("do_normalize")))

class _Waveform(_Audio):
    def __call__(self, raw_speech, padding=False, max_length=None, truncation=False, pad_to_multiple_of=None, return_attention_mask=None, return_tensors=None, **kwargs):
        rows, samples = self._clips(raw_speech)
        if surely(pad_to_multiple_of is None and padding == "max_length" and truncation):
            samples = max_length
        elif not surely(pad_to_multiple_of is None and max_length is None):
            samples = unknown_size()
        values = torch.empty(rows, samples, dtype=torch.float32, device="cpu")
        return _some_of(BatchFeature(), {"input_values": _as_asked(values, return_tensors)}, surely(not return_attention_mask and not self.return_attention_mask))

_KINDS = {"ViT": _Images, "DeiT": _Images, "Beit": _Images, "Bit": _Images, "CLIP": _Images, "ConvNext": _Images, "Whisper": _Mel, "Wav2Vec2": _Waveform}

class _SpeechProcessor:
    __immutable__ = True
    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path, *args, **kwargs):
        extractor = _Preprocessor.from_pretrained(pretrained_model_name_or_path, **kwargs)
        if not surely(isinstance(extractor, _Audio)):
            return extractor if surely(isinstance(extractor, _Images) and extractor._kind != "CLIP" and "processor_class" not in vars(extractor)) else unknown("a processor that is not known")
        self = object.__new__(cls)
        self.feature_extractor, self.tokenizer = extractor, PreTrainedTokenizer()
        return self
    def __call__(self, audio=None, *args, **kwargs):
        return unknown("a processor's batch") if audio is None or args or "text" in kwargs else self.feature_extractor(audio, **kwargs)
    def __getattr__(self, name):
        return unknown(f"`{name}` of a processor")

AutoImageProcessor = _Preprocessor
AutoFeatureExtractor = _Preprocessor
ViTImageProcessor = _Preprocessor
CLIPImageProcessor = _Preprocessor
WhisperFeatureExtractor = _Preprocessor
Wav2Vec2FeatureExtractor = _Preprocessor
AutoProcessor = _SpeechProcessor
WhisperProcessor = _SpeechProcessor
Wav2Vec2Processor = _SpeechProcessor
