"""Makes the files of the notebook 11-model-kinds: a made-up log of disk requests, and four models that predict the slow ones.

It needs torch, onnx, onnxruntime, scikit-learn, skl2onnx, lightgbm and onnxmltools, and writes beside itself.
"""

import os
from pathlib import Path

import numpy as np
import onnx
import onnxmltools
import skl2onnx
import torch
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from onnxmltools.convert.common.data_types import FloatTensorType
from onnxruntime import quantization
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

Inputs = NDArray[np.float32]
Labels = NDArray[np.int64]
CLASSES = np.array(["fast", "slow"])


def requests(count: int, seed: int) -> tuple[Inputs, Labels]:
    """Draws requests, and whether each took over 2 ms. It waits for the queue, and writes slow the whole disk."""
    rng = np.random.default_rng(seed)
    queue = np.minimum(rng.exponential(14, count).round(), 64)
    size = (2 ** rng.uniform(2, 9, count)).round()
    writes = rng.uniform(0, 1, count).round(2)
    last_ms = np.minimum((0.2 + 0.05 * queue) * rng.lognormal(0, 0.5, count), 8).round(2)
    latency = (0.2 + 0.05 * queue + 0.002 * size) * (1 + 1.5 * writes**2) + 0.2 * last_ms
    slow = latency * rng.lognormal(0, 0.2, count) > 2
    return np.column_stack([queue, size, writes, last_ms]).astype(np.float32), slow.astype(np.int64)


class Network(torch.nn.Module):
    def __init__(self, x: Inputs) -> None:
        super().__init__()
        self.mean, self.deviation = torch.from_numpy(x.mean(0)), torch.from_numpy(x.std(0))
        self.layers = torch.nn.Sequential(torch.nn.Linear(4, 16), torch.nn.ReLU(), torch.nn.Linear(16, 8), torch.nn.ReLU(), torch.nn.Linear(8, 2))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.layers((x - self.mean) / self.deviation)


def save_network(x: Inputs, y: Labels) -> None:
    torch.manual_seed(0)
    model = Network(x)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=0.001)
    for _ in range(400):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(torch.from_numpy(x)), torch.from_numpy(y)).backward()
        optimiser.step()
    torch.onnx.export(model.eval(), (torch.from_numpy(x[:1]),), "network.onnx", input_names=["input"], dynamo=False)


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, x: Inputs) -> None:
        self.rows = iter(x)

    def get_next(self) -> dict[str, Inputs] | None:
        return next(({"input": row[None]} for row in self.rows), None)


def main() -> None:
    os.chdir(Path(__file__).parent)
    x, y = requests(1000, seed=0)
    save_network(x, y)
    quantization.quantize_static("network.onnx", "int8.onnx", Calibration(x), op_types_to_quantize=["Gemm", "Relu"], reduce_range=True)
    boosted = LGBMClassifier(n_estimators=40, num_leaves=8, learning_rate=0.2, n_jobs=1, random_state=0, verbose=-1).fit(x, CLASSES[y])
    onnx.save(onnxmltools.convert_lightgbm(boosted, "boosted", [("input", FloatTensorType([None, 4]))]), "boosted.onnx")
    svm = make_pipeline(StandardScaler(), SVC(C=10)).fit(x, CLASSES[y])
    onnx.save(skl2onnx.to_onnx(svm, x[:1], name="svm"), "svm.onnx")

    x, y = requests(500, seed=1)
    np.savetxt("requests.csv", np.column_stack([x, y]), "%g", ",", header="queue,size_kb,writes,last_ms,slow", comments="")


if __name__ == "__main__":
    main()
