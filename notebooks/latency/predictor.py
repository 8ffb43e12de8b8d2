"""Makes the files of the notebook 09-your-own-model: the log of a simulated SSD, and two models that predict its slow reads.

It needs numpy, scikit-learn and skl2onnx, and writes beside itself, or into the folder that it is given.
"""

import sys
from collections import deque
from pathlib import Path

import numpy as np
import skl2onnx
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

FEATURES = ["queue", "writes_kb", "size_kb", "last_ms", "earlier_ms"]
SLOW_MS = 1.0


def simulate(reads: int, seed: int) -> tuple[NDArray[np.float32], NDArray[np.str_]]:
    """Returns what the host knows as it issues each read, and whether the read then took over SLOW_MS.

    The drive serves requests in order. They come in bursts, and every few megabytes of writes stall it for garbage collection.
    """
    rng = np.random.default_rng(seed)
    pending: deque[tuple[float, float, int]] = deque()  # the end, the latency and the kilobytes written
    recent = deque([0.1] * 4, maxlen=4)
    now, written, busy = 0.0, 0, False
    rows: list[list[float]] = []
    latencies = []
    while len(rows) < reads:
        busy ^= bool(rng.random() < 0.04)
        now += rng.exponential(0.16 if busy else 0.8)
        while pending and pending[0][0] <= now:
            recent.append(pending.popleft()[1])
        size, write = int(2 ** rng.integers(2, 8)), rng.random() < 0.3
        service = (0.05 + size * (0.006 if write else 0.002)) * rng.lognormal(0, 0.2)
        written += size * write
        if written > 4096:
            written, service = 0, service + rng.uniform(0.5, 2)
        end = max(now, pending[-1][0] if pending else now) + service
        if not write:
            rows.append([len(pending), sum(kb for _, _, kb in pending), size, recent[-1], float(np.mean(list(recent)[:-1]))])
            latencies.append(end - now)
        pending.append((end, end - now, size * write))
    return np.array(rows).round(2).astype(np.float32), np.where(np.array(latencies) > SLOW_MS, "slow", "fast")


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    x, y = simulate(10_000, seed=0)
    models = {
        "network": make_pipeline(StandardScaler(), MLPClassifier((16, 16), early_stopping=True, learning_rate_init=0.01, random_state=0)),
        "boosted": GradientBoostingClassifier(n_estimators=30, max_depth=3, learning_rate=0.3, random_state=0),
    }
    for name, model in models.items():
        exported = skl2onnx.to_onnx(model.fit(x, y), x[:1], name=name, options={"zipmap": False})
        (folder / f"{name}.onnx").write_bytes(exported.SerializeToString())

    x, y = simulate(2000, seed=1)
    lines = [",".join([*(f"{v:g}" for v in row), kind]) for row, kind in zip(x, y, strict=True)]
    (folder / "log.csv").write_text("\n".join([",".join([*FEATURES, "outcome"]), *lines, ""]))


if __name__ == "__main__":
    main()
