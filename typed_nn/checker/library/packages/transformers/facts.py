"""Public facts of the most used pretrained models, so that a machine without them gets the same findings.

A config holds its main sizes, and whatever else differs from its class's defaults and bears on a shape.
"""

from __future__ import annotations

Facts = dict[str, object]

FILES: dict[str, dict[str, Facts]] = {}


def _add(names: str, config: Facts, tokenizer: Facts | None = None, inputs: Facts | None = None) -> None:
    files = {"config.json": {"dtype": "float32"} | config, "tokenizer": tokenizer}
    files["preprocessor_config.json"] = inputs
    for name in names.split():
        FILES[name] = {file: facts for file, facts in files.items() if facts}
        # The oldest models are also served without their organisation.
        if name.startswith(("google-bert/", "distilbert/", "FacebookAI/", "openai-community/", "google-t5/")):
            FILES[name.partition("/")[2]] = FILES[name]


def _tokenizer(size: int, longest: int | None, added: tuple[int, int], **special: tuple[str, int]) -> Facts:
    """`added` counts the special tokens round one text and round a pair. Any text's ids go up to `top`."""
    facts: Facts = {"vocab_size": size, "length": size, "longest": longest, "added": added}
    top = size - 1 - (special.get("mask", ("", 0))[1] == size - 1)
    return facts | {"special": special, "top": top, "has_types": False}


def _word_pieces(size: int) -> Facts:
    ids = {"pad": 0, "unk": 100, "cls": 101, "sep": 102, "mask": 103}
    special = {role: (f"[{role.upper()}]", index) for role, index in ids.items()}
    return _tokenizer(size, 512, (2, 3), **special) | {"has_types": True}


def _like_roberta(size: int, longest: int | None = 512, unk: tuple[str, int] = ("<unk>", 3)) -> Facts:
    start, end, mask = ("<s>", 0), ("</s>", 2), ("<mask>", size - 1)
    special = {"bos": start, "cls": start, "eos": end, "sep": end, "pad": ("<pad>", 1), "mask": mask}
    return _tokenizer(size, longest, (2, 4), unk=unk, **special)


def _encoder(kind: str, width: int, layers: int, heads: int, **others: object) -> Facts:
    sizes = {"hidden_size": width, "num_hidden_layers": layers, "num_attention_heads": heads}
    return {"model_type": kind, **sizes, "intermediate_size": 4 * width, **others}


def _bert(names: str, width: int, layers: int, heads: int, words: int = 30522, **others: object) -> None:
    config = _encoder("bert", width, layers, heads, vocab_size=words, max_position_embeddings=512, **others)
    _add(names, config, _word_pieces(words))


_bert("google-bert/bert-base-uncased", 768, 12, 12)
_bert("google-bert/bert-large-uncased", 1024, 24, 16)
_bert("google-bert/bert-base-cased", 768, 12, 12, 28996)
_bert("google-bert/bert-large-cased", 1024, 24, 16, 28996)
_bert("google-bert/bert-base-multilingual-cased", 768, 12, 12, 119547)
_bert("google-bert/bert-base-chinese", 768, 12, 12, 21128)
_bert("dslim/bert-base-NER", 768, 12, 12, 28996, num_labels=9)
_bert("sentence-transformers/all-MiniLM-L6-v2", 384, 6, 12)
_bert("sentence-transformers/all-MiniLM-L12-v2 intfloat/e5-small-v2", 384, 12, 12)
_bert("cross-encoder/ms-marco-MiniLM-L6-v2", 384, 6, 12, num_labels=1)
_add(
    "distilbert/distilbert-base-uncased distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    {"model_type": "distilbert", "hidden_size": 768, "vocab_size": 30522, "max_position_embeddings": 512},
    _word_pieces(30522),
)
_add(
    "sentence-transformers/all-mpnet-base-v2",
    _encoder("mpnet", 768, 12, 12, vocab_size=30527, max_position_embeddings=514),
    _like_roberta(30527, unk=("[UNK]", 104)),
)

for _name, _kind, _sizes, _words in (
    ("FacebookAI/roberta-base", "roberta", (768, 12, 12), 50265),
    ("FacebookAI/roberta-large", "roberta", (1024, 24, 16), 50265),
    ("distilbert/distilroberta-base", "roberta", (768, 6, 12), 50265),
    ("FacebookAI/xlm-roberta-base", "xlm-roberta", (768, 12, 12), 250002),
    ("FacebookAI/xlm-roberta-large", "xlm-roberta", (1024, 24, 16), 250002),
):
    _config = _encoder(_kind, *_sizes, vocab_size=_words, max_position_embeddings=514, type_vocab_size=1)
    _add(_name, _config, _like_roberta(_words))

