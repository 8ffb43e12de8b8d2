"""Runs the snippets of docs/exporting.md as they are printed: python manual.py UINTLAB HEADING...

The framework, onnxruntime and `uintlab eval` must agree on each export, and it must get a proved radius.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

PAGE = Path(__file__).resolve().parents[2] / "docs/exporting.md"
X = np.random.default_rng(0).uniform(-1, 1, (300, 4)).astype(np.float32)
Y = (X[:, 0] + X[:, 1] * X[:, 2] > 0).astype(np.int64) + (X[:, 3] > 0.5)


@dataclass
class Case:
    """A trained model, and the snippets under its heading that export it."""

    name: str
    model: Any
    predicted: Any
    snippets: tuple[int, ...] = (0,)
    x: Any = field(default_factory=lambda: X)
    regresses: bool = False


def pytorch() -> Iterator[Case]:
    import torch
    from torch import nn

    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Dropout(), nn.Linear(16, 8), nn.GELU(), nn.Linear(8, 3))
    for snippet in 0, 1:
        yield Case("a perceptron", model, model.eval()(torch.from_numpy(X)).detach().numpy(), (snippet,))


def keras() -> Iterator[Case]:
    import keras
    from keras import layers

    on_torch = keras.backend.backend() == "torch"
    keras.utils.set_random_seed(0)
    for name, hidden in {
        "a perceptron": [layers.Normalization(mean=1, variance=2), layers.Dense(16, "gelu" if on_torch else "relu"), layers.BatchNormalization()],
        "a convolution": [layers.Reshape((4, 1)), layers.Conv1D(4, 2, activation="elu"), layers.MaxPooling1D(), layers.Flatten()],
        "an LSTM": [layers.Reshape((2, 2)), layers.LSTM(3)],
        "a GRU": [layers.Reshape((2, 2)), layers.GRU(3)],
    }.items():
        model = keras.Sequential([keras.Input((4,)), *hidden, layers.Dense(3, "softmax")])
        model.compile("adam", "sparse_categorical_crossentropy")
        model.fit(X, Y, epochs=5, verbose=0)
        yield Case(name, model, model.predict(X, verbose=0), (0,) if on_torch else (0, 1))


def checkpoint() -> Iterator[Case]:
    import tensorflow.compat.v1 as tf

    for file in Path(os.environ["UINTLAB_MIRROR"], "hongzimao/pensieve/test/models").iterdir():
        Path(file.name).symlink_to(file)
    states = np.random.default_rng(0).uniform(0, 1, (300, 6, 8)).astype(np.float32)
    with tf.Graph().as_default(), tf.Session() as session:
        tf.train.import_meta_graph("pretrain_linear_reward.ckpt.meta").restore(session, "pretrain_linear_reward.ckpt")
        predicted = session.run("actor/FullyConnected_4/Softmax:0", {"actor/InputData/X:0": states})
    yield Case("Pensieve by tf2onnx", None, predicted, (0,), states)
    Path("model.json").write_text(snippets("A TensorFlow checkpoint")[2][1])
    yield Case("Pensieve frozen", None, predicted, (1,), states)


def sklearn() -> Iterator[Case]:
    import pandas
    from sklearn import (
        compose,
        ensemble,
        linear_model,
        neural_network,
        pipeline,
        preprocessing,
        svm,
        tree,
    )

    for last in (
        tree.DecisionTreeClassifier(max_depth=4, random_state=0),
        ensemble.RandomForestClassifier(10, max_depth=4, random_state=0),
        ensemble.GradientBoostingClassifier(n_estimators=10, random_state=0),
        linear_model.LogisticRegression(),
        neural_network.MLPClassifier((8,), solver="lbfgs", alpha=1, max_iter=2000, random_state=0),
        svm.SVC(),
    ):
        model = pipeline.make_pipeline(preprocessing.StandardScaler(), last).fit(X, Y)
        yield Case(type(last).__name__, model, getattr(model, "predict_proba", model.predict)(X))
    table = pandas.DataFrame({"queue": np.round(X[:, 0] * 20).astype(int), "load": X[:, 1].astype(float), "op": np.where(X[:, 3] > 0.5, "write", "read")})
    columns = compose.make_column_transformer((preprocessing.StandardScaler(), ["queue", "load"]), (preprocessing.OneHotEncoder(), ["op"]))
    model = pipeline.make_pipeline(columns, linear_model.LogisticRegression()).fit(table, Y)
    yield Case("a table", model, model.predict_proba(table), (1,), table)


def boosted(classifier: Any, regressor: Any) -> Iterator[Case]:
    import pandas

    named = pandas.DataFrame(X, columns=["queue", "load", "size", "age"])
    for name, y in ("two classes", Y > 0), ("three classes", Y):
        model = classifier().fit(named, y.astype(int))
        yield Case(name, model, model.predict_proba(named))
    model = regressor().fit(named, X[:, 0] + Y)
    yield Case("a regressor", model, model.predict(named), regresses=True)


def xgboost() -> Iterator[Case]:
    from xgboost import XGBClassifier, XGBRegressor

    yield from boosted(lambda: XGBClassifier(n_estimators=20, n_jobs=1), lambda: XGBRegressor(n_estimators=20, n_jobs=1))
    model = XGBRegressor(n_estimators=20, n_jobs=1, early_stopping_rounds=3).fit(X, X[:, 0], eval_set=[(X, X[:, 0] / 2)], verbose=False)
    yield Case("stopped early", model, model.predict(X), regresses=True)


def lightgbm() -> Iterator[Case]:
    from lightgbm import LGBMClassifier, LGBMRegressor

    settings = {"n_estimators": 20, "n_jobs": 1, "verbose": -1}
    yield from boosted(lambda: LGBMClassifier(**settings), lambda: LGBMRegressor(**settings))


def boosted_pipeline() -> Iterator[Case]:
    from sklearn import pipeline, preprocessing
    from xgboost import XGBClassifier

    model = pipeline.make_pipeline(preprocessing.StandardScaler(), XGBClassifier(n_estimators=20, n_jobs=1)).fit(X, Y)
    yield Case("behind a scaler", model, model.predict_proba(X))


def baselines() -> Iterator[Case]:
    import gymnasium
    from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3

    choice, rate = gymnasium.spaces.Discrete(3), gymnasium.spaces.Box(0, 4, (1,))
    for algorithm, actions in (PPO, choice), (PPO, rate), (A2C, choice), (DQN, choice), (SAC, rate), (TD3, rate), (DDPG, rate):
        env = gymnasium.Env()
        env.observation_space, env.action_space = gymnasium.spaces.Box(-1, 1, (4,)), actions
        model = algorithm("MlpPolicy", env, policy_kwargs={"net_arch": [16, 16]}, seed=0)
        yield Case(f"{algorithm.__name__} on {actions}", model, model.predict(X, deterministic=True)[0], regresses=actions is rate)


CASES: dict[str, Callable[[], Iterator[Case]]] = {
    "PyTorch": pytorch,
    "Keras": keras,
    "Keras on PyTorch": keras,
    "A TensorFlow checkpoint": checkpoint,
    "scikit-learn": sklearn,
    "XGBoost": xgboost,
    "LightGBM": lightgbm,
    "A pipeline around a boosted ensemble": boosted_pipeline,
    "Stable-Baselines3": baselines,
}


def snippets(heading: str) -> list[tuple[str, str]]:
    section = PAGE.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL)


def runtime(x: Any) -> Any:
    """Returns a row of onnxruntime's outputs, end to end, for each input."""
    session = onnxruntime.InferenceSession("model.onnx")
    rows = []
    for i in range(len(x)):
        if isinstance(x, np.ndarray):
            feed = {session.get_inputs()[0].name: x[i : i + 1]}
        else:
            feed = {name: np.array([[x[name][i]]], object if isinstance(x[name][i], str) else np.float32) for name in x}
        outputs = [list(y[0].values()) if isinstance(y, list) else np.ravel(y) for y in session.run(None, feed)]
        rows.append(np.concatenate(outputs))
    return np.array(rows)


