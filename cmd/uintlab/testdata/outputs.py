"""Runs each model of a JSON request in onnxruntime on its rows, and prints their numeric outputs and labels."""

import json
import sys
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-untyped]


def run(session: Any, row: list[float]) -> dict[str, Any]:
    feed, first = {}, 0
    for tensor in session.get_inputs():
        feed[tensor.name] = np.array([row[first : first + tensor.shape[1]]], np.int64 if "int64" in tensor.type else np.float32)
        first += tensor.shape[1]
    numbers, label = [], ""
    for tensor, value in zip(session.get_outputs(), session.run(None, feed), strict=True):
        if "label" in tensor.name:
            label = str(value[0])
        if "map" in tensor.type:
            numbers += list(value[0].values())
        elif "string" not in tensor.type:
            numbers += value.ravel().tolist()
    return {"Y": numbers, "Label": label}


def main() -> None:
    request = json.load(sys.stdin)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    answer = {}
    for path, rows in request.items():
        session = onnxruntime.InferenceSession(path, options)
        answer[path] = [run(session, row) for row in rows]
    json.dump(answer, sys.stdout)


main()
