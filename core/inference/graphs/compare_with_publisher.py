"""Prints how far the fetched networks are from PyTorch's, and the values that the tests hold them to.

compare_with_publisher.py MODELS_FOLDER, in a Python with torch, transformers, timm and onnxruntime.
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime
import timm
import torch
from numpy.typing import NDArray
from transformers import Dinov2Model

Floats = NDArray[np.float32]


def waves(height: int, width: int) -> Floats:
    """The same picture as in tests/core/inference/pretrained_networks_test.cpp."""
    channel, y, x = np.indices((3, height, width))
    picture: Floats = (np.sin(0.11 * x + channel) + np.cos(0.07 * y * (channel + 1))).astype(np.float32)
    return picture[None]


def compare(graph: Path, picture: Floats, published: Floats) -> None:
    session = onnxruntime.InferenceSession(graph)
    ours = session.run(None, {session.get_inputs()[0].name: picture})[0]
    difference, largest = np.abs(ours - published).max(), np.abs(published).max()
    samples = published.ravel()[np.arange(8) * (published.size - 1) // 7]
    print(f"{graph.name} {picture.shape}: differs by {difference:.1e} in values up to {largest:.1f}")
    print("  " + ", ".join(f"{value:.4f}" for value in samples))


def main(models: Path) -> None:
    torch.set_grad_enabled(False)
    dinov2 = Dinov2Model.from_pretrained("facebook/dinov2-small").eval()
    for height, width in ((14, 14), (70, 126), (560, 42), (364, 644), (518, 518)):
        picture = waves(height, width)
        published = dinov2(torch.from_numpy(picture)).last_hidden_state.numpy()
        compare(models / "dinov2-small/dinov2-small.onnx", picture, published)
    resnet = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    picture = waves(224, 224)
    compare(models / "resnet18/resnet18.onnx", picture, resnet(torch.from_numpy(picture)).numpy())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
