"""Prints cases of the linear models, SVMs and encoders as JSON: the standard's own, and random ones that onnxruntime runs."""

import base64
import importlib
import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]
from onnx import TensorProto, helper
from onnx.backend.test.case import node

rng = np.random.default_rng(1)
WORDS = list("abcdefg")
TYPES = {"f": TensorProto.FLOAT, "i": TensorProto.INT64, "O": TensorProto.STRING}
Drawn = tuple[str, Any, dict[str, Any]]  # an operator, its input and its attributes


def one_of(*choices: Any) -> Any:
    return choices[rng.integers(len(choices))]


def floats(count: int, coarse: bool) -> list[float]:
    """Coarse numbers are halves, which tie often and round nowhere."""
    return [float(v) for v in (rng.integers(-2, 3, count) / 2 if coarse else rng.normal(size=count))]


def row(width: int, coarse: bool) -> Any:
    return np.array([floats(width, coarse)], np.float32)


def labels(count: int) -> dict[str, Any]:
    return dict(one_of({"classlabels_strings": WORDS[:count]}, {"classlabels_ints": [7, 3, 5, 1, 0, 9, 2][:count]}))


def transform(scores: int) -> str:
    return str(one_of("NONE", "LOGISTIC", *(["SOFTMAX", "SOFTMAX_ZERO"] if scores > 1 else [])))


def linear(coarse: bool) -> Drawn:
    count = one_of(1, 2, 3)
    attributes = {"coefficients": floats(2 * count, coarse), "intercepts": floats(count, coarse), "post_transform": transform(count)}
    if count > 1 and not coarse and one_of(True, False):
        attributes |= {"post_transform": "PROBIT", "coefficients": [0.01] * 2 * count, "intercepts": [0.2, 0.7, 0.9][:count]}
    if one_of(True, False):
        return "LinearRegressor", row(2, coarse), attributes | {"targets": count} | ({"post_transform": "NONE"} if count == 1 else {})
    return "LinearClassifier", row(2, coarse), attributes | labels(max(count, 2))


