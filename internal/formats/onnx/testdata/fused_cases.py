"""Prints networks whose steps onnxruntime fuses, and what it makes of them with and without its optimisations, as JSON.

The arguments are the seed and the number of draws. Most of the networks are quantised, by onnxruntime's own tool.
"""

import base64
import json
import logging
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType  # type: ignore[import-untyped]
from random_cases import Array, between, pick

SHAPE = (1, 8, 3, 3)


class Network:
    """A graph from x, of SHAPE, to y."""

    def __init__(self, dtype: Any = np.float32) -> None:
        self.dtype = dtype
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def constant(self, values: Any, dtype: Any = None) -> str:
        self.weights.append(numpy_helper.from_array(np.asarray(values, dtype or self.dtype), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def drawn(self, *shape: int) -> str:
        return self.constant(np.random.uniform(-1, 1, shape) / np.sqrt(np.prod(shape) / shape[0]))

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        name = f"{op}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name

    def dense(self, x: str, inputs: int, outputs: int) -> str:
        if between(0, 1):
            return self.node("Add", self.node("MatMul", x, self.drawn(inputs, outputs)), self.drawn(outputs))
        return self.node("Gemm", x, self.drawn(outputs, inputs), self.drawn(outputs), transB=1)

    def flat(self) -> str:
        return self.dense(self.node("Flatten", "x"), 72, 6)

    def model(self, y: str) -> onnx.ModelProto:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(self.dtype))
        ends = [[helper.make_tensor_value_info(name, kind, shape)] for name, shape in (("x", SHAPE), (y, None))]
        graph = helper.make_graph(self.nodes, "g", ends[0], ends[1], self.weights)
        return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 21)])


def perceptron(n: Network) -> str:
    x = n.flat()
    for _ in range(between(0, 2)):
        op = pick(["Relu", "Relu", "LeakyRelu", "Sigmoid", "Tanh", "Softmax", "Add", "Mul", "Concat", "Clip", "Gelu"])
        if op == "Concat":
            x = n.dense(n.node(op, x, n.dense(x, 6, 3), axis=1), 9, 6)
        elif op in ("Add", "Mul"):
            x = n.node(op, x, n.dense(x, 6, 6))
        else:
            x = n.node(op, x, *([n.constant(0), n.constant(0.6)] if op == "Clip" else []))
        x = pick([x, x, n.dense(x, 6, 6)])
    return x


