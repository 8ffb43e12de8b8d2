"""Checks and runs models with onnxruntime: JSON [{Model, X}] in, [Y] out."""

import base64
import json
import sys

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]


def run(model: bytes, x: list[float]) -> list[float]:
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    outputs = session.run(["output"], {"input": np.array([x], dtype=np.float32)})
    return [float(y) for y in np.ravel(np.asarray(outputs[0]))]


jobs = json.load(sys.stdin)
json.dump([run(base64.b64decode(job["Model"]), job["X"]) for job in jobs], sys.stdout)
