"""Holds the overlays of transformers, accelerate and PEFT to the real libraries."""

import json
import re
import sys
import types

import pytest

from tests.overlays.real_runs import agree, claims, compare_with
from typed_nn.checker.library.packages.transformers.facts import FILES
from typed_nn.cli import main

pytest.importorskip("transformers")

SMALL = "hidden_size=48, num_hidden_layers=2, num_attention_heads=4, intermediate_size=56"
TEXT = f"vocab_size=99, pad_token_id=1, {SMALL}"
DECODER = f"{TEXT}, num_key_value_heads=2"
IMAGE = f"image_size=32, patch_size=8, {SMALL}"
BART = "vocab_size=99, d_model=32, encoder_layers=1, decoder_layers=2"
IDS = "ids, attention_mask=ids"
PRELUDE = """import torch
import transformers as hf
ids, classes, images = torch.ones(2, 7, dtype=torch.long), torch.tensor([0, 1]), torch.rand(2, 3, 32, 32)
"""

MODELS = [
    ("BertForMaskedLM", "BertConfig", TEXT, f"{IDS}, labels=ids"),
    ("LlamaForCausalLM", "LlamaConfig", DECODER, f"{IDS}, labels=ids"),
]
MORE_MODELS = [
    ("BertModel", "BertConfig", TEXT, IDS),
    ("BertForQuestionAnswering", "BertConfig", TEXT, IDS),
    ("RobertaForSequenceClassification", "RobertaConfig", f"{TEXT}, num_labels=3", f"{IDS}, labels=classes"),
    ("AlbertForTokenClassification", "AlbertConfig", TEXT, f"{IDS}, labels=ids"),
    ("ElectraForPreTraining", "ElectraConfig", TEXT, IDS),
    ("DebertaV2Model", "DebertaV2Config", TEXT, IDS),
    ("ModernBertForMaskedLM", "ModernBertConfig", TEXT, IDS),
    ("MPNetModel", "MPNetConfig", TEXT, IDS),
    ("DistilBertForMaskedLM", "DistilBertConfig", "vocab_size=99, dim=24, n_layers=2, n_heads=2", IDS),
    ("GPT2LMHeadModel", "GPT2Config", "vocab_size=99, n_embd=24, n_layer=2, n_head=2", f"{IDS}, labels=ids"),
    ("GPTNeoXForCausalLM", "GPTNeoXConfig", TEXT, IDS),
    ("OPTForCausalLM", "OPTConfig", f"{TEXT}, ffn_dim=20", IDS),
    ("LlamaForSequenceClassification", "LlamaConfig", DECODER, f"{IDS}, labels=classes"),
    ("MistralForCausalLM", "MistralConfig", DECODER, IDS),
    ("MixtralForCausalLM", "MixtralConfig", DECODER, IDS),
    ("Qwen3ForCausalLM", "Qwen3Config", f"{DECODER}, tie_word_embeddings=True", IDS),
    ("Gemma2ForCausalLM", "Gemma2Config", DECODER, IDS),
    ("Gemma3ForCausalLM", "Gemma3TextConfig", DECODER, IDS),
    ("Phi3ForCausalLM", "Phi3Config", DECODER, IDS),
    (
        "T5ForConditionalGeneration",
        "T5Config",
        "vocab_size=99, d_model=32, num_layers=2",
        "ids, decoder_input_ids=ids[:, :3]",
    ),
    ("BartForConditionalGeneration", "BartConfig", BART, f"{IDS}, labels=ids[:, :3].contiguous()"),
    ("ViTForImageClassification", "ViTConfig", IMAGE, "images, labels=classes"),
    ("DeiTModel", "DeiTConfig", IMAGE, "images"),
    ("BeitModel", "BeitConfig", IMAGE, "images"),
    ("Dinov2Model", "Dinov2Config", IMAGE, "images"),
    ("CLIPVisionModel", "CLIPVisionConfig", IMAGE, "images"),
    ("CLIPTextModel", "CLIPTextConfig", TEXT, IDS),
    (
        "SwinModel",
        "SwinConfig",
        "image_size=32, embed_dim=8, depths=[1, 1], num_heads=[1, 2], window_size=2",
        "images",
    ),
    ("ConvNextForImageClassification", "ConvNextConfig", "depths=[1, 1, 1, 1]", "images"),
    (
        "ResNetForImageClassification",
        "ResNetConfig",
        "depths=[1, 1, 1, 1], num_labels=4",
        "images, labels=classes",
    ),
    ("SegformerForSemanticSegmentation", "SegformerConfig", "depths=[1, 1, 1, 1]", "images"),
    ("Wav2Vec2ForCTC", "Wav2Vec2Config", SMALL, "torch.rand(2, 4000)"),
]


