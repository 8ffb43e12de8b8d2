"""Draws linear models, SVMs, trees and pipelines, exports them with skl2onnx, and runs them in onnxruntime.

It answers as exports.py does. An input that is a string is given by name.
"""

import json
import sys
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from exports import Array, Feature, session
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import (
    FloatTensorType,
    Int64TensorType,
    StringTensorType,
)
from sklearn import ensemble, linear_model, preprocessing, svm, tree
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

KINDS = ["logistic", "margin", "rbf", "poly", "linear kernel", "platt", "svr", "ridge", "sigmoid", "tree", "forest", "boosted", "boosted regressor"]
NAMES = ["read", "write", "flush", "None"]


class Draw:
    """One pipeline, with what the test must know of it."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        kind = KINDS[seed % len(KINDS)]
        self.head = "regressor" if kind in ("svr", "ridge", "boosted regressor") else kind
        self.features: list[Feature] = []
        self.inputs: list[tuple[str, Any]] = []
        self.strings: list[int] = []
        columns = [self.numbers()]
        if seed % 2:
            columns += [self.category() for _ in range(self.rng.integers(1, 3))]
        rows = np.hstack([data for data, _, _ in columns])
        steps, first = [], 0
        for k, (data, step, _) in enumerate(columns):
            steps.append((f"step{k}", step, list(range(first, first + data.shape[1]))))
            first += data.shape[1]
        pipeline = make_pipeline(ColumnTransformer(steps, sparse_threshold=0), self.estimator(kind))
        pipeline.fit(rows, self.targets(sum(effect for _, _, effect in columns)))
        self.classes = [str(label) for label in getattr(pipeline[-1], "classes_", [])]
        self.model = convert_sklearn(pipeline, initial_types=self.inputs).SerializeToString()

    def one_of(self, *choices: Any) -> Any:
        return choices[self.rng.integers(len(choices))]

    def numbers(self) -> tuple[Array, Any, Array]:
        """Returns some columns, their step, and their effect on the target."""
        width, scale = int(self.rng.integers(2, 4)), self.one_of(1.0, 1.0, 1e-3, 1e5)
        shift = self.one_of(0.0, 2.0, 30.0)
        self.features += [Feature((shift - 1) * scale, (shift + 1) * scale, declared=self.one_of(True, True, False)) for _ in range(width)]
        self.inputs.append(("numbers", FloatTensorType([None, width])))
        unit = self.rng.uniform(-1, 1, (60, width))
        step = self.one_of(
            preprocessing.StandardScaler(),
            make_pipeline(SimpleImputer(), preprocessing.MinMaxScaler()),
            make_pipeline(preprocessing.RobustScaler(), preprocessing.Normalizer(self.one_of("l1", "l2"))),
            preprocessing.Binarizer(threshold=shift * scale),
            "passthrough" if scale == 1 and shift < 3 else preprocessing.StandardScaler(),
        )
        return ((unit + shift) * scale).astype(object), step, unit @ self.rng.normal(size=width) + unit[:, 0] ** 2

    def category(self) -> tuple[Array, Any, Array]:
        count = int(self.rng.integers(2, 5))
        codes, name = np.arange(60) % count, f"category{len(self.inputs)}"
        self.rng.shuffle(codes)
        step = self.one_of(
            preprocessing.OneHotEncoder(),
            preprocessing.OneHotEncoder(drop="first", handle_unknown="ignore"),
            preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
        )
        if self.one_of(True, False):
            values: list[Any] = [0, 1, 3, 4][:count]
            self.features.append(Feature(0, values[-1], whole=True, integer=True, values=values))
            self.inputs.append((name, Int64TensorType([None, 1])))
        else:
            values = NAMES[:count]
            self.strings.append(len(self.features))
            self.features.append(Feature(0, 0))
            self.inputs.append((name, StringTensorType([None, 1])))
            step = self.one_of(step, step, make_pipeline(SimpleImputer(missing_values="", strategy="most_frequent"), step))
        return np.array(values, object)[codes, None], step, self.rng.normal(size=count)[codes]

    def estimator(self, kind: str) -> Any:
        trees = {
            "tree": tree.DecisionTreeClassifier(random_state=0),
            "forest": ensemble.RandomForestClassifier(8, random_state=0),
            "boosted": ensemble.GradientBoostingClassifier(n_estimators=10, random_state=0),
            "boosted regressor": ensemble.GradientBoostingRegressor(n_estimators=10, random_state=0),
        }
        if kind in trees:
            return trees[kind]
        kernel = {"poly": "poly", "linear kernel": "linear", "sigmoid": "sigmoid"}.get(kind, "rbf")
        shape = {"degree": self.one_of(2, 3, 4), "coef0": self.one_of(0.0, 1.0), "C": self.one_of(1.0, 10.0)}
        if kind == "svr":
            return svm.SVR(kernel=self.one_of("linear", "poly", "rbf"), **shape)
        plain = {"logistic": linear_model.LogisticRegression(), "margin": linear_model.RidgeClassifier(), "ridge": linear_model.Ridge()}
        return plain.get(kind) or svm.SVC(kernel=kernel, probability=kind == "platt", random_state=0, **shape)

    def targets(self, effect: Any) -> Any:
        if self.head == "regressor":
            return effect
        labels = self.one_of([0, 1], [3, 7], ["fast", "slow"], [1, 2, 3], ["fair", "fast", "slow"], [0, 1, 2, 3])
        return np.array(labels)[np.argsort(np.argsort(effect)) * len(labels) // len(effect)]

    def description(self) -> dict[str, Any]:
        features: list[dict[str, Any]] = []
        for i, f in enumerate(self.features):
            limits = {"min": f.lo, "max": f.hi} if f.declared else {"observed": [f.lo, f.hi]}
            features.append({"name": f"x{i}"} | ({} if i in self.strings else {"values": f.values} if f.values else limits))
        return {"uintlab": 2, "features": features} | ({"tolerance": 0.5} if self.head == "regressor" else {})

    def run(self, runtime: Any, rows: Array) -> list[dict[str, Any]]:
        """Returns each row's numeric outputs, and the position of its class."""
        feed, first = {}, 0
        for tensor in runtime.get_inputs():
            kind = {"tensor(float)": np.float32, "tensor(int64)": np.int64}.get(tensor.type, object)
            feed[tensor.name] = rows[:, first : first + tensor.shape[1]].astype(kind)
            first += tensor.shape[1]
        numbers, classes = [], [0] * len(rows)
        for tensor, value in zip(runtime.get_outputs(), runtime.run(None, feed), strict=True):
            if "label" in tensor.name:
                classes = [self.classes.index(str(label)) for label in value]
            if "map" in tensor.type:
                value = np.array([list(row.values()) for row in value])
            if "tensor(string)" not in tensor.type:
                numbers.append(value.reshape(len(rows), -1).astype(np.float64))
        return [{"y": y, "class": c} for y, c in zip(np.hstack(numbers).tolist(), classes, strict=True)]


def main() -> None:
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        request = json.loads(line)
        answer: Any
        if "seed" in request:
            draw = Draw(request["seed"])
            Path(request["path"] + ".onnx").write_bytes(draw.model)
            Path(request["path"] + ".json").write_text(json.dumps(draw.description()))
            runtimes = [session(draw.model, optimised) for optimised in (True, False)]
            answer = {"head": draw.head, "classes": draw.classes, "features": [asdict(f) for f in draw.features]}
        else:
            answer = [draw.run(runtime, np.array(request["inputs"], object)) for runtime in runtimes]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
