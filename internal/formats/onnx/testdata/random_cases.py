"""Prints single operators with random attributes, and what onnxruntime makes of them, as JSON.

The arguments are the seed and the number of draws. A draw that onnxruntime refuses is left out.
"""

import base64
import json
import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]
# An operator, its inputs (None where one is left out), its attributes and its number of outputs.
Draw = tuple[str, list[Array | None], dict[str, Any], int]

pick, between = random.choice, random.randint


def reals(*shape: int) -> Array:
    """Few values, so that there are ties."""
    return np.asarray(np.random.randint(-6, 7, shape) / 2, dtype=np.float32)


def whole(values: Any) -> Array:
    return np.asarray(values, dtype=np.int64)


def sizes(least: int = 1, most: int = 4) -> list[int]:
    return [between(1, 4) for _ in range(between(least, most))]


def axis_of(shape: list[int]) -> int:
    return between(-len(shape), len(shape) - 1)


def axes_of(rank: int) -> list[int]:
    return [a - pick([0, rank]) for a in random.sample(range(rank), between(0, rank))]


def some(**attributes: Any) -> dict[str, Any]:
    return {k: v for k, v in attributes.items() if between(0, 2) and v != []}


def thinned(shape: list[int]) -> list[int]:
    return [pick([1, size]) for size in shape[between(0, len(shape)) :]]


def listed(op: str, x: Array, since: bool, name: str, values: list[int], more: dict[str, Any], outputs: int = 1) -> Draw:
    """Gives a list as newer opsets do, or as older ones, or leaves it out."""
    if since:
        return op, [x, pick([whole(values), whole(values), None])], more, outputs
    return op, [x], more | some(**{name: values}), outputs


def window(_: int) -> Draw:
    rank, op, groups = between(1, 2), pick(["Conv", "MaxPool", "AveragePool"]), between(1, 2)
    taps = [between(1, 3) for _ in range(rank)]
    x = reals(between(1, 2), 2 * groups, *[between(5, 9) for _ in taps])
    a = some(strides=[between(1, 3) for _ in taps], dilations=[between(1, 2) for _ in taps])
    a |= pick([{"pads": [between(0, t - 1) for t in taps * 2]}, {"auto_pad": pick(["SAME_UPPER", "SAME_LOWER", "VALID"])}])
    if op == "Conv":
        return op, [x, reals(2 * groups, 2, *taps), pick([None, reals(2 * groups)])], a | {"group": groups}, 1
    a |= some(ceil_mode=1) | (some(count_include_pad=1) if op == "AveragePool" else {})
    return op, [x], a | {"kernel_shape": taps}, 1


def gemm(_: int) -> Draw:
    m, k, n = sizes(3, 3)
    a = some(transA=between(0, 1), transB=between(0, 1), alpha=pick([0.0, -0.5, 3.0]), beta=pick([0.0, -2.0, 0.25]))
    left, right = reals(k, m) if a.get("transA") else reals(m, k), reals(n, k) if a.get("transB") else reals(k, n)
    return "Gemm", [left, right, pick([None, reals(*thinned([m, n]))])], a, 1


def product(_: int) -> Draw:
    (m, k, n), stack = sizes(3, 3), sizes(0, 2)
    return "MatMul", [pick([reals(k), reals(*thinned(stack), m, k)]), pick([reals(k), reals(*thinned(stack), k, n)])], {}, 1


def split(opset: int) -> Draw:
    shape, parts = sizes(), [between(0, 3) for _ in sizes()]
    axis = pick([0, axis_of(shape)])
    shape[axis] = max(sum(parts), 1)
    a = {"axis": axis} if axis else {}
    if opset >= 18 and between(0, 1):
        return "Split", [reals(*shape)], a | {"num_outputs": len(parts)}, len(parts)
    return listed("Split", reals(*shape), opset >= 13, "split", parts, a, len(parts))


def sliced(opset: int) -> Draw:
    shape = sizes()
    axes = axes_of(len(shape)) or [0]
    starts, ends = ([pick([between(-6, 6), between(-2, 2), 2**63 - 1, -(2**63), 2**31 - 1]) for _ in axes] for _ in "se")
    if opset < 10:
        return "Slice", [reals(*shape)], {"starts": starts, "ends": ends} | some(axes=axes), 1
    steps = whole([pick([1, 2, 3, -1, -2]) for _ in axes])
    return "Slice", [reals(*shape), whole(starts), whole(ends), pick([None, whole(axes)]), pick([None, steps])], {}, 1


def pad(opset: int) -> Draw:
    shape = [size + 1 for size in sizes(1, 3)]
    a, amounts = some(mode=pick(["constant", "edge", "reflect", "wrap"])), [between(-1, 2) for _ in shape * 2]
    if opset < 11:
        return "Pad", [reals(*shape)], a | {"pads": amounts} | some(value=1.5), 1
    return "Pad", [reals(*shape), whole(amounts), pick([None, reals()])], a, 1


def reduction(opset: int) -> Draw:
    shape, op = sizes(), "Reduce" + pick(["Sum", "Mean", "Max", "Min", "Prod"])
    since = opset >= (13 if op == "ReduceSum" else 18)
    a = some(keepdims=between(0, 1)) | (some(noop_with_empty_axes=1) if since else {})
    x = reals(*shape) if op == "ReduceProd" else pick([reals(*shape), whole(2 * reals(*shape))])
    return listed(op, x, since, "axes", axes_of(len(shape)), a)