@pytest.fixture(scope="module")
def library():
    """In this process, so that it is imported once."""
    with pytest.MonkeyPatch.context() as patch:
        name = "torchvision._meta_registrations"
        if "torchvision" not in sys.modules:
            patch.setitem(sys.modules, name, types.ModuleType(name))
        import transformers.modeling_utils

        return transformers


@pytest.mark.parametrize(
    "row",
    MODELS + [pytest.param(row, marks=pytest.mark.sweep) for row in MORE_MODELS],
    ids=lambda row: row[0],
)
def test_a_model_has_the_real_outputs_and_parameters(row, library, tmp_path, capsys):
    name, config, settings, arguments = row
    source = f"""{PRELUDE}def build():
    return hf.{name}(hf.{config}({settings})).eval()
model = build()
output = model({arguments}, output_hidden_states=True)
"""
    real = {}
    exec(source, real)
    parts = [f"output[{key!r}]" for key, value in real["output"].items() if hasattr(value, "shape")]
    parts += [f"output[{position}]" for position in range(len(parts) + 1)]
    parts += [f"output.hidden_states[{at}]" for at in range(len(real["output"].get("hidden_states", ())))]
    seen = {}
    for part in parts:
        if hasattr(value := eval(part, real), "shape"):
            source += f"part = {part}\n"
            seen[f"{len(source.splitlines())}:1"] = [[*value.shape]]
    (tmp_path / "main.py").write_text(source, encoding="utf-8")
    found = compare_with(seen, claims(tmp_path, "main.py"))
    assert not found.wrong and not found.unknown, found
    capsys.readouterr()
    shape = "2,3,32,32" if "images" in arguments else "2,4000" if "rand" in arguments else "2,7:int64"
    main(["summary", f"{tmp_path / 'main.py'}:build()", "--input", shape])
    count = sum(parameter.numel() for parameter in real["model"].parameters())
    # ConvNeXt chooses layers by the elements of a tensor.
    shown = "unknown" if "ConvNext" in name else f"{count:,}"
    assert re.search(rf"Parameters +{shown}\b", capsys.readouterr().out)


TRAINING = f"""{PRELUDE}
from dataclasses import dataclass, field
from accelerate import Accelerator
from peft import LoraConfig, PromptTuningConfig, get_peft_model

@dataclass
class Options:
    length: int = 5
    widths: list[int] = field(default_factory=lambda: [1])
    wide: bool = False

options, settings = hf.HfArgumentParser((Options, hf.TrainingArguments)).parse_args_into_dataclasses()
chosen = torch.zeros(options.length, *options.widths, 2 if options.wide else 1)

class Rows(torch.utils.data.Dataset):
    def __len__(self):
        return 6
    def __getitem__(self, index):
        return {{"input_ids": torch.ones(options.length, dtype=torch.long), "label": 1, "text": "unused"}}

class Weighted(hf.Trainer):
    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        labels = inputs.pop("labels")
        outputs = model(**inputs)
        logits = outputs.logits
        loss = torch.nn.functional.cross_entropy(logits, labels)
        return (loss, outputs) if return_outputs else loss

model = hf.AutoModelForSequenceClassification.from_config(hf.BertConfig({TEXT}, num_labels=3))
trainer = Weighted(model, settings, train_dataset=Rows(), eval_dataset=Rows())
trainer.train()
trainer.evaluate()

accelerator = Accelerator()
model, loader = accelerator.prepare(model, torch.utils.data.DataLoader([{{"input_ids": ids[0]}}] * 4, 2))
for batch in loader:
    prepared = model(**batch).logits

decoder = hf.LlamaForCausalLM(hf.LlamaConfig({DECODER}))
decoder.resize_token_embeddings(101, pad_to_multiple_of=8)
first = decoder(ids)
resized = first.logits
following = decoder(ids[:, :1], past_key_values=first.past_key_values).logits
generated = decoder.generate(ids, max_new_tokens=2)
prompt = PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3)
prompted = get_peft_model(decoder, prompt)(ids).logits
adapted = get_peft_model(decoder, LoraConfig(task_type="CAUSAL_LM"))(ids).logits
"""


