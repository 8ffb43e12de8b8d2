"""Replay counterexamples in onnxruntime, with a reading of VNN-LIB of its own.

Standard input is a JSON list of {"ONNX", "VNNLIB", "Input"}, for specifications
that are plain conjunctions. A line is printed for each: "ok", or the assertions
that fail. No tolerance is given.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]


def run(model: str, x: list[float]) -> list[float]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    port = session.get_inputs()[0]
    shape = [size if isinstance(size, int) else 1 for size in port.shape]
    y = session.run(None, {port.name: np.array(x, np.float32).reshape(shape)})[0]
    return [float(v) for v in y.ravel()]


def failures(spec: str, x: list[float], y: list[float]) -> list[str]:
    def value(token: str) -> float:
        if token[0] in "XY":
            return (x if token[0] == "X" else y)[int(token[2:])]
        return float(token)

    atoms = re.findall(r"\(assert \(([<>])= (\S+) ([^\s)]+)\)\)", spec)
    if len(atoms) != spec.count("(assert") or len(atoms) <= 2 * len(x):
        return ["the specification is not a box with conditions on the outputs"]
    return [
        f"{a} {sign}= {b}"
        for sign, a, b in atoms
        if not (value(a) <= value(b) if sign == "<" else value(a) >= value(b))
    ]


def main() -> None:
    for case in json.load(sys.stdin):
        x = case["Input"]
        failed = failures(Path(case["VNNLIB"]).read_text(), x, run(case["ONNX"], x))
        print("; ".join(failed) or "ok")


if __name__ == "__main__":
    main()
