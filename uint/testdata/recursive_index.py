"""Fit a small two-level index, and write it to a folder in several ONNX spellings.

Prints the keys, their positions, and what onnxruntime answers for each file.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.numpy_helper
import onnx.parser
import onnxruntime  # type: ignore[import-untyped]

KEYS, LEAVES = 300, 4
HEAD = """
<ir_version: 8, opset_import: ["" : 13]>
index (float[1,1] key) => (float[1,1] position) {
    hinge = Gemm(key, ones, knots)
    hidden = Relu(hinge)
    root = MatMul(hidden, root_weights)
    all = Gemm(key, slopes, intercepts)
"""
ROUNDED = """
    whole = Cast<to = 7>(root)
    first_leaf = Cast<to = 7>(first)
    last_leaf = Cast<to = 7>(last)
    leaf = Clip(whole, first_leaf, last_leaf)
"""
CHOICES = {
    "gather": ROUNDED
    + """
    slope = Gather(slope_list, leaf)
    intercept = Gather(intercepts, leaf)
    rise = Mul(slope, key)
    position = Add(rise, intercept)
    """,
    "scatter": ROUNDED
    + """
    mask = ScatterElements<axis = 1>(zeros, leaf, one)
    kept = Mul(mask, all)
    position = ReduceSum(kept)
    """,
    "clip_first": """
    clipped = Clip(root, first, last)
    leaf = Cast<to = 7>(clipped)
    position = GatherElements<axis = 1>(all, leaf)
    """,
    "floor_first": """
    whole = Floor(root)
    clipped = Clip(whole, first, last)
    leaf = Cast<to = 7>(clipped)
    position = GatherElements<axis = 1>(all, leaf)
    """,
    "argmax": """
    scores = Gemm(root, ranks, offsets)
    leaf = ArgMax<axis = 1>(scores)
    position = GatherElements<axis = 1>(all, leaf)
    """,
    "where": """
    a, b, c, d = Split<axis = 1>(all)
    under_one = Less(root, one)
    under_two = Less(root, two)
    under_three = Less(root, last)
    low = Where(under_one, a, b)
    high = Where(under_three, c, d)
    position = Where(under_two, low, high)
    """,
}


def main(folder: Path) -> None:
    draws = np.sort(np.random.default_rng(1).lognormal(0, 0.7, KEYS))
    keys = (draws / draws[-1]).astype(np.float32)
    positions = np.linspace(0, 1, KEYS)
    knots = np.array([0, 0.1, 0.25])
    hidden = np.maximum(keys[:, None] - knots, 0)
    root = np.linalg.lstsq(hidden, LEAVES * positions, rcond=None)[0]
    chosen = np.clip(np.floor(hidden @ root), 0, LEAVES - 1)
    ranks = np.arange(LEAVES)
    lines = np.array(
        [np.polyfit(keys[chosen == r], positions[chosen == r], 1) for r in ranks]
    )
    weights: dict[str, object] = {
        "ones": [[1, 1, 1]],
        "knots": -knots,
        "root_weights": root[:, None],
        "slopes": [lines[:, 0]],
        "slope_list": lines[:, 0],
        "intercepts": lines[:, 1],
        "ranks": [ranks],
        "offsets": -np.cumsum(ranks),
        "zeros": np.zeros((1, LEAVES)),
        "first": 0,
        "one": [[1]],
        "two": 2,
        "last": LEAVES - 1,
    }
    answers = {}
    for name, choice in CHOICES.items():
        model = onnx.parser.parse_model(HEAD + choice + "}")
        used = {source for node in model.graph.node for source in node.input}
        model.graph.initializer.extend(
            onnx.numpy_helper.from_array(np.array(value, np.float32), label)
            for label, value in weights.items()
            if label in used
        )
        path = folder / f"{name}.onnx"
        onnx.save(model, path)
        session = onnxruntime.InferenceSession(path)
        answers[name] = [
            session.run(None, {"key": key.reshape(1, 1)})[0].item() for key in keys
        ]
    report = {"Keys": keys.tolist(), "Positions": positions.tolist()}
    json.dump({**report, "Answers": answers}, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