@pytest.mark.sweep
def test_a_training_program_has_the_real_shapes(tmp_path):
    pytest.importorskip("peft")
    options = "--length 9 --widths 3 4 --wide --per_device_train_batch_size 3 --max_steps 1 --use_cpu"
    agree(TRAINING, tmp_path, *options.split(), "--output_dir", "out", "--save_strategy", "no", unknown=2)


PRETRAINED = """import numpy as np
import torch
import transformers as hf

tokenizer = hf.AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
fixed = {"padding": "max_length", "truncation": True, "max_length": 12}
pairs = tokenizer(["a", "b c"], ["d", "e"], **fixed, return_tensors="pt")
types = pairs.token_type_ids
whole = tokenizer("a", padding="max_length", return_tensors="np")["input_ids"]
row = tokenizer("a b", padding="max_length", truncation=True, max_length=6)
listed = torch.tensor(row["input_ids"])
padded = hf.DataCollatorWithPadding(tokenizer)([{**row, "label": 1}, {**row, "label": 0}])
ids, labels = padded["input_ids"], padded["labels"]
masked = hf.DataCollatorForLanguageModeling(tokenizer)([row, row, row])["labels"]
clips = [np.zeros(16000, dtype=np.float32)] * 2
whisper = hf.AutoProcessor.from_pretrained("openai/whisper-tiny")
mel = whisper(clips, sampling_rate=16000, return_tensors="pt").input_features
short = whisper.feature_extractor(clips[0], padding="longest", return_tensors="pt").input_features
wav2vec = hf.AutoFeatureExtractor.from_pretrained("facebook/wav2vec2-base-960h")
waves = wav2vec(clips, return_tensors="pt").input_values
vit = hf.AutoImageProcessor.from_pretrained("google/vit-base-patch16-224")
pixels = vit(torch.rand(3, 40, 50), return_tensors="pt").pixel_values
dino = hf.AutoImageProcessor.from_pretrained("facebook/dinov2-small")
crops = dino([torch.rand(3, 40, 50)] * 2, return_tensors="pt").pixel_values
resnet = hf.AutoImageProcessor.from_pretrained("microsoft/resnet-50")
squares = resnet(torch.rand(3, 40, 50), return_tensors="pt").pixel_values
"""


def cached(library, name):
    try:
        return library.AutoConfig.from_pretrained(name, local_files_only=True)
    except OSError:
        pytest.skip(f"{name} is not in the local cache")


@pytest.mark.sweep
def test_tokenizers_and_processors_give_the_real_shapes(library, tmp_path, monkeypatch):
    for name in re.findall(r'from_pretrained\("(.*?)"', PRETRAINED):
        cached(library, name)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    agree(PRETRAINED, tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize("name", [name for name in FILES if "/" in name])
def test_the_facts_are_those_of_the_published_files(name, library):
    real, facts = cached(library, name), FILES[name]
    ours = library.AutoConfig.for_model(**facts["config.json"])
    sizes = {key: value for key, value in ours.to_dict().items() if type(value) is int}
    assert sizes == {key: getattr(real, key, value) for key, value in sizes.items()}
    assert (ours.model_type, ours.num_labels) == (real.model_type, real.num_labels)
    if words := facts.get("tokenizer"):
        tokenizer = library.AutoTokenizer.from_pretrained(name, local_files_only=True)
        assert words["length"] == len(tokenizer) == tokenizer.vocab_size
        assert words["longest"] in (None, tokenizer.model_max_length)
        assert words["has_types"] == ("token_type_ids" in tokenizer("a"))
        for role in ("pad", "unk", "cls", "sep", "mask", "bos", "eos"):
            token = getattr(tokenizer, f"{role}_token"), getattr(tokenizer, f"{role}_token_id")
            assert words["special"].get(role, (None, None)) == token


def test_a_config_is_read_from_the_local_cache(tmp_path, monkeypatch):
    model = tmp_path / "cache" / "models--someone--tiny"
    (model / "snapshots" / "abc").mkdir(parents=True)
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text("abc")
    config = {"model_type": "bert", "hidden_size": 24, "num_hidden_layers": 1}
    (model / "snapshots" / "abc" / "config.json").write_text(json.dumps(config))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    (project := tmp_path / "project").mkdir()
    source = f"{PRELUDE}pooled = hf.AutoModel.from_pretrained('someone/tiny')(ids).pooler_output\n"
    (project / "main.py").write_text(source, encoding="utf-8")
    assert compare_with({"4:1": [[2, 24]]}, claims(project, "main.py")).exact == 1
