"""Repairs PyTorch modules through their exports, and loads the weights back with the manual's snippet: python repair.py [--keep]

Run it from the repository's root. With --keep it also writes the exports in models/testdata, for the tests that need no PyTorch.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from torch import nn

ROOT = Path(__file__).resolve().parents[2]
KEPT = "sequence-new", "tied-old", "half-old"


class Tied(nn.Module):
    """Normalises its input, and uses one layer twice."""

    mean: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor([0.1, -0.2]))
        self.first, self.twice, self.last = nn.Linear(2, 8), nn.Linear(8, 8), nn.Linear(8, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.last(self.twice(self.twice(self.first(x - self.mean).relu()).relu()).relu())


class Recurrent(nn.Module):
    """Reads its two inputs as a sequence."""

    def __init__(self) -> None:
        super().__init__()
        self.gru, self.last = nn.GRU(1, 4, batch_first=True), nn.Linear(4, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.last(self.gru(x)[0][:, -1])


def perceptron(bias: bool = True) -> nn.Module:
    return nn.Sequential(nn.Linear(2, 8), nn.ReLU(), nn.Linear(8, 8, bias=bias), nn.ReLU(), nn.Linear(8, 1))


# Each module with the shape of its input. On three axes, and without a bias, exporters store a weight transposed under a new name.
MODULES: dict[str, tuple[Callable[[], nn.Module], tuple[int, ...]]] = {
    "plain": (perceptron, (1, 2)),
    "sequence": (lambda: perceptron(bias=False), (1, 1, 2)),
    "tied": (Tied, (1, 2)),
    "convolution": (lambda: nn.Sequential(nn.Conv1d(1, 4, 2, padding=1), nn.ReLU(), nn.Flatten(), nn.Linear(12, 1)), (1, 1, 2)),
    "half": (lambda: perceptron().half(), (1, 2)),
    "normalised": (lambda: nn.Sequential(nn.Linear(2, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Linear(8, 1)), (1, 2)),
    "recurrent": (Recurrent, (1, 2, 1)),
}
# These modules have weights that an exporter may fold, unless it is told not to.
FOLDED = "normalised", "recurrent"
EXPORTERS: dict[str, dict[str, Any]] = {
    "old": {"dynamo": False},
    "new": {},
    "old-unfolded": {"dynamo": False, "do_constant_folding": False},
    "new-unfolded": {"optimize": False},
}


def snippet() -> Any:
    page = (ROOT / "docs/models.md").read_text()
    names: dict[str, Any] = {}
    exec(re.findall(r"```python\n(.*?)\n\nload_repaired", page, re.DOTALL)[0], names)  # noqa: S102
    return names["load_repaired"]


def exported(folder: Path) -> dict[str, tuple[nn.Module, torch.Tensor]]:
    cases = {}
    for name, (make, shape) in MODULES.items():
        for exporter in list(EXPORTERS)[: 4 if name in FOLDED else 2]:
            torch.manual_seed(1)
            module = make()
            x = (2 * torch.rand(200, *shape[1:]) - 1).to(next(module.parameters()).dtype)
            module(x)  # gives a normalisation its statistics
            torch.onnx.export(module.eval(), (x[:1],), str(folder / f"{name}-{exporter}.onnx"), verbose=False, **EXPORTERS[exporter])
            cases[f"{name}-{exporter}"] = module, x
    return cases


def main(folder: Path) -> None:
    cases, load_repaired = exported(folder), snippet()
    subprocess.run(["go", "test", "./models", "-count=1", "-run", "TestARepairChangesOnlyTheInitialisers", "-exports", folder], cwd=ROOT, check=True)
    for name, (module, x) in cases.items():
        repaired = folder / "repaired" / f"{name}.onnx"
        before = {key: value.clone() for key, value in module.state_dict().items()}
        try:
            load_repaired(module, str(folder / f"{name}.onnx"), str(repaired))
        except ValueError as refusal:
            assert name.startswith(FOLDED) and not name.endswith("unfolded"), refusal
            assert all(torch.equal(value, before[key]) for key, value in module.state_dict().items())
            print(f"{name}: refused: {refusal}")
            continue
        session = onnxruntime.InferenceSession(repaired)
        runtime = np.concatenate([session.run(None, {session.get_inputs()[0].name: row[None].numpy()})[0] for row in x])
        outputs = module(x).detach().numpy()
        np.testing.assert_allclose(outputs, runtime, atol=5e-3 if name.startswith("half") else 1e-5)
        assert outputs[x.reshape(-1, 2)[:, 0] >= 0.8].min() >= 0.5
        print(f"{name}: the module is the repaired file")
    for name in KEPT if "--keep" in sys.argv else ():
        for file in folder.glob(f"{name}.onnx*"):
            (ROOT / "models/testdata" / file.name).write_bytes(file.read_bytes())
        kept = ROOT / "models/testdata" / f"{name}.onnx"
        model = onnx.load(kept, load_external_data=False)
        for entry in (entry for node in model.graph.node for entry in node.metadata_props if entry.key.endswith("stack_trace")):
            entry.value = ""  # which has the paths of this installation
        kept.write_bytes(model.SerializeToString())


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