def check(uintlab: str, heading: str, case: Case) -> str:
    for language, source in (snippets(heading)[i] for i in case.snippets):
        if language == "sh":
            subprocess.run(source, shell=True, check=True, capture_output=True, env={**os.environ, "PATH": os.path.dirname(sys.executable)})
        else:
            exec(source, {"model": case.model, "X": case.x, "table": case.x})  # noqa: S102
    if isinstance(case.x, np.ndarray):
        np.savetxt("inputs.csv", case.x.reshape(len(case.x), -1), "%.9g", ",")
    else:
        case.x.to_csv("inputs.csv", index=False)

    def run(*arguments: str) -> str:
        done = subprocess.run([uintlab, *arguments, "--data", "inputs.csv"], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    file = "model.pb" if "model.pb" in source else "model.onnx"
    predicted = np.reshape(case.predicted, (len(case.x), -1))
    reference = runtime(case.x) if file == "model.onnx" else predicted
    # Labels come before the probabilities.
    columns = slice(-predicted.shape[1], None) if predicted.dtype.kind == "f" else slice(1)
    np.testing.assert_allclose(reference[:, columns], predicted, atol=1e-5, err_msg="onnxruntime against the framework")
    ours = np.array([row[:-1] for row in csv.reader(run("eval", file).splitlines()[1:])], float)
    np.testing.assert_allclose(ours, reference, atol=1e-5, err_msg="uintlab against onnxruntime")
    tolerance = ["--tolerance", str(np.ptp(predicted) / 10)] if case.regresses else []
    radius = json.loads(run("explain", "radius", "--model", file, "--json", "--threads", "1", "--timeout", "20", *tolerance))
    assert radius["lower"] > 0 and radius["upper"], radius
    return f"agrees to {np.abs(ours - reference).max():.0e}; radius {radius['lower']:.6g} to {radius['upper']:.6g} in {radius['seconds']:.2f} s"


def main(uintlab: str, *headings: str) -> int:
    uintlab, failures = os.path.abspath(uintlab), 0
    for heading in headings:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            for case in CASES[heading]():
                try:
                    outcome = check(uintlab, heading, case)
                except AssertionError as failure:
                    outcome, failures = f"FAILS: {failure}", failures + 1
                print(f"== {heading}, {case.name}: {outcome}", flush=True)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
