"""Prints the ONNX standard's own test cases for the named operators, as JSON."""

import base64
import importlib
import json
import pkgutil
import sys
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case import node

MODULES = {"Range": "rangeop"}

# Here onnxruntime is the judge. The first case's values have only four digits.
# The second counts cells beyond the padding, which onnxruntime does not.
BY_RUNTIME = (
    "test_averagepool_2d_ceil_last_window_starts_on_pad",
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True",
)


def numbers(value: Any) -> Any:
    if isinstance(value, TensorProto):
        value = numpy_helper.to_array(value)
    if not isinstance(value, (np.ndarray, np.generic)):
        raise TypeError("not a tensor")
    return value


def array(value: Any) -> dict[str, Any]:
    value = numbers(value)
    data = np.asarray(value, dtype="<f8")
    return {
        "Shape": data.shape,
        "Raw": base64.b64encode(data.tobytes()).decode(),
        "Stored": base64.b64encode(numpy_helper.from_array(np.asarray(value)).SerializeToString()).decode(),
    }


def main() -> None:
    wanted = {MODULES.get(op, op).lower() for op in sys.argv[1:]}
    for module in pkgutil.iter_modules(node.__path__):
        if module.name.replace("_", "") in wanted:
            importlib.import_module(f"{node.__name__}.{module.name}")
    cases = []
    for case in node._NodeTestCases:
        if case.model is None or not case.data_sets or "expanded" in case.name:
            continue
        inputs, outputs = case.data_sets[0]
        if case.name in BY_RUNTIME:
            case.model.ir_version, case.model.opset_import[0].version = 9, 19
            session = onnxruntime.InferenceSession(case.model.SerializeToString())
            outputs = session.run(None, {"x": inputs[0]})
        try:
            cases.append(
                {
                    "Title": case.name,
                    "Model": base64.b64encode(case.model.SerializeToString()).decode(),
                    "Inputs": [array(v) for v in inputs],
                    "Outputs": [array(v) for v in outputs],
                    "Narrow": any("float16" in str(v.dtype) for v in map(numbers, [*inputs, *outputs])),
                }
            )
        except (TypeError, ValueError):
            continue  # strings, sequences and optional values
    json.dump(cases, sys.stdout)


main()
