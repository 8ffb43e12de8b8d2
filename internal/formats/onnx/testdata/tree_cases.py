"""Prints cases of the three ensembles of trees as JSON: the standard's own, and random ones that onnxruntime runs."""

import base64
import importlib
import json
import sys
from typing import Any

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]
from onnx import helper, numpy_helper
from onnx.backend.test.case import node

rng = np.random.default_rng(1)
FEATURES = 3
MODES = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ", "BRANCH_MEMBER"]
TRANSFORMS = ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"]
VALUES = [-1.0, 0.0, 0.1, 1.0, 1.5, 2.0, 3.0]  # of inputs and thresholds alike, so that they often meet
Attributes = dict[str, Any]


def one_of(*choices: Any) -> Any:
    return choices[rng.integers(len(choices))]


def threshold() -> float:
    return float(one_of(*VALUES * 4, np.inf, -np.inf))


def add(table: Attributes, **row: Any) -> None:
    for name, value in row.items():
        table.setdefault(name, []).append(value)


def listed(prefix: str, targets: list[int], sparse: bool, positive: bool) -> Attributes:
    """The tables of the older operators. A chain of tests for equality shares one subtree, as LightGBM's do."""
    table: Attributes = {}
    for tree in range(one_of(1, 2, 5)):
        rows: list[list[Any]] = []

        def grow(depth: int, tree: int = tree, rows: list[list[Any]] = rows) -> int:
            own = len(rows)
            if depth == 0 or rng.random() < 0.15:
                rows.append(["LEAF", 0, 0.0, 0, 0])
                for target in [one_of(*targets)] if sparse else targets:
                    weight = rng.uniform(0.01, 0.6) if positive else rng.normal()
                    add(table, **{f"{prefix}_treeids": tree, f"{prefix}_nodeids": own, f"{prefix}_ids": target, f"{prefix}_weights": weight})
                return own
            mode, feature = one_of(*MODES[:6]), int(rng.integers(FEATURES))
            chain = [[mode, feature, threshold(), 0, own + 1]]
            if mode == "BRANCH_EQ" and one_of(True, False):
                chain = [[mode, feature, float(v), 0, own + k + 1] for k, v in enumerate(rng.choice(4, 3, replace=False))]
            rows.extend(chain)
            yes, chain[-1][4] = grow(depth - 1), grow(depth - 1)
            for row in chain:
                row[3] = yes
            return own

        grow(3)
        for k, (mode, feature, value, yes, no) in enumerate(rows):
            add(table, nodes_treeids=tree, nodes_nodeids=k, nodes_modes=mode, nodes_featureids=feature, nodes_values=value)
            add(table, nodes_truenodeids=yes, nodes_falsenodeids=no, nodes_missing_value_tracks_true=int(rng.integers(2)))
    return table


def widened(table: Attributes, kind: Any) -> Attributes:
    """Stores the numbers as float64 tensors, for some float64 inputs."""
    if kind == np.float64 and one_of(True, False):
        for name in {"nodes_values", "target_weights", "class_weights", "base_values"} & table.keys():
            table[name + "_as_tensor"] = numpy_helper.from_array(np.array(table.pop(name)))
    return table


def regressor(kind: Any) -> tuple[str, Attributes]:
    count, based = one_of(1, 1, 3), one_of(True, False)
    table = listed("target", list(range(count)), not based, False)
    table |= {"n_targets": count, "aggregate_function": one_of("SUM", "AVERAGE", "MIN", "MAX"), "post_transform": one_of(*TRANSFORMS[:3])}
    return "TreeEnsembleRegressor", widened(table | ({"base_values": rng.normal(size=count).tolist()} if based else {}), kind)


def classifier(kind: Any) -> tuple[str, Attributes]:
    count, positive = one_of(2, 2, 3), one_of(True, False)
    targets = one_of([0], [0], [1], [0, 1]) if count == 2 else [0, 1, 2]
    based = targets in ([0], [0, 1, 2]) and one_of(True, False)
    table = listed("class", targets, count > 2 and (based or positive) and one_of(True, False), positive)
    labels = one_of({"classlabels_int64s": [7, 3, 5][:count]}, {"classlabels_strings": ["b", "a", "c"][:count]})
    table |= {"post_transform": one_of(*TRANSFORMS)} | ({"classlabels_int64s": [0, 1]} if targets == [0, 1] else labels)
    return "TreeEnsembleClassifier", widened(table | ({"base_values": rng.normal(size=len(targets)).tolist()} if based else {}), kind)


