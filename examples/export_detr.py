"""Downloads facebook/detr-resnet-50 and writes it as ONNX, with its labels: export_detr.py MODEL.onnx

It needs torch, transformers, timm and onnxscript.
"""

import json
import sys
from pathlib import Path

import torch
from transformers import DetrForObjectDetection


class Detector(torch.nn.Module):  # type: ignore[misc]
    """Leaves out the hidden states that the published model also returns."""

    def __init__(self) -> None:
        super().__init__()
        self.detr = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")

    def forward(self, pixel_values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        found = self.detr(pixel_values)
        return found.logits, found.pred_boxes


if __name__ == "__main__":
    path = Path(sys.argv[1])
    detector = Detector().eval()
    torch.onnx.export(
        detector,
        (torch.zeros(1, 3, 320, 480),),
        path,
        input_names=["pixel_values"],
        output_names=["logits", "pred_boxes"],
        dynamic_shapes=[{2: "height", 3: "width"}],
        opset_version=20,
    )
    path.with_suffix(".json").write_text(json.dumps({"id2label": detector.detr.config.id2label}))
