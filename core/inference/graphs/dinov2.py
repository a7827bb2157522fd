"""DINOv2 small, as transformers' Dinov2Model runs it, for one picture whose sides are multiples of 14.

Tokens are a matrix, so that each linear layer is one Gemm. Scales are applied to the weights, which ONNX
Runtime does once, as it loads them.
"""

import math

import numpy as np
import onnx

from weightless_graph import Port, WeightlessGraph

LAYERS = 12
HEADS = 6
CHANNELS = 384
HEAD_CHANNELS = CHANNELS // HEADS
PATCH = 14
TRAINED_GRID = 37


def bicubic_matrix(graph: WeightlessGraph, name: str, rows: str, columns: str) -> str:
    """The identity, resized as PyTorch's bicubic mode does. Multiplying by it resizes along one axis."""
    identity = graph.constant("identity", np.eye(TRAINED_GRID)[None, None])
    sizes = graph.add("Concat", f"{name}.sizes", graph.integers(1, 1), rows, columns, axis=0)
    return graph.add("Resize", name, identity, "", "", sizes, mode="cubic", cubic_coeff_a=-0.75)


def position_grid(graph: WeightlessGraph, patches: str) -> str:
    """The position embeddings, resized to the patches' grid. A Resize of them all is slow on the CPU."""
    name = "embeddings.positions"
    table = graph.weight("embeddings.position_embeddings")
    start, end = graph.integers(1), graph.integers(1 + TRAINED_GRID**2)
    grid = graph.add("Slice", f"{name}.of_patches", table, start, end, graph.integers(1))
    grid = graph.add("Transpose", f"{name}.planes", grid, perm=[0, 2, 1])
    grid = graph.add("Reshape", f"{name}.grid", grid, graph.integers(1, CHANNELS, TRAINED_GRID, TRAINED_GRID))
    height = graph.add("Shape", f"{name}.height", patches, start=2, end=3)
    width = graph.add("Shape", f"{name}.width", patches, start=3)
    across = bicubic_matrix(graph, f"{name}.across", graph.integers(TRAINED_GRID), width)
    down = bicubic_matrix(graph, f"{name}.down", height, graph.integers(TRAINED_GRID))
    grid = graph.add("MatMul", f"{name}.resize_rows", grid, across)
    return graph.add("MatMul", f"{name}.resize_columns", down, grid)


def class_token(graph: WeightlessGraph) -> str:
    name = "embeddings.class"
    table = graph.weight("embeddings.position_embeddings")
    start, end = graph.integers(0), graph.integers(1)
    position = graph.add("Slice", f"{name}.position", table, start, end, graph.integers(1))
    token = graph.add("Add", f"{name}.add", graph.weight("embeddings.cls_token"), position)
    return graph.add("Reshape", f"{name}.row", token, graph.integers(1, CHANNELS))


def embed(graph: WeightlessGraph, picture: str) -> str:
    name = "embeddings.patch_embeddings.projection"
    kernel, bias = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
    patches = graph.add("Conv", name, picture, kernel, bias, strides=[PATCH] * 2, kernel_shape=[PATCH] * 2)
    patches = graph.add("Add", "embeddings.add_positions", patches, position_grid(graph, patches))
    patches = graph.add("Reshape", "embeddings.flatten", patches, graph.integers(CHANNELS, -1))
    patches = graph.add("Transpose", "embeddings.rows", patches, perm=[1, 0])
    return graph.add("Concat", "embeddings.tokens", class_token(graph), patches, axis=0)


def normalise(graph: WeightlessGraph, name: str, tokens: str) -> str:
    scale, bias = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
    return graph.add("LayerNormalization", name, tokens, scale, bias, epsilon=1e-6)


def linear(graph: WeightlessGraph, name: str, tokens: str, scale: str | None = None) -> str:
    """The scale is one number, or one for each output channel."""
    matrix, bias = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
    if scale:
        column = graph.add("Reshape", f"{name}.scale", scale, graph.integers(-1, 1))
        matrix = graph.add("Mul", f"{name}.scaled_weight", matrix, column)
        bias = graph.add("Mul", f"{name}.scaled_bias", bias, scale)
    return graph.add("Gemm", name, tokens, matrix, bias, transB=1)


def attend(graph: WeightlessGraph, name: str, tokens: str) -> str:
    def by_head(role: str, order: list[int], scale: str | None = None) -> str:
        rows = linear(graph, f"{name}.{role}", tokens, scale)
        heads = graph.add("Reshape", f"{name}.{role}.split", rows, graph.integers(-1, HEADS, HEAD_CHANNELS))
        return graph.add("Transpose", f"{name}.{role}.heads", heads, perm=order)

    queries = by_head("query", [1, 0, 2], graph.scalar(HEAD_CHANNELS**-0.5))
    scores = graph.add("MatMul", f"{name}.scores", queries, by_head("key", [1, 2, 0]))
    shares = graph.add("Softmax", f"{name}.softmax", scores)
    context = graph.add("MatMul", f"{name}.context", shares, by_head("value", [1, 0, 2]))
    context = graph.add("Transpose", f"{name}.context.rows", context, perm=[1, 0, 2])
    return graph.add("Reshape", f"{name}.context.join", context, graph.integers(-1, CHANNELS))


def gelu(graph: WeightlessGraph, name: str, values: str) -> str:
    """In the form that ONNX Runtime fuses into its own Gelu, on the CPU and on CUDA."""
    scaled = graph.add("Div", f"{name}.div", values, graph.scalar(math.sqrt(2)))
    gate = graph.add("Add", f"{name}.add", graph.add("Erf", f"{name}.erf", scaled), graph.scalar(1))
    return graph.add("Mul", name, graph.add("Mul", f"{name}.mul", values, gate), graph.scalar(0.5))


def layer(graph: WeightlessGraph, name: str, tokens: str) -> str:
    branch = attend(graph, f"{name}.attention.attention", normalise(graph, f"{name}.norm1", tokens))
    scale = graph.weight(f"{name}.layer_scale1.lambda1")
    branch = linear(graph, f"{name}.attention.output.dense", branch, scale)
    tokens = graph.add("Add", f"{name}.attention.residual", tokens, branch)

    branch = linear(graph, f"{name}.mlp.fc1", normalise(graph, f"{name}.norm2", tokens))
    branch = gelu(graph, f"{name}.mlp.activation", branch)
    branch = linear(graph, f"{name}.mlp.fc2", branch, graph.weight(f"{name}.layer_scale2.lambda1"))
    return graph.add("Add", f"{name}.mlp.residual", tokens, branch)


def build(graph: WeightlessGraph) -> onnx.ModelProto:
    tokens = embed(graph, "pixel_values")
    for index in range(LAYERS):
        tokens = layer(graph, f"encoder.layer.{index}", tokens)
    graph.add("Unsqueeze", "last_hidden_state", normalise(graph, "layernorm", tokens), graph.integers(0))
    takes: Port = ("pixel_values", (1, 3, "height", "width"))
    return graph.model("dinov2-small", takes, ("last_hidden_state", (1, "tokens", CHANNELS)))