def along(_: int) -> Draw:
    shape, op = sizes(), pick(["Softmax", "LogSoftmax", "Flatten", "ArgMax", "ArgMin"])
    a = some(keepdims=0, select_last_index=1) if op.startswith("Arg") else {}
    return op, [reals(*shape)], a | some(axis=axis_of(shape)), 1


def reshaped(opset: int) -> Draw:
    shape = sizes()
    x, rank = reals(*shape), len(shape)
    draws: list[Draw] = [
        listed("Squeeze", x, opset >= 13, "axes", [a for a in axes_of(rank) if shape[a] == 1], {}),
        listed("Unsqueeze", x, opset >= 13, "axes", axes_of(rank + 1), {}),
        ("Reshape", [x, whole([0] * between(0, rank) + [-1])], {}, 1),
        ("Transpose", [x], some(perm=random.sample(range(rank), rank)), 1),
        ("Expand", [reals(*thinned(shape)), whole(thinned(shape))], {}, 1),
        ("Tile", [x, whole([between(1, 2) for _ in shape])], {}, 1),
        ("Concat", [x, reals(*shape)], {"axis": axis_of(shape)}, 1),
        ("Shape", [x], some(start=between(-5, 5), end=between(-5, 5)), 1),
    ]
    return pick(draws)


def indexed(_: int) -> Draw:
    shape = sizes(1, 3)
    x, axis = reals(*shape), axis_of(shape)
    index = np.random.randint(-shape[axis], shape[axis], [between(1, size) for size in shape])
    merge = {"reduction": pick(["add", "mul", "max", "min"])}
    draws: list[Draw] = [
        (pick(["Gather", "GatherElements"]), [x, whole(index)], {"axis": axis}, 1),
        ("ScatterElements", [x, whole(index), reals(*index.shape)], merge | {"axis": axis}, 1),
        ("ScatterND", [x, whole([[between(-shape[0], shape[0] - 1)] for _ in "ab"]), reals(2, *shape[1:])], merge, 1),
    ]
    return pick(draws)


def elementwise(opset: int) -> Draw:
    shape = sizes(2, 4)
    x, y, channels = reals(*shape), reals(*thinned(shape)), shape[1]
    draws: list[Draw] = [
        (pick(["Add", "Sub", "Mul", "Max", "Min", "Mean", "PRelu", "Less", "GreaterOrEqual", "Equal"]), [x, y], {}, 1),
        ("Div", [whole(2 * x), whole(4 * y + 1)], {}, 1),
        ("Pow", [x + 4, y], {}, 1),
        ("Cast", [x], {"to": pick([TensorProto.INT32, TensorProto.BOOL])}, 1),
        ("Where", [np.asarray(y > 0), x, reals(*thinned(shape))], {}, 1),
        (pick(["LeakyRelu", "Elu", "HardSigmoid"]), [x], some(alpha=pick([-2.0, 0.0, 1.5])), 1),
        ("Clip", [x], some(min=pick([-1.0, 2.0]), max=1.0), 1) if opset < 11 else ("Clip", [x, pick([None, reals()]), reals()], {}, 1),
        ("BatchNormalization", [x, reals(channels), reals(channels), reals(channels), 4 + reals(channels)], some(epsilon=0.5), 1),
        ("LayerNormalization", [x, reals(*shape[-2:]), pick([None, reals(*shape[-2:])])], {"axis": -2, "epsilon": 0.5}, 1),
    ]
    return pick(draws)


KINDS: list[Callable[[int], Draw]] = [window, window, gemm, product, split, sliced, pad, reduction, along, reshaped, indexed, elementwise]


def array(value: Array) -> dict[str, Any]:
    raw = np.asarray(value, dtype="<f8").tobytes()
    stored = numpy_helper.from_array(value).SerializeToString()
    return {"Shape": value.shape, "Raw": base64.b64encode(raw).decode(), "Stored": base64.b64encode(stored).decode()}


def case(kinds: list[Callable[[int], Draw]], options: Any) -> dict[str, Any] | None:
    opset = between(8, 25)
    op, operands, attributes, outputs = pick(kinds)(opset)
    while operands[-1] is None:
        operands.pop()
    feed = {f"x{i}": v for i, v in enumerate(operands) if v is not None}
    names, results = ["" if v is None else f"x{i}" for i, v in enumerate(operands)], [f"y{i}" for i in range(outputs)]
    inputs = [helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape) for name, v in feed.items()]
    node = helper.make_node(op, names, results, **attributes)
    graph = helper.make_graph([node], "g", inputs, [helper.make_empty_tensor_value_info(name) for name in results])
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", opset)]).SerializeToString()
    try:
        values = onnxruntime.InferenceSession(model, options).run(None, feed)
    except Exception:  # noqa: BLE001 (onnxruntime's errors share no other base)
        return None
    given = [v.tolist() if v.dtype.kind == "i" and v.ndim == 1 else v.shape for v in feed.values()]
    return {
        "Title": f"{op} of opset {opset} with {attributes} on {given}",
        "Model": base64.b64encode(model).decode(),
        "Inputs": [array(v) for v in feed.values()],
        "Outputs": [array(np.asarray(v)) for v in values],
        "ByRuntime": True,
    }


def main(kinds: list[Callable[[int], Draw]]) -> None:
    random.seed(int(sys.argv[1]))
    np.random.seed(int(sys.argv[1]))
    onnxruntime.set_default_logger_severity(4)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    json.dump([c for _ in range(int(sys.argv[2])) if (c := case(kinds, options))], sys.stdout)


if __name__ == "__main__":
    main(KINDS)