def machine(coarse: bool) -> Drawn:
    classes, width = one_of(1, 2, 2, 3, 4, 7), one_of(1, 3, 20)
    sizes = [int(size) for size in rng.integers(1, 3 if coarse else 30, classes)]
    kernel = "LINEAR" if coarse else one_of("LINEAR", "POLY", "RBF", "RBF", "SIGMOID")
    # Far from the origin, or with one vector far from the rest, the shared squares of an RBF kernel cancel most.
    shift, outlier = one_of((0, 0), (1e4, 0), (0, 1e3), (0, 1e7)) if kernel == "RBF" else (0, 0)
    vectors = np.array(floats(sum(sizes) * width, coarse)) + shift
    vectors[0] += outlier
    pairs = max(classes * (classes - 1) // 2, 1)
    attributes = {
        "kernel_type": kernel,
        "kernel_params": [one_of(1.0, 0.3) / width, one_of(0.0, 1.0), one_of(2.0, 3.0, 4.0)],
        "support_vectors": vectors.tolist(),
        "coefficients": floats(sum(sizes) * max(classes - 1, 1), coarse),
        "rho": floats(pairs, coarse),
    }
    x = row(width, coarse) + np.float32(shift)
    if classes == 1:
        return "SVMRegressor", x, attributes | {"n_supports": sizes[0], "one_class": one_of(0, 1)}
    if one_of(True, False, False):
        platt = {"prob_a": [one_of(1, 10) * a for a in floats(pairs, False)], "prob_b": floats(pairs, False)}
        return "SVMClassifier", x, attributes | labels(classes) | {"vectors_per_class": sizes} | platt
    return "SVMClassifier", x, attributes | labels(classes) | {"vectors_per_class": sizes, "post_transform": transform(pairs)}


def without_vectors(coarse: bool) -> Drawn:
    common = {"rho": floats(1, coarse), "kernel_params": [0.0] * 3}
    if one_of(True, False):
        return "SVMRegressor", row(2, coarse), common | {"coefficients": floats(2, coarse)}
    return "SVMClassifier", row(2, coarse), common | {"coefficients": floats(6, coarse)} | labels(3)


def step(coarse: bool) -> Drawn:
    x, whole = row(3, coarse), rng.integers(-1, 4, (1, 3))
    return tuple(  # type: ignore[return-value]
        one_of(
            ("Normalizer", x * np.float32(one_of(1, 0, 1e-9, 1e9)), {"norm": one_of("MAX", "L1", "L2")}),
            ("Normalizer", x * np.array([1e-30, 1, 1], np.float32), {"norm": "L2"}),
            ("Binarizer", x, {"threshold": 0.5}),
            ("Imputer", x, {"imputed_value_floats": floats(one_of(1, 3), False), "replaced_value_float": one_of(0.5, np.nan)}),
            ("Imputer", whole, {"imputed_value_int64s": [7, 8, 9], "replaced_value_int64": 2}),
        )
    )


def encoder(coarse: bool) -> Drawn:
    x, whole, words = row(3, coarse) * 2, rng.integers(-1, 4, (1, 3)), rng.choice(WORDS, (1, 2)).astype(object)
    values = one_of({"values_int64s": [5, -2, 0]}, {"values_floats": [0.1, 2.0, -3.0], "default_float": 9.0})
    return tuple(  # type: ignore[return-value]
        one_of(
            ("OneHotEncoder", one_of(x, whole), {"cats_int64s": [3, 0, 1]}),
            ("OneHotEncoder", one_of(whole, whole.astype(np.float32)), {"cats_int64s": [3, 0, 1, -1, 2], "zeros": 0}),
            ("OneHotEncoder", words, one_of({"cats_strings": ["c", "a"]}, {"cats_strings": WORDS[::-1], "zeros": 0})),
            ("LabelEncoder", words, {"keys_strings": ["c", "a", "b"]} | values),
            ("LabelEncoder", whole, {"keys_int64s": [3, 0, 1]} | values),
            ("LabelEncoder", x, {"keys_floats": [1.0, np.nan, -2.0]} | values),
        )
    )


def case(title: str, model: onnx.ModelProto, inputs: Any, outputs: Any) -> dict[str, Any]:
    def flat(arrays: Any) -> list[Any]:
        return [v for array in arrays for v in np.asarray(array).ravel().tolist()]

    return {"Title": title, "Model": base64.b64encode(model.SerializeToString()).decode(), "Inputs": flat(inputs), "Outputs": flat(outputs)}


def drawn(draw: Callable[[bool], Drawn]) -> dict[str, Any]:
    op, x, attributes = draw(one_of(True, False))
    results = ["y", "z"] if "Classifier" in op else ["y"]
    graph = helper.make_graph(
        [helper.make_node(op, ["x"], results, domain="ai.onnx.ml", **attributes)],
        op,
        [helper.make_tensor_value_info("x", TYPES[x.dtype.kind], x.shape)],
        [helper.make_empty_tensor_value_info(name) for name in results],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("ai.onnx.ml", 3), helper.make_opsetid("", 18)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    outputs = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, {"x": x})
    return case(f"{op} {attributes!s:.400}", model, [x], outputs)


def main() -> None:
    for module in ("array_feature_extractor", "binarizer", "label_encoder"):
        importlib.import_module(f"{node.__name__}.ai_onnx_ml.{module}")
    cases = [case(c.name, c.model, *c.data_sets[0]) for c in node._NodeTestCases if c.model and c.data_sets]
    draws = [linear, machine, machine, machine, without_vectors, step, encoder]
    cases += [drawn(draws[k % len(draws)]) for k in range(int(sys.argv[1]))]
    json.dump([c for c in cases if "nan" not in map(str, c["Outputs"])], sys.stdout)  # SOFTMAX_ZERO of only zeros


main()
