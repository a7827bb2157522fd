"""ResNet-18, under timm's names for its modules."""

import onnx

from weightless_graph import WeightlessGraph


def convolve(graph: WeightlessGraph, name: str, norm: str, source: str, stride: int) -> str:
    side = graph.shape(f"{name}.weight")[-1]
    kernel = graph.weight(f"{name}.weight")
    graph.add("Conv", name, source, kernel, strides=[stride] * 2, pads=[side // 2] * 4)
    statistics = [
        graph.weight(f"{norm}.{part}") for part in ("weight", "bias", "running_mean", "running_var")
    ]
    return graph.add("BatchNormalization", norm, name, *statistics)


def block(graph: WeightlessGraph, name: str, source: str) -> str:
    halves = f"{name}.downsample.0.weight" in graph.published
    path = convolve(graph, f"{name}.conv1", f"{name}.bn1", source, 2 if halves else 1)
    path = convolve(graph, f"{name}.conv2", f"{name}.bn2", graph.add("Relu", f"{name}.act1", path), 1)
    if halves:
        source = convolve(graph, f"{name}.downsample.0", f"{name}.downsample.1", source, 2)
    return graph.add("Relu", f"{name}.act2", graph.add("Add", f"{name}.add", path, source))


def build(graph: WeightlessGraph) -> onnx.ModelProto:
    last = graph.add("Relu", "act1", convolve(graph, "conv1", "bn1", "image", 2))
    last = graph.add("MaxPool", "maxpool", last, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for layer in range(1, 5):
        for index in range(2):
            last = block(graph, f"layer{layer}.{index}", last)
    last = graph.add("Flatten", "flatten", graph.add("GlobalAveragePool", "pool", last))
    graph.add("Gemm", "logits", last, graph.weight("fc.weight"), graph.weight("fc.bias"), transB=1)
    return graph.model("resnet18", ("image", ("batch", 3, 224, 224)), ("logits", ("batch", 1000)))