def convolutional(n: Network) -> str:
    groups, taps = pick([1, 1, 2, 8]), between(1, 3)
    x = n.node("Conv", "x", n.drawn(8, 8 // groups, taps, taps), n.drawn(8), group=groups, pads=[taps // 2] * 4)
    x = n.node("Relu", x) if between(0, 1) else x
    op = pick(["MaxPool", "AveragePool", "GlobalAveragePool", "Transpose"])
    return n.node(op, x, kernel_shape=[2, 2]) if op in ("MaxPool", "AveragePool") else n.node(op, x)


def attention(n: Network) -> str:
    x = n.node("Reshape", "x", n.constant([9, 8], np.int64))
    return n.node("MatMul", n.node("MatMul", x, n.drawn(8, 8)), n.node("Transpose", x))


def needed(n: Network, y: str) -> onnx.ModelProto:
    """Drops the nodes that a draw made and then passed over."""
    wanted = {y}
    for node in reversed(n.nodes):
        wanted |= set(node.input) if node.output[0] in wanted else set()
    n.nodes, n.weights = [node for node in n.nodes if node.output[0] in wanted], [w for w in n.weights if w.name in wanted]
    return n.model(y)


class Samples(quantization.CalibrationDataReader):
    def __init__(self) -> None:
        self.left = [{"x": x} for x in inputs(8, np.float32)]

    def get_next(self) -> Any:
        return self.left.pop() if self.left else None


def quantised(folder: Path) -> tuple[str, onnx.ModelProto]:
    n, source, target = Network(), folder / "float.onnx", folder / "quantised.onnx"
    onnx.save(needed(n, pick([perceptron, perceptron, convolutional, convolutional, attention])(n)), source)
    options: dict[str, Any] = {"per_channel": not between(0, 2), "reduce_range": not between(0, 3), "weight_type": pick([QuantType.QInt8] * 3 + [QuantType.QUInt8])}
    if not between(0, 4):
        quantization.quantize_dynamic(source, target, **options)
        return f"dynamic {options}", onnx.load(target)
    options["activation_type"] = pick([QuantType.QUInt8, options["weight_type"]])
    options |= pick(
        [{}, {}, {}, {"nodes_to_exclude": [pick(n.nodes).name]}, {"quant_format": QuantFormat.QOperator, "op_types_to_quantize": ["MatMul", "Conv"]}]
        + [{"extra_options": {name: name != "QuantizeBias"}} for name in ("QuantizeBias", "AddQDQPairToWeight", "ActivationSymmetric", "QDQKeepRemovableActivations")]
    )
    quantization.quantize_static(source, target, Samples(), **options)
    return f"static {options}", onnx.load(target)


def by_hand(_: Path) -> tuple[str, onnx.ModelProto]:
    """One layer, any part of which may be left in floats, and whose scales need not fit each other."""
    n = Network()

    def requantised(x: str) -> str:
        kind = pick([np.uint8, np.uint8, np.int8, np.int16])
        levels = n.constant(random.uniform(0.01, 0.03)), n.constant(between(0, 100), kind)
        return n.node("DequantizeLinear", n.node("QuantizeLinear", x, *levels), *levels)

    def stored(axis: int, kind: Any, *shape: int) -> str:
        scale = n.constant(np.random.uniform(0.001, 0.002, pick([(), (shape[axis],)])))
        levels = n.node("DequantizeLinear", n.constant(np.random.randint(-127, 128, shape), kind), scale, axis=axis)
        return pick([levels, levels, levels, n.drawn(*shape)])

    op = pick(["Gemm", "MatMul", "Conv"])
    x = "x" if op == "Conv" else n.node("Flatten", "x")
    for _step in range(between(0, 3)):
        x = pick([requantised(x), requantised(x), n.node(pick(["Relu", "Identity"]), x), n.node("Reshape", x, n.node("Shape", x))])
    x, bias = pick([x, requantised(x)]), stored(0, np.int32, 16)
    if op == "MatMul":
        y = n.node(op, x, stored(1, np.int8, 72, 16))
        y = pick([y, n.node("Add", y, bias)])
    else:
        y = n.node(op, x, stored(0, np.int8, 16, 8, 3, 3) if op == "Conv" else stored(1, np.int8, 72, 16), bias)
    y = pick([y, y, n.node("Relu", y)])
    return "partial", needed(n, pick([y, requantised(y)]))


def spelled_gelu(_: Path) -> tuple[str, onnx.ModelProto]:
    n = Network()
    if between(0, 1):
        curve = n.node("Erf", n.node("Div", "x", n.constant(pick([np.sqrt(2), 1.41421]))))
    else:
        cubic = n.node("Add", "x", n.node("Mul", n.node("Pow", "x", n.constant(3)), n.constant(0.044715)))
        curve = n.node("Tanh", n.node("Mul", cubic, n.constant(np.sqrt(2 / np.pi))))
    return "gelu", n.model(n.node("Mul", n.node("Mul", "x", n.constant(0.5)), n.node("Add", curve, n.constant(1))))


def masked(_: Path) -> tuple[str, onnx.ModelProto]:
    n = Network()
    logits, never, stored = n.flat(), n.constant(-np.inf), np.array([False, *(np.random.rand(5) < 0.5)])
    mask = pick([n.constant(stored, bool), n.node("Greater", n.flat(), n.constant([1e9, 0, 0, 0, 0, 0]))])
    x = pick(
        [
            n.node("Where", mask, never, logits),
            n.node("Where", n.node("Not", mask), logits, never),
            n.node("Add", logits, n.node("Where", mask, never, n.constant(0))),
            n.node("Add", n.node("Log", n.constant(~stored)), logits),
        ]
    )
    x = pick([x, n.node("Div", x, n.constant(0.7)), n.node("LogSoftmax", x), n.node("Sub", x, n.node("ReduceLogSumExp", x)), n.node("Tile", x, n.constant([2, 1], np.int64))])
    return "masked", needed(n, pick([n.node("Softmax", x), n.node("Softmax", x), n.node("Cast", n.node("ArgMax", x, axis=1, keepdims=0), to=TensorProto.FLOAT)]))


def half(_: Path) -> tuple[str, onnx.ModelProto]:
    n = Network(np.float16)
    return "float16", needed(n, pick([perceptron, convolutional, attention])(n))


KINDS: list[Callable[[Path], tuple[str, onnx.ModelProto]]] = [*[quantised] * 6, *[by_hand] * 4, spelled_gelu, masked, masked, half]


def inputs(count: int, dtype: Any) -> list[Array]:
    """The large ones drive integer kernels into saturation."""
    return [np.asarray(np.random.normal(pick([0, 0, 1]), pick([0.2, 1, 2]), SHAPE), dtype) for _ in range(count)]


def case(folder: Path) -> dict[str, Any] | None:
    title, model = pick(KINDS)(folder)
    rows, ways = inputs(12, np.float16 if title == "float16" else np.float32), []
    for level in (onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL, onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level, options.graph_optimization_level = 1, 4, level
        try:
            session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        except Exception:  # noqa: BLE001 (its optimiser fails on a few of its own tool's graphs, and its errors share no other base)
            return None
        ways.append([np.ravel(session.run(None, {"x": x})[0]).tolist() for x in rows])
    title += " " + " ".join(node.op_type for node in model.graph.node)
    return {"Title": title, "Model": base64.b64encode(model.SerializeToString()).decode(), "X": [x.ravel().tolist() for x in rows], "Plain": ways[0], "Fused": ways[1]}


def main() -> None:
    random.seed(int(sys.argv[1]))
    np.random.seed(int(sys.argv[1]))
    logging.disable()
    onnxruntime.set_default_logger_severity(4)
    with tempfile.TemporaryDirectory() as folder:
        json.dump([c for _ in range(int(sys.argv[2])) if (c := case(Path(folder)))], sys.stdout)


main()
