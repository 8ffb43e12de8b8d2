"""Like exports.py, for recurrent, quantised and masked networks, and for those with rarer layers."""

from typing import Any

import numpy as np
from exports import Array, Draw, main
from onnx import TensorProto

ACTIVATIONS = ["Gelu", "Erf", "Selu", "Celu", "Mish", "HardSwish", "Softsign", "Round", "ThresholdedRelu"]
LAYERS = ["quantised", "recurrent", "activation", "quantised", "signal", "reduction", "activation", "indexing", "dynamic", "recurrent", "half"]


class Network(Draw):
    """Its body is that of a perceptron, and then one more layer."""

    heads = ("logits", "softmax", "value", "argmax", "score", "values", "actor")
    opset = 20

    def __init__(self, seed: int) -> None:
        self.layer, self.quantising = LAYERS[seed % len(LAYERS)], False
        super().__init__(seed)

    def whole(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def body(self, x: str) -> tuple[str, int]:
        x, width = super().body(x)
        return getattr(self, self.layer)(self.dense(x, self.numbers(width, 6) / 2, self.numbers(6))), 6

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        if op == "Softmax" and self.one_in(2):
            stored = self.constant([False, self.one_in(2), True], bool)
            mask = stored if self.one_in(2) else self.node("And", stored, self.node("Less", inputs[0], self.constant(1)))
            inputs = (self.node("Where", mask, self.constant(-np.inf), inputs[0]),)
        return super().node(op, *inputs, **attributes)

    def requantised(self, x: str, scale: float) -> str:
        levels = self.constant(scale), self.constant(self.rng.integers(-60, 60), np.int8)
        return self.node("DequantizeLinear", self.node("QuantizeLinear", x, *levels), *levels)

    def dense(self, x: str, weights: Array, bias: Array) -> str:
        if not self.quantising:
            return super().dense(x, weights, bias)
        step, scale = float(self.rng.choice([0.03, 0.0625, 0.4])), max(np.abs(weights).max(), 1) / self.rng.choice([63, 127])
        stored = self.node("DequantizeLinear", self.constant(np.round(weights.T / scale), np.int8), self.constant(scale))
        shift = self.node("DequantizeLinear", self.constant(np.round(bias / step / scale), np.int32), self.constant(step * scale))
        return self.requantised(self.node("Gemm", self.requantised(x, step), stored, shift, transB=1), float(self.rng.choice([0.1, 0.5])))

    def quantised(self, x: str) -> str:
        self.quantising = True
        return self.node("Relu", self.dense(x, self.numbers(6, 6), self.numbers(6)))

    def dynamic(self, x: str) -> str:
        levels = self.node("DynamicQuantizeLinear", x)
        self.nodes[-1].output.extend(["scale", "zero"])
        sums = self.node("MatMulInteger", levels, self.constant(self.rng.integers(-70, 70, (6, 6)), np.int8), "zero")
        return self.node("Mul", self.node("Cast", sums, to=TensorProto.FLOAT), self.node("Mul", "scale", self.constant(0.01)))

    def half(self, x: str) -> str:
        product = self.node("MatMul", self.node("Cast", x, to=TensorProto.FLOAT16), self.constant(self.numbers(6, 6), np.float16))
        return self.node("CastLike", self.node("Tanh", product), x)

    def activation(self, x: str) -> str:
        op = str(self.rng.choice(ACTIVATIONS))
        return self.node(op, x, approximate="tanh") if op == "Gelu" and self.one_in(2) else self.node(op, x)

    def recurrent(self, x: str) -> str:
        op, gates = [("RNN", 1), ("GRU", 3), ("LSTM", 4)][self.rng.integers(3)]
        ways = int(self.rng.integers(1, 3))
        steps = self.node("Transpose", self.node("Reshape", x, self.whole(-1, 2, 3)), perm=[1, 0, 2])
        width, more = 3 // ways + ways - 1, {"linear_before_reset": int(self.one_in(2))} if op == "GRU" else {}
        weights = [self.constant(self.numbers(ways, *shape)) for shape in ((gates * width, 3), (gates * width, width), (2 * gates * width,))]
        y = self.node(op, steps, *weights, hidden_size=width, direction="bidirectional" if ways == 2 else "forward", **more)
        return self.node("Slice", self.node("Flatten", self.node("Transpose", y, perm=[2, 0, 1, 3])), self.whole(0), self.whole(6), self.whole(1))

    def signal(self, x: str) -> str:
        x = self.node("Reshape", x, self.whole(-1, 2, 3))
        match self.rng.integers(3):
            case 0:
                x = self.node("ConvTranspose", x, self.constant(self.numbers(2, 1, 2)), strides=[2])
            case 1:
                wide = self.node("Resize", x, "", self.constant([1, 1, 2]), mode=str(self.rng.choice(["nearest", "linear"])))
                x = self.node("Einsum", wide, self.constant(self.numbers(2)), equation="bcw,c->bw")
            case _:
                x = self.node("InstanceNormalization", x, self.constant(self.numbers(2)), self.constant(self.numbers(2)), epsilon=0.1)
        return self.node("Flatten", x)

    def reduction(self, x: str) -> str:
        op = str(self.rng.choice(["ReduceL1", "ReduceL2", "ReduceSumSquare", "ReduceLogSumExp", "ReduceLogSum", "CumSum"]))
        terms = self.node("Sigmoid", self.node("Tanh", x)) if op == "ReduceLogSum" else x
        return self.node("Sub", x, self.node(op, terms, self.constant(1, np.int64) if op == "CumSum" else self.whole(1)))

    def indexing(self, x: str) -> str:
        match self.rng.integers(3):
            case 0:
                return self.node("OneHot", self.node("ArgMax", x, axis=1, keepdims=0), self.whole(6), self.constant([-1, 1]))
            case 1:
                return self.node("Mul", x, self.node("GatherND", self.constant(self.numbers(6, 6)), self.node("ArgMax", x, axis=1)))
            case _:
                return self.node("Mod", x, self.constant(1.5), fmod=1)


main(Network)
