"""Saves tiny models in each framework's own formats: python save.py FRAMEWORK...

Every model has three inputs. The files go to saved/, beside this script, and what each framework
itself predicts at PROBE goes to predictions.json.
"""

import json
import os
import pickle
import sys
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

X = np.random.default_rng(0).uniform(-1, 1, (200, 3)).astype(np.float32)
Y = (X[:, 0] + X[:, 1] * X[:, 2] > 0).astype(np.int64)
PROBE = np.array([[0.5, -0.25, 0.75]], np.float32)


def record(prediction: Any, *names: str) -> None:
    file = Path("../predictions.json")
    known = json.loads(file.read_text()) if file.exists() else {}
    known.update({name: np.ravel(prediction).tolist() for name in names})
    file.write_text("{\n" + ",\n".join(f'  "{name}": {known[name]}' for name in sorted(known)) + "\n}\n")


def repack(name: str, without: str) -> None:
    """Compresses an archive, and drops the members that describe this machine."""
    with zipfile.ZipFile(name) as archive:
        members = {m: archive.read(m) for m in archive.namelist() if not m.endswith(without)}
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)


def pytorch() -> None:
    import safetensors.torch
    import torch

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.ReLU(), torch.nn.Linear(4, 2)).eval()
    example = (torch.from_numpy(X[:1].copy()),)
    torch.save(model, "module.pt")
    torch.save(model.state_dict(), "state.pth")
    torch.save(model.state_dict(), "old_state.pth", _use_new_zipfile_serialization=False)
    safetensors.torch.save_file(model.state_dict(), "state.safetensors")
    program = torch.export.export(model, example)
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)  # it names files of this machine
    torch.export.save(program, "program.pt2")
    record(model(torch.from_numpy(PROBE)).tolist(), "module.pt", "state.pth", "old_state.pth", "state.safetensors", "program.pt2")


def torchscript() -> None:
    """Needs a PyTorch that still writes TorchScript, such as 2.8."""
    import torch

    torch.manual_seed(0)
    model = torch.jit.script(torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.ReLU(), torch.nn.Linear(4, 2)))
    model.save("script.pt")
    repack("script.pt", without=".debug_pkl")
    record(model(torch.from_numpy(PROBE)).tolist(), "script.pt")


def sklearn() -> None:
    import joblib
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, Y)
    Path("pipeline.pkl").write_bytes(pickle.dumps(model))
    joblib.dump(model, "pipeline.joblib")
    joblib.dump(model, "packed.joblib", compress=3)
    joblib.dump(model, "packed.pkl.gz")
    record(model.predict_proba(PROBE), "pipeline.pkl", "pipeline.joblib", "packed.joblib", "packed.pkl.gz")


def xgboost() -> None:
    from xgboost import XGBClassifier, XGBRegressor

    names = ["queue", "load", "size"]
    model = XGBClassifier(n_estimators=2, max_depth=2, n_jobs=1).fit(X, Y)
    Path("xgboost.pkl").write_bytes(pickle.dumps(model))
    record(model.predict_proba(PROBE), "xgboost.pkl", "xgboost.json")
    model.get_booster().feature_names = names
    model.save_model("xgboost.json")
    # It stops early, and so predicts with fewer trees than it stores.
    stopped = XGBRegressor(n_estimators=9, max_depth=2, n_jobs=1, early_stopping_rounds=2)
    stopped.fit(X, X[:, 0] + 3, eval_set=[(X, X[:, 0] / 2 + 3)], verbose=False).save_model("xgboost.ubj")
    record(stopped.predict(PROBE), "xgboost.ubj")


def lightgbm() -> None:
    from lightgbm import LGBMClassifier

    model = LGBMClassifier(n_estimators=2, num_leaves=3, n_jobs=1, verbose=-1).fit(X, Y)
    Path("lightgbm.pkl").write_bytes(pickle.dumps(model))
    model.booster_.save_model("lightgbm.txt")
    record(model.predict_proba(PROBE), "lightgbm.pkl", "lightgbm.txt")


def catboost() -> None:
    from catboost import CatBoostRegressor

    model = CatBoostRegressor(iterations=2, depth=2, thread_count=1, verbose=False, allow_writing_files=False)
    model.fit(X, X[:, 0]).save_model("catboost.cbm")
    record(model.predict(PROBE), "catboost.cbm")


def baselines() -> None:
    import gymnasium
    from stable_baselines3 import A2C, DQN, PPO, SAC, TD3

    choice, rate = gymnasium.spaces.Discrete(3), gymnasium.spaces.Box(0, 0.002, (1,))
    for algorithm, actions in (PPO, choice), (A2C, rate), (DQN, choice), (SAC, rate), (TD3, rate):
        env = gymnasium.Env()
        env.observation_space, env.action_space = gymnasium.spaces.Box(-1, 1, (3,)), actions
        name = algorithm.__name__.lower() + ".zip"
        agent = algorithm("MlpPolicy", env, policy_kwargs={"net_arch": [4]}, seed=0)
        agent.save(name)
        record(agent.predict(PROBE, deterministic=True)[0], name)
        repack(name, without="system_info.txt")


def keras() -> None:
    import keras
    import tensorflow as tf

    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(4, "relu"), keras.layers.Dense(2)])
    model.save("dense.keras")
    model.save("dense.h5")
    model.save_weights("dense.weights.h5")
    model.export("served", verbose=False)
    Path("dense.tflite").write_bytes(tf.lite.TFLiteConverter.from_saved_model("served").convert())
    record(model(PROBE), "dense.keras", "dense.h5", "dense.weights.h5", "served", "dense.tflite")
    tf.train.Checkpoint(weights=tf.Variable([1.0, 2.0])).write("objects/ckpt-1")


def tensorflow1() -> None:
    import tensorflow.compat.v1 as tf

    with tf.Graph().as_default(), tf.Session() as session:
        tf.set_random_seed(0)
        state, target = tf.placeholder(tf.float32, [None, 3], "state"), tf.placeholder(tf.float32, [None, 2], "target")
        hidden = tf.nn.relu(tf.matmul(state, tf.Variable(tf.random_normal([3, 4]))) + tf.Variable(tf.zeros([4])))
        policy = tf.nn.softmax(tf.matmul(hidden, tf.Variable(tf.random_normal([4, 2]))), name="policy")
        tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_sum(tf.square(policy - target)))
        session.run(tf.global_variables_initializer())
        tf.train.Saver(save_relative_paths=True).save(session, "session/model.ckpt", global_step=100)
        record(session.run(policy, {state: PROBE}), "session")


if __name__ == "__main__":
    folder = Path(__file__).parent / "saved"
    folder.mkdir(exist_ok=True)
    os.chdir(folder)
    savers = {f.__name__: f for f in (pytorch, torchscript, sklearn, xgboost, lightgbm, catboost, baselines, keras, tensorflow1)}
    for framework in sys.argv[1:]:
        savers[framework]()