_END = ("<|endoftext|>", 50256)
for _name, _width, _layers, _heads, _labels in (
    ("distilbert/distilgpt2", 768, 6, 12, 1),
    ("openai-community/gpt2", 768, 12, 12, 2),
    ("openai-community/gpt2-medium", 1024, 24, 16, 2),
    ("openai-community/gpt2-large", 1280, 36, 20, 2),
    ("openai-community/gpt2-xl", 1600, 48, 25, 2),
):
    _config = {"model_type": "gpt2", "hidden_size": _width, "n_embd": _width, "vocab_size": 50257}
    _config |= {
        "n_layer": _layers,
        "n_head": _heads,
        "n_positions": 1024,
        "n_ctx": 1024,
        "num_labels": _labels,
    }
    _add(_name, _config, _tokenizer(50257, 1024, (0, 0), bos=_END, eos=_END, unk=_END) | {"is_bytes": True})

for _name, _width, _inner, _layers, _heads in (
    ("google-t5/t5-small", 512, 2048, 6, 8),
    ("google/flan-t5-small", 512, 1024, 8, 6),
    ("google/flan-t5-base", 768, 2048, 12, 12),
):
    _config = {
        "model_type": "t5",
        "d_model": _width,
        "d_ff": _inner,
        "num_layers": _layers,
        "vocab_size": 32128,
    }
    _config |= {"num_heads": _heads, "decoder_start_token_id": 0, "is_encoder_decoder": True}
    _config |= {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False} if "flan" in _name else {}
    _add(_name, _config, _tokenizer(32100, 512, (1, 2), pad=("<pad>", 0), eos=("</s>", 1), unk=("<unk>", 2)))

_BART: Facts = {"model_type": "bart", "d_model": 1024, "num_labels": 3, "is_encoder_decoder": True}
_add("facebook/bart-large-cnn", _BART | {"vocab_size": 50264}, _like_roberta(50265, None))
_add("facebook/bart-large-mnli", _BART | {"vocab_size": 50265}, _like_roberta(50265, 1024))

_VIT: Facts = {"size": 224, "do_resize": True, "image_processor_type": "ViTImageProcessor"}
_add("google/vit-base-patch16-224", _encoder("vit", 768, 12, 12, num_labels=1000), inputs=_VIT)
_add("google/vit-base-patch16-224-in21k", _encoder("vit", 768, 12, 12), inputs=_VIT)
_CROP: Facts = {"do_center_crop": True, "crop_size": {"height": 224, "width": 224}, "do_convert_rgb": True}
for _name, _width, _heads in (("facebook/dinov2-small", 384, 6), ("facebook/dinov2-base", 768, 12)):
    _config = _encoder("dinov2", _width, 12, _heads, image_size=518)
    _add(_name, _config, inputs=_CROP | {"image_processor_type": "BitImageProcessor"})
_add(
    "microsoft/resnet-50",
    {"model_type": "resnet", "num_labels": 1000},
    inputs={"size": 224, "do_resize": True, "image_processor_type": "ConvNextImageProcessor"},
)

_MEL: Facts = {"feature_extractor_type": "WhisperFeatureExtractor", "feature_size": 80, "hop_length": 160}
for _name, _width, _layers, _heads in (("tiny", 384, 4, 6), ("base", 512, 6, 8), ("small", 768, 12, 12)):
    _config = {"model_type": "whisper", "d_model": _width, "vocab_size": 51865, "is_encoder_decoder": True}
    _config |= dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"), 50257)
    _config["decoder_start_token_id"] = 50258
    for _part in ("encoder", "decoder"):
        _config |= {
            f"{_part}_layers": _layers,
            f"{_part}_attention_heads": _heads,
            f"{_part}_ffn_dim": 4 * _width,
        }
    _add(f"openai/whisper-{_name}", _config, inputs=_MEL | {"sampling_rate": 16000, "chunk_length": 30})
_add(
    "facebook/wav2vec2-base-960h",
    _encoder("wav2vec2", 768, 12, 12, vocab_size=32),
    inputs={"feature_extractor_type": "Wav2Vec2FeatureExtractor", "sampling_rate": 16000}
    | {"return_attention_mask": False},
)
