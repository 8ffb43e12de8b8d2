"""Like random_cases.py, for recurrent layers, resizing, quantisation and the operators that are built from several steps."""

import random
from typing import Any

import numpy as np
from random_cases import (
    Array,
    Draw,
    axes_of,
    axis_of,
    between,
    listed,
    main,
    pick,
    reals,
    sizes,
    some,
    thinned,
    whole,
)


def smooth(*shape: int) -> Array:
    """Values of every size that a function's formula treats differently."""
    return np.asarray(np.random.normal(size=shape) * pick([1e-3, 1, 1, 4, 20]), dtype=np.float32)


def small(*shape: int) -> Array:
    return np.asarray(np.random.normal(size=shape), dtype=np.float32)


def recurrent(_: int) -> Draw:
    op, gates, functions = pick([("RNN", 1, 1), ("GRU", 3, 2), ("LSTM", 4, 3)])
    (steps, batch, features, width), direction = sizes(4, 4), pick(["forward", "reverse", "bidirectional"])
    ways = 2 if direction == "bidirectional" else 1
    a: dict[str, Any] = {"hidden_size": width, "direction": direction} | pick([{}, {}, {"clip": 0.7}])
    if not between(0, 2):
        names = [pick(["Relu", "Tanh", "Sigmoid", "Softsign", "HardSigmoid", "LeakyRelu", "Elu"]) for _ in range(ways * functions)]
        a |= {"activations": names, "activation_alpha": [0.1 * between(1, 5) for _ in names], "activation_beta": [0.1 * between(1, 5) for _ in names]}
    gain = np.float32(0.25 if "activations" in a else 1)  # gates without bounds would blow the state up
    weights = [gain * small(ways, gates * width, features), gain * small(ways, gates * width, width)]
    lengths = np.random.randint(1, steps + 1, batch).astype(np.int32)
    optional = [small(ways, 2 * gates * width), lengths, small(ways, batch, width)]
    if op == "LSTM":
        optional, a = [*optional, small(ways, batch, width), small(ways, 3 * width)], a | pick([{}, {"input_forget": 1}])
    if op == "GRU":
        a |= some(linear_before_reset=1)
    x = small(steps, batch, features) if "activations" in a else smooth(steps, batch, features)
    return op, [x, *weights, *[pick([None, v]) for v in optional]], a, 3 if op == "LSTM" else 2


def transposed(_: int) -> Draw:
    taps, groups = [between(1, 3) for _ in range(between(1, 2))], between(1, 2)
    strides = [between(1, 3) for _ in taps]
    x = reals(between(1, 2), 2 * groups, *[between(3, 5) for _ in taps])
    a = {"strides": strides, "group": groups} | some(dilations=[between(1, 2) for _ in taps], output_padding=[between(0, s - 1) for s in strides])
    shape = [n * s - between(0, 2) for n, s in zip(x.shape[2:], strides, strict=True)]
    a |= pick([{"pads": [between(0, 2) for _ in taps * 2]}, {"auto_pad": pick(["SAME_UPPER", "SAME_LOWER", "VALID"])}, {"output_shape": shape}])
    return "ConvTranspose", [x, reals(2 * groups, 3, *taps), pick([None, reals(3 * groups)])], a, 1


def resized(opset: int) -> Draw:
    x, a = small(1, 2, between(2, 7), between(2, 7)), {"mode": pick(["nearest", "nearest", "linear", "cubic"])}
    scales = np.array([1, 1, *[pick([0.5, 0.6, 1, 1.5, 2, 2, 3, 7 / 3]) for _ in "hw"]], np.float32)
    if opset < 11:
        return "Resize" if opset == 10 else "Upsample", [x, scales], a, 1
    a |= some(
        coordinate_transformation_mode=pick(["half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric", "tf_half_pixel_for_nn"]),
        nearest_mode=pick(["floor", "ceil", "round_prefer_ceil"]),
    )
    if a["mode"] == "cubic":
        a |= some(exclude_outside=1, cubic_coeff_a=-0.5)
    nothing = np.zeros(0, np.float32)
    return "Resize", pick([[x, nothing, scales], [x, nothing, nothing, whole([1, 2, between(1, 14), between(1, 14)])]]), a, 1


def einsum(_: int) -> Draw:
    size, stack = dict(zip("abcD", sizes(4, 4), strict=True)), pick([[], sizes(1, 2)])
    terms = [random.choices("abcD", k=between(1, 3)) for _ in range(between(1, 3))]
    used, dots = sorted({label for term in terms for label in term}), "..." if stack else ""
    result = pick(["", "->" + dots + "".join(random.sample(used, between(0, len(used))))])
    operands: list[Array | None] = [small(*[pick([1, n]) for n in stack], *[size[label] for label in term]) for term in terms]
    return "Einsum", operands, {"equation": ",".join(dots + "".join(term) for term in terms) + result}, 1


