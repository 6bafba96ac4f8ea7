"""DINOv2-small (Oquab et al., 2023) as an ONNX graph, built from its published weights without PyTorch."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

WIDTH = 384
HEADS = 6
LAYERS = 12
PATCH = 14  # px
TRAINED_GRID = 37  # patches a side in the table of position embeddings
GROUPING_LAYER = 9  # from 0; its attention keeps to one object, where later layers join all of one kind
RUNTIME = "com.microsoft"  # the domain of onnxruntime's fused operators
WEIGHT_LEVELS = 63  # seven bits: with eight, the 16-bit sums of processors without VNNI overflow


def build_graph(weights: Mapping[str, NDArray]) -> bytes:
    """The network, with 8-bit matrix products.

    It takes `pixels` (1, 3, h, w) and gives `tokens` (1, 1 + patches, 384): the class token, then rows of patches. It
    also gives `attention` (1 + patches, 1 + patches), the mean over the heads of GROUPING_LAYER.
    """
    graph = _Graph(weights)
    x = graph.embedding("pixels")
    for layer in range(LAYERS):
        block = f"encoder.layer.{layer}"
        queries, keys, values = graph.projections(x, block)
        if layer == GROUPING_LAYER:
            graph.nodes.append(helper.make_node("Identity", [graph.mean_attention(queries, keys)], ["attention"]))
        x = graph.op("Add", x, graph.attention(queries, keys, values, block))
        x = graph.op("Add", x, graph.perceptron(x, block))
    graph.nodes.append(helper.make_node("Identity", [graph.norm(x, "layernorm")], ["tokens"]))

    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 3, None, None])
    tokens = helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, None, WIDTH])
    attention = helper.make_tensor_value_info("attention", TensorProto.FLOAT, [None, None])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2-small", [pixels], [tokens, attention], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)],
        ir_version=9,
    )
    return model.SerializeToString()


class _Graph:
    """Collects nodes and constants. Each method returns the name of its result."""

    def __init__(self, weights: Mapping[str, NDArray]) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def layer(self, name: str) -> tuple[NDArray, NDArray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def op(self, kind: str, *inputs: str | NDArray, **attributes: object) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"node{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value: NDArray) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def embedding(self, pixels: str) -> str:
        positions = self.weights["embeddings.position_embeddings"]
        table = positions[:, 1:].transpose(0, 2, 1).reshape(1, WIDTH, TRAINED_GRID, TRAINED_GRID)
        x = self.op("Conv", pixels, *self.layer("embeddings.patch_embeddings.projection"), strides=[PATCH, PATCH])
        x = self.op("Add", x, self.op("Resize", table, "", "", self.op("Shape", x), mode="cubic"))
        x = self.op("Transpose", self.op("Reshape", x, np.array([1, WIDTH, -1])), perm=[0, 2, 1])
        return self.op("Concat", self.weights["embeddings.cls_token"] + positions[:, :1], x, axis=1)

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.layer(name), epsilon=1e-6)

    def dense(self, x: str, weight: NDArray, bias: NDArray) -> str:
        step = np.abs(weight).max(axis=1) / WEIGHT_LEVELS + 1e-12
        levels = np.rint(weight.T / step).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, levels, step, "", bias, domain=RUNTIME)

    def scaled_dense(self, x: str, name: str, scale_name: str) -> str:
        """A dense layer with the LayerScale that follows it folded in."""
        (weight, bias), scale = self.layer(name), self.weights[f"{scale_name}.lambda1"]
        return self.dense(x, weight * scale[:, None], bias * scale)

    def projections(self, x: str, block: str) -> list[str]:
        x = self.norm(x, f"{block}.norm1")
        return [self.dense(x, *self.layer(f"{block}.attention.attention.{part}")) for part in ("query", "key", "value")]

    def mean_attention(self, queries: str, keys: str) -> str:
        by_head, scale = np.array([-1, HEADS, WIDTH // HEADS]), np.array((WIDTH // HEADS) ** -0.5, np.float32)
        queries = self.op("Transpose", self.op("Reshape", self.op("Mul", queries, scale), by_head), perm=[1, 0, 2])
        keys = self.op("Transpose", self.op("Reshape", keys, by_head), perm=[1, 2, 0])
        return self.op("ReduceMean", self.op("Softmax", self.op("MatMul", queries, keys)), axes=[0], keepdims=0)

    def attention(self, queries: str, keys: str, values: str, block: str) -> str:
        x = self.op("MultiHeadAttention", queries, keys, values, num_heads=HEADS, domain=RUNTIME)
        return self.scaled_dense(x, f"{block}.attention.output.dense", f"{block}.layer_scale1")

    def perceptron(self, x: str, block: str) -> str:
        x = self.dense(self.norm(x, f"{block}.norm2"), *self.layer(f"{block}.mlp.fc1"))
        return self.scaled_dense(self.op("Gelu", x, domain=RUNTIME), f"{block}.mlp.fc2", f"{block}.layer_scale2")
