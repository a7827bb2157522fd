"""Builds ONNX graphs whose weights stay in the publisher's model.safetensors, as external data."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

# The CUDA provider of ONNX Runtime 1.24 lacks Resize from opset 19 on.
OPSET = 17
WEIGHTS_FILE = "model.safetensors"

Port = tuple[str, Sequence[int | str]]


class WeightlessGraph:
    """Each method that adds to the graph gives the name of its result."""

    def __init__(self, weights: Path) -> None:
        with weights.open("rb") as file:
            header_bytes = int.from_bytes(file.read(8), "little")
            self.published = json.loads(file.read(header_bytes))
            self.data_start = file.tell()
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}

    def shape(self, weight: str) -> list[int]:
        return list(self.published[weight]["shape"])

    def weight(self, name: str) -> str:
        entry = self.published[name]
        if entry["dtype"] != "F32":
            raise ValueError(f"{name} is {entry['dtype']}, not F32")
        begin, end = entry["data_offsets"]
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=entry["shape"])
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": WEIGHTS_FILE, "offset": self.data_start + begin, "length": end - begin}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.tensors[name] = tensor
        return name

    def integers(self, *values: int) -> str:
        name = str(list(values))
        self.tensors[name] = numpy_helper.from_array(np.array(values, np.int64), name)
        return name

    def constant(self, name: str, values: ArrayLike) -> str:
        self.tensors[name] = numpy_helper.from_array(np.array(values, np.float32), name)
        return name

    def scalar(self, value: float) -> str:
        return self.constant(f"{value:g}", value)

    def add(self, operator: str, name: str, *inputs: str, **attributes: float | str | list[int]) -> str:
        options: dict[str, Any] = attributes
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **options))
        return name

    def model(self, name: str, takes: Port, gives: Port) -> onnx.ModelProto:
        graph = helper.make_graph(
            self.nodes,
            name,
            [helper.make_tensor_value_info(takes[0], TensorProto.FLOAT, takes[1])],
            [helper.make_tensor_value_info(gives[0], TensorProto.FLOAT, gives[1])],
            list(self.tensors.values()),
        )
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, ir_version=8, opset_imports=opsets, producer_name="PhaseLens")