def linked(kind: Any) -> tuple[str, Attributes]:
    count, members = one_of(1, 2), []
    table: Attributes = {}

    def grow(depth: int) -> tuple[int, int]:
        if depth == 0 or depth < 3 and rng.random() < 0.2:
            add(table, leaf_targetids=int(rng.integers(count)), leaf_weights=rng.normal())
            return len(table["leaf_weights"]) - 1, 1
        own, mode = len(table.get("nodes_modes", [])), int(rng.integers(len(MODES)))
        add(table, nodes_modes=mode, nodes_featureids=int(rng.integers(FEATURES)), nodes_splits=threshold())
        add(table, nodes_truenodeids=0, nodes_trueleafs=0, nodes_falsenodeids=0, nodes_falseleafs=0)
        if MODES[mode] == "BRANCH_MEMBER":
            members.extend([*rng.choice([0.0, 1.0, 2.0, 3.0], 2, replace=False), np.nan])
        for side in ("true", "false"):
            table[f"nodes_{side}nodeids"][own], table[f"nodes_{side}leafs"][own] = grow(depth - 1)
        return own, 0

    table["tree_roots"] = [grow(3)[0] for _ in range(one_of(1, 4))]
    table |= {"membership_values": members} if members else {}
    for name in {"nodes_modes", "nodes_splits", "leaf_weights", "membership_values"} & table.keys():
        table[name] = numpy_helper.from_array(np.array(table[name], np.uint8 if name == "nodes_modes" else kind))
    return "TreeEnsemble", table | {"n_targets": count, "aggregate_function": int(rng.integers(4)), "post_transform": one_of(0, 0, 3)}


def case(title: str, model: onnx.ModelProto, x: Any, outputs: Any) -> dict[str, Any]:
    flat = [v for array in outputs for v in np.asarray(array).ravel().tolist()]
    return {"Title": title, "Model": base64.b64encode(model.SerializeToString()).decode(), "Inputs": x.ravel().tolist(), "Outputs": flat}


def drawn(number: int) -> list[dict[str, Any]]:
    draw = [regressor, classifier, classifier, linked][number % 4]
    kind = one_of(np.float32, np.float32, np.float64, *([np.int64] if draw is classifier else []))
    op, attributes = draw(kind)
    results = ["y", "z"] if draw is classifier else ["y"]
    graph = helper.make_graph(
        [helper.make_node(op, ["x"], results, domain="ai.onnx.ml", **attributes)],
        op,
        [helper.make_tensor_value_info("x", helper.np_dtype_to_tensor_dtype(np.dtype(kind)), [1, FEATURES])],
        [helper.make_empty_tensor_value_info(name) for name in results],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("ai.onnx.ml", 5 if draw is linked else 3), helper.make_opsetid("", 18)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    # The nudges are lost in float32, and kept in float64.
    rows = rng.choice(VALUES, (4, 1, FEATURES)) * (1 + rng.choice([0, 0, 1e-9, -1e-9], (4, 1, FEATURES)) * (kind != np.int64))
    rows = np.trunc(rows) if kind == np.int64 else rows
    shown = {name: value for name, value in attributes.items() if name in ("post_transform", "aggregate_function", "n_targets", "base_values")}
    return [case(f"{number} {op} {kind.__name__} {shown}", model, x, session.run(None, {"x": x.astype(kind)})) for x in rows]


def standard() -> list[dict[str, Any]]:
    """An input is never NaN, so the rows that have one are left out."""
    importlib.import_module(f"{node.__name__}.ai_onnx_ml.tree_ensemble")
    cases = []
    for c in node._NodeTestCases:
        if c.model and c.data_sets:
            x, y = np.asarray(c.data_sets[0][0][0]), np.asarray(c.data_sets[0][1][0])
            kept = ~np.isnan(x).any(axis=1)
            c.model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = int(kept.sum())
            cases.append(case(c.name, c.model, x[kept], [y[kept]]))
    return cases


everything = standard() + [c for number in range(int(sys.argv[1])) for c in drawn(number)]
json.dump([c for c in everything if "nan" not in map(str, c["Outputs"])], sys.stdout)  # SOFTMAX_ZERO of only zeros