def activation(_: int) -> Draw:
    op, a = pick(
        [(op, dict[str, Any]()) for op in ("Erf", "Gelu", "Mish", "HardSwish", "Softsign", "Softplus", "Selu")]
        + [("Gelu", {"approximate": "tanh"}), ("Selu", {"alpha": 2.0, "gamma": 0.5}), ("Celu", some(alpha=pick([0.3, 4.0])))]
        + [("Swish", some(alpha=1.7)), ("ThresholdedRelu", some(alpha=0.1)), ("Shrink", some(bias=0.3, lambd=1.0))]
        + [(op, {}) for op in ("Atan", "Sinh", "Cosh", "Asinh", "Tan")]
    )
    return op, [np.clip(smooth(64), -60, 60)], a, 1


def reduction(opset: int) -> Draw:
    shape, op = sizes(), "Reduce" + pick(["L1", "L2", "LogSum", "LogSumExp", "SumSquare"])
    a = some(keepdims=between(0, 1)) | (some(noop_with_empty_axes=1) if opset >= 18 else {})
    x = smooth(*shape)
    return listed(op, np.abs(x) if op == "ReduceLogSum" else x, opset >= 18, "axes", axes_of(len(shape)), a)


def normalisation(_: int) -> Draw:
    x = smooth(between(1, 2), 4, between(2, 5)) + np.float32(pick([0, 0, 3]))
    draws: list[Draw] = [
        ("InstanceNormalization", [x, small(4), small(4)], {"epsilon": 0.5}, 1),
        ("GroupNormalization", [x, small(4), small(4)], {"epsilon": 0.5, "num_groups": 2}, 1),
        ("LpNormalization", [x * np.float32(pick([0, 1, 1]))], some(p=1, axis=1), 1),
        ("RMSNormalization", [x, small(x.shape[-1])], some(epsilon=0.5), 1),
    ]
    return pick(draws)


def discrete(_: int) -> Draw:
    shape = sizes(2, 4)
    x, y, batches = reals(*shape), reals(*thinned(shape)), between(0, len(shape) - 2)
    named = shape[batches : batches + between(1, 2)]
    index = np.stack([np.random.randint(-n, n, [*shape[:batches], 2]) for n in named], -1)
    draws: list[Draw] = [
        ("Round", [x], {}, 1),
        ("Mod", [whole(4 * x), whole(4 * y + 1)], some(fmod=1), 1),
        ("Mod", [smooth(*shape), y + np.float32(0.3)], {"fmod": 1}, 1),
        ("CumSum", [pick([smooth(*shape), whole(2 * x)]), whole(axis_of(shape))], some(exclusive=1, reverse=1), 1),
        ("GatherND", [x, whole(index)], {"batch_dims": batches}, 1),
        ("OneHot", [whole(2 * x), whole(4), reals(2)], some(axis=axis_of([*shape, 4])), 1),
        ("Hardmax", [x], some(axis=axis_of(shape)), 1),
        ("Trilu", [x, pick([None, whole(between(-2, 2))])], some(upper=0), 1),
        ("TopK", [x, whole([between(1, shape[0])])], {"axis": 0} | some(largest=0), 2),
        ("NonZero", [np.asarray(x > 0)], {}, 1),
        ("Range", [small(), small() + 3, np.asarray(0.3, np.float32)], {}, 1),
        ("CastLike", [smooth(*shape), pick([whole(0), np.asarray(0, np.float64)])], {}, 1),
    ]
    return pick(draws)


def quantised(_: int) -> Draw:
    shape, kind = sizes(2, 3), pick([np.uint8, np.int8, np.uint8, np.int8, np.int16])
    axis = axis_of(shape)
    each = pick([(), (shape[axis],)])
    scale = np.asarray(np.random.choice([0.02, 0.2, 1], each), np.float32)
    zero = np.asarray(np.random.randint(0, 100, each), kind)
    draws: list[Draw] = [
        ("QuantizeLinear", [pick([reals(*shape), smooth(*shape)]), scale, zero], {"axis": axis} if each else {}, 1),
        ("DequantizeLinear", [np.random.randint(0, 127, shape).astype(kind), scale, zero], {"axis": axis} if each else {}, 1),
        ("DynamicQuantizeLinear", [smooth(*shape) * np.float32(pick([0, 1, 1, 1]))], {}, 3),
    ]
    return pick(draws)


main([recurrent, recurrent, recurrent, transposed, resized, resized, einsum, activation, activation, reduction, normalisation, discrete, discrete, quantised])
