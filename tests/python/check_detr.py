"""Checks PhaseLens's boxes against DETR's own post-processing of the same outputs.

check_detr.py RAW.npz BOXES.csv WIDTH HEIGHT [FIRST_FRAME]

It needs torch and transformers, so CI does not run it. The files come from `--raw-out` and `--out`.
"""

import csv
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
from transformers import DetrImageProcessor


def main(raw: str, boxes: str, width: str, height: str, first_frame: str = "0") -> None:
    outputs = SimpleNamespace(**{name: torch.from_numpy(array) for name, array in np.load(raw).items()})
    sizes = [(int(height), int(width))] * len(outputs.logits)
    theirs = [
        (frame, int(found["labels"][i]), found["boxes"][i].tolist())
        for frame, found in enumerate(
            DetrImageProcessor().post_process_object_detection(outputs, target_sizes=sizes), int(first_frame)
        )
        for i in found["scores"].argsort(descending=True)
    ]
    ours = list(csv.DictReader(Path(boxes).read_text().splitlines()))
    if not ours or [(int(row["frame"]), int(row["class"])) for row in ours] != [box[:2] for box in theirs]:
        sys.exit(f"The frames or classes differ: {len(ours)} boxes here, and {len(theirs)} there.")
    corners = np.array([[float(row[key]) for key in ("x", "y", "width", "height")] for row in ours])
    corners[:, 2:] += corners[:, :2]
    worst = np.abs(corners - [box[2] for box in theirs]).max()
    print(f"{len(ours)} boxes in {len(sizes)} frames; no edge is more than {worst:.4f} px away")
    sys.exit(int(worst > 1))


if __name__ == "__main__":
    main(*sys.argv[1:])
