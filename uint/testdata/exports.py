"""Draws small models as PyTorch and scikit-learn export them, and runs them in onnxruntime.

It answers one JSON line with another: {"seed", "path"} writes a model and its description,
and {"inputs"} runs the last model in two ways that sum in different orders.
"""

import json
import sys
import warnings
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Array = NDArray[Any]


@dataclass
class Feature:
    lo: float
    hi: float
    declared: bool = True
    whole: bool = False
    integer: bool = False
    one_hot: bool = False
    values: list[float] = field(default_factory=list)


class Draw:
    """One model, with what the test must know of it."""

    heads: tuple[str, ...] = ("value", "values", "score", "logits", "softmax", "relu", "saturated", "actor", "argmax", "labels", "names", "regressor")
    opset = 17

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.head = self.heads[seed % len(self.heads)]
        self.coarse = self.one_in(4)
        self.features = [self.feature() for _ in range(self.rng.integers(1, 5))]
        if self.one_in(5):
            self.features += [Feature(0.0, 1.0, one_hot=True, values=[0, 1]) for _ in range(3)]
        self.lo = np.array([f.lo for f in self.features])
        self.hi = np.array([f.hi for f in self.features])
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []
        self.classes: list[str] = []
        self.model = self.from_sklearn() if self.head in ("labels", "names", "regressor") else self.from_torch()

    def one_in(self, n: int) -> bool:
        return bool(self.rng.integers(n) == 0)

    def feature(self) -> Feature:
        declared = not self.one_in(3)
        if self.one_in(5):
            lo = float(self.rng.choice([0, -3, 1000, 2**24 + 1]))
            return Feature(lo, lo + float(self.rng.choice([3, 40, 100000])), declared, whole=True, integer=self.one_in(2))
        width = float(10 ** self.rng.uniform(-6, 9))
        lo = width * float(self.rng.choice([0, 0, -0.5, -0.5, 3, 1000, 1e5]))
        if self.coarse:
            lo, width = -2.0, 4.0
        if lo + width > 2e9:
            lo = 0.0
        if self.one_in(8):
            return Feature(lo, lo + width, values=[lo, lo + width / 3, lo + width / 2, lo + width])
        return Feature(lo, lo + width, declared)

    def numbers(self, *shape: int) -> Array:
        values = self.rng.normal(size=shape)
        return np.round(values) if self.coarse else values

    def constant(self, values: Any, dtype: Any = np.float32) -> str:
        self.weights.append(numpy_helper.from_array(np.asarray(values, dtype), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(op, inputs, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def dense(self, x: str, weights: Array, bias: Array) -> str:
        if self.one_in(3):
            return self.node("Add", self.node("MatMul", x, self.constant(weights)), self.constant(bias))
        return self.node("Gemm", x, self.constant(weights.T), self.constant(bias), transB=1)

    def inputs(self) -> tuple[list[onnx.ValueInfoProto], str]:
        """Cuts the features into tensors of one type each."""
        runs: list[list[Feature]] = []
        for f in self.features:
            if not runs or runs[-1][0].integer != f.integer or self.one_in(4):
                runs.append([])
            runs[-1].append(f)
        declared, floats = [], []
        for k, run in enumerate(runs):
            kind = TensorProto.INT64 if run[0].integer else TensorProto.FLOAT
            declared.append(helper.make_tensor_value_info(f"in{k}", kind, ["batch", len(run)]))
            floats.append(self.node("Cast", f"in{k}", to=TensorProto.FLOAT) if run[0].integer else f"in{k}")
        return declared, self.node("Concat", *floats, axis=1)

    def body(self, x: str) -> tuple[str, int]:
        mean, scale, width = (self.lo + self.hi) / 2, (self.hi - self.lo) / 4, int(self.rng.integers(2, 7))
        weights, bias = self.numbers(len(mean), width), self.numbers(width)
        if self.one_in(2):
            x = self.dense(self.node("Div", self.node("Sub", x, self.constant(mean)), self.constant(scale)), weights, bias)
        else:
            x = self.dense(x, weights / scale[:, None], bias - mean / scale @ weights)
        for layer in range(int(self.rng.choice([0, 1, 1, 2, 4]))):
            if layer > 0:
                x = self.dense(x, self.numbers(width, width), self.numbers(width))
            if self.one_in(8):
                x = self.node("BatchNormalization", x, *[self.constant(self.rng.uniform(0.5, 2, width)) for _ in range(4)])
            elif self.one_in(16):
                x = self.node("LayerNormalization", x, self.constant(self.numbers(width)), self.constant(self.numbers(width)))
            x = self.node(str(self.rng.choice(["Relu"] * 5 + ["LeakyRelu", "Tanh", "Sigmoid"])), x)
        return x, width

    def from_torch(self) -> onnx.ModelProto:
        declared, x = self.inputs()
        hidden, width = self.body(x)
        size = {"value": 1, "score": 1, "values": 2}.get(self.head, 3)
        gain = 30 if self.head == "saturated" else 1
        y = self.dense(hidden, gain * self.numbers(width, size), gain * self.numbers(size))
        if op := {"score": "Sigmoid", "saturated": "Sigmoid", "softmax": "Softmax", "relu": "Relu"}.get(self.head):
            y = self.node(op, y)
        outputs: list[tuple[str, str, int, list[str | int]]] = [(y, "out", TensorProto.FLOAT, ["batch", size])]
        if self.head == "actor":
            outputs.append((self.dense(hidden, 50 * self.numbers(width, 1), self.numbers(1)), "critic", TensorProto.FLOAT, ["batch", 1]))
        if self.head == "argmax":
            outputs.append((self.node("ArgMax", y, axis=1, keepdims=0), "label", TensorProto.INT64, ["batch"]))
            self.classes = ["0", "1", "2"]
        self.nodes += [helper.make_node("Identity", [value], [name]) for value, name, _, _ in outputs]
        graph = helper.make_graph(self.nodes, "main_graph", declared, [helper.make_tensor_value_info(*o[1:]) for o in outputs], self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", self.opset)], ir_version=9)

    def from_sklearn(self) -> Any:
        for f in self.features:
            f.integer = False
        rows = self.rng.uniform(self.lo, self.hi, (12, len(self.lo)))
        sizes = [int(self.rng.integers(2, 7)) for _ in range(self.rng.integers(1, 3))]
        labels: list[Any] = [-1, 4, 7] if self.head == "labels" else ["fair", "fast", "slow"]
        labels = labels[: self.rng.integers(2, 4)]
        learner = (MLPRegressor if self.head == "regressor" else MLPClassifier)(hidden_layer_sizes=sizes, max_iter=1, random_state=0)
        pipeline = make_pipeline(StandardScaler(), learner).fit(rows, np.arange(12) if self.head == "regressor" else labels * (12 // len(labels)))
        learner.coefs_ = [self.numbers(*w.shape) for w in learner.coefs_]
        learner.intercepts_ = [self.numbers(*b.shape) for b in learner.intercepts_]
        options = None
        if self.head != "regressor":
            self.classes, options = [str(label) for label in labels], {"zipmap": self.one_in(2)}
        return to_onnx(pipeline, rows[:1].astype(np.float32), options=options, target_opset=17)

    def description(self) -> dict[str, Any]:
        features: list[dict[str, Any]] = []
        for i, f in enumerate(self.features):
            features.append({"name": f"x{i}"} | ({"min": f.lo, "max": f.hi} if f.declared else {}))
            stated = {"values": f.values, "whole": f.whole and not f.integer, "one_hot": "kind" if f.one_hot else ""}
            features[-1] |= {key: value for key, value in stated.items() if value}
        described = {"uintlab": 1, "features": features, "samples": [self.lo.tolist(), self.hi.tolist()]}
        if self.head in ("value", "values", "regressor"):
            return described | {"tolerance": 0.5}
        return described | {"score": {"rule": "threshold"}, "actor": {"decider": "out"}}.get(self.head, {})


def session(model: bytes, optimised: bool) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    if not optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options)


def run(runtime: onnxruntime.InferenceSession, rows: Array, draw: Draw) -> list[dict[str, Any]]:
    """Returns each row's numeric outputs, and the position of its class."""
    if len(rows) > 1 and any(node.op_type == "DynamicQuantizeLinear" for node in draw.nodes):  # its scale spans the batch
        return [run(runtime, row[None], draw)[0] for row in rows]
    feed, first = {}, 0
    for tensor in runtime.get_inputs():
        feed[tensor.name] = rows[:, first : first + tensor.shape[1]].astype(np.int64 if "int64" in tensor.type else np.float32)
        first += tensor.shape[1]
    numbers, classes = [], None
    for tensor, value in zip(runtime.get_outputs(), runtime.run(None, feed), strict=True):
        if "label" in tensor.name:
            classes = [draw.classes.index(str(label)) for label in value]
        if "map" in tensor.type:
            value = np.array([list(row.values()) for row in value])
        if "tensor(string)" not in tensor.type:
            numbers.append(value.reshape(len(rows), -1).astype(np.float64))
    if classes is None:
        classes = (numbers[0][:, 0] > 0.5 if draw.head == "score" else numbers[0].argmax(1)).astype(int).tolist()
    return [{"y": y, "class": c} for y, c in zip(np.hstack(numbers).tolist(), classes, strict=True)]


def main(kind: type[Draw]) -> None:
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        request = json.loads(line)
        answer: Any
        if "seed" in request:
            draw = kind(request["seed"])
            model = draw.model.SerializeToString()
            Path(request["path"] + ".onnx").write_bytes(model)
            Path(request["path"] + ".json").write_text(json.dumps(draw.description()))
            fused, plain = session(model, True), session(model, False)
            answer = {"head": draw.head, "classes": draw.classes, "features": [asdict(f) for f in draw.features]}
        else:
            rows = np.array(request["inputs"], np.float64)
            answer = [run(fused, rows, draw), run(plain, rows, draw)]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(Draw)
