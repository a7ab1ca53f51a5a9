"""Load the ImageNet weights of `timm/resnet18.a1_in1k` (47 MB, from huggingface.co) into our typed ResNet.

python examples/pretrained_resnet.py [IMAGE]
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps
from resnet import ResNet18

from typed_nn import Tensor, assert_shape, checked, params

MODEL = "timm/resnet18.a1_in1k"


def pretrained() -> ResNet18[3, 1000]:
    with torch.device("meta"):
        like = ResNet18(3, 1000)
    return params.load(like, hf_hub_download(MODEL, "model.safetensors")).eval()


@checked
def read_image(path: Path) -> Tensor[224, 224, 3]:
    with Image.open(path) as image:
        square = ImageOps.fit(image.convert("RGB"), (224, 224), Image.Resampling.BICUBIC)
    return assert_shape(torch.tensor(np.array(square)) / 255, "224 224 3")


@checked
def classify(model: ResNet18[3, 1000], pixels: Tensor[224, 224, 3]) -> Tensor[1000]:
    """The probability of each ImageNet class, for pixels between 0 and 1."""
    standard = (pixels - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    with torch.no_grad():
        return model(standard.permute(2, 0, 1)[None])[0].softmax(0)


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the five likeliest ImageNet classes of an image.")
    parser.add_argument("image", nargs="?", type=Path, help="a picture (default: random noise)")
    path = parser.parse_args().image
    best = classify(pretrained(), read_image(path) if path else torch.rand(224, 224, 3)).topk(5)
    for probability, index in zip(best.values.tolist(), best.indices.tolist(), strict=True):
        print(f"class {index:3}: {probability:.1%}")


if __name__ == "__main__":
    main()
