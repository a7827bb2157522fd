"""Writes a pretrained network's graph: write_graph.py NAME model.safetensors OUT.onnx"""

import sys
from pathlib import Path

import dinov2
import resnet
from weightless_graph import WeightlessGraph

BUILDERS = {"dinov2-small": dinov2.build, "resnet18": resnet.build}

if __name__ == "__main__":
    name, weights, out = sys.argv[1:]
    Path(out).write_bytes(BUILDERS[name](WeightlessGraph(Path(weights))).SerializeToString())
