"""Compares a repaired ONNX file with its original, and runs it: python initialisers.py < [{"Original", "Repaired", "Inputs"}]

It fails unless all but the initialisers' values is the same. For each pair it prints the names of those that changed, and the outputs.
"""

import json
import sys

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper


def split(path: str) -> tuple[onnx.ModelProto, dict[str, np.ndarray]]:
    model, values = onnx.load(path), {}
    for t in model.graph.initializer:
        values[t.name] = numpy_helper.to_array(t).copy()
        for field in "raw_data", "float_data", "double_data", "int32_data", "data_location", "external_data":
            t.ClearField(field)  # type: ignore[arg-type]
    return model, values


answers = []
for pair in json.load(sys.stdin):
    onnx.checker.check_model(pair["Repaired"], full_check=True)
    (old, before), (new, after) = split(pair["Original"]), split(pair["Repaired"])
    assert old == new, pair["Repaired"]
    session = onnxruntime.InferenceSession(pair["Repaired"])
    given = session.get_inputs()[0]
    shape = [size if isinstance(size, int) else 1 for size in given.shape]
    kind = onnx.helper.tensor_dtype_to_np_dtype(new.graph.input[0].type.tensor_type.elem_type)
    outputs = [session.run(None, {given.name: np.array(x, kind).reshape(shape)})[0].ravel().tolist() for x in pair["Inputs"]]
    answers.append({"Changed": [name for name in before if not np.array_equal(before[name], after[name])], "Outputs": outputs})
json.dump(answers, sys.stdout)
