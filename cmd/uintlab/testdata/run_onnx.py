"""Run ONNX files in onnxruntime: reads {path: input} as JSON, and prints {path: output}."""

import json
import sys

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]


def run(path: str, x: list[float]) -> list[float]:
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    (y,) = session.run(["output"], {"input": np.array([x], dtype=np.float32)})
    return [float(v) for v in np.asarray(y)[0]]


json.dump({path: run(path, x) for path, x in json.load(sys.stdin).items()}, sys.stdout)
