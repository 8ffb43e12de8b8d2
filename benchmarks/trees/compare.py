"""Times UINT Lab and Veritas on the same questions about boosted trees, on one thread, and prints a table.

From the repository's root, with numpy, scikit-learn, xgboost, onnxmltools and dtai-veritas installed:

    python benchmarks/trees/compare.py FOLDER

The folder keeps the models that are trained. Times and limits are in processor time, without reading the model.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import veritas

EXPORTS = Path("testdata/cases/exports")
FEATURES = 30
RADIUS = 0.0  # stands for the question of the radius, among the perturbations
PRECISION = 1e-6  # of a radius
Answer = tuple[str, float]  # a verdict or a radius, and its time


def clusters() -> tuple[Any, Any]:
    from sklearn.datasets import make_classification

    x, y = make_classification(20_000, FEATURES, n_informative=20, n_redundant=5, n_clusters_per_class=3, random_state=0)
    return (x - x.min(0)) / (x.max(0) - x.min(0)), y


def noisy() -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(20_000, FEATURES))
    score = (x - 0.5) @ rng.normal(size=FEATURES) + np.sin(6 * x[:, 0]) * x[:, 1] + 6 * (x[:, 2] - 0.5) * (x[:, 3] - 0.5)
    return x, (score + 0.4 * rng.normal(size=len(x)) > 0).astype(int)


def trained(folder: Path, draw: Any) -> tuple[Path, Path]:
    """Returns 500 trees of depth 6, and samples that they were not trained on. The last two span the unit box."""
    model, data = folder / f"{draw.__name__}.onnx", folder / f"{draw.__name__}.csv"
    if not model.exists():
        import onnxmltools
        import xgboost
        from onnxmltools.convert.common.data_types import FloatTensorType

        x, y = draw()
        fitted = xgboost.XGBClassifier(n_estimators=500, max_depth=6, learning_rate=0.1, n_jobs=1).fit(x[200:], y[200:])
        rows = np.r_[x[:200], np.zeros((1, FEATURES)), np.ones((1, FEATURES))]
        np.savetxt(data, rows, delimiter=",", header=",".join(f"f{i}" for i in range(FEATURES)), comments="")
        onnx.save(onnxmltools.convert_xgboost(fitted, initial_types=[("input", FloatTensorType([None, FEATURES]))]), model)
    return model, data


def trees_of(model: Path) -> Any:
    """Reads the export of a binary XGBoost classifier, whose tests are all 'less than', as those of Veritas are."""
    table = {a.name: onnx.helper.get_attribute_value(a) for a in onnx.load(model).graph.node[0].attribute}
    rows = {key: k for k, key in enumerate(zip(table["nodes_treeids"], table["nodes_nodeids"]))}
    weights = dict(zip(zip(table["class_treeids"], table["class_nodeids"]), table["class_weights"]))
    ensemble = veritas.AddTree(1, veritas.AddTreeType.CLF_SOFTMAX)
    ensemble.set_base_score(0, table.get("base_values", [0.0])[0])
    for number in sorted(set(table["nodes_treeids"])):
        tree = ensemble.add_tree()
        pending = [(tree.root(), 0)]
        while pending:
            place, node = pending.pop()
            k = rows[number, node]
            if table["nodes_modes"][k] == b"LEAF":
                tree.set_leaf_value(place, 0, weights[number, node])
            else:
                tree.split(place, table["nodes_featureids"][k], table["nodes_values"][k])
                pending += [(tree.left(place), table["nodes_truenodeids"][k]), (tree.right(place), table["nodes_falsenodeids"][k])]
    return ensemble


def verdict(towards: Any, x: Any, reach: Any, deadline: float) -> str:
    """Asks Veritas for a positive output, with the settings of its own search for robustness."""
    config = veritas.Config(veritas.HeuristicType.MAX_OUTPUT)
    config.ignore_state_when_worse_than, config.stop_when_num_solutions_exceeds = 0.0, 1
    config.focal_eps, config.max_focal_size, config.max_memory = 0.2, 1000, 1 << 30
    lo, hi = (x - reach).astype(np.float32), np.nextafter((x + reach).astype(np.float32), np.float32(np.inf))
    box = [veritas.Interval(a, b) for a, b in zip(lo, hi)]
    search = config.get_search(towards.prune(box), box)
    while search.num_solutions() == 0:
        reason = search.steps(100)
        if reason == veritas.StopReason.NO_MORE_OPEN and search.num_solutions() == 0:
            return "holds"
        if reason == veritas.StopReason.OUT_OF_MEMORY or time.process_time() > deadline:
            return "unknown"
    return "violated"


def radius(towards: Any, x: Any, widths: Any, deadline: float) -> str:
    """Doubles the perturbation from 1/64, as UINT Lab does, and then bisects."""
    lower, upper = 0.0, np.inf
    while upper - lower > PRECISION:
        epsilon = max(2 * lower, 1 / 64) if upper == np.inf else (lower + upper) / 2
        found = verdict(towards, x, epsilon * widths, deadline)
        if found == "unknown" or epsilon > 64:
            return "unknown"
        lower, upper = (epsilon, upper) if found == "holds" else (lower, epsilon)
    return str(upper)


def by_veritas(model: Path, data: Path, epsilon: float, samples: int, limit: float) -> list[Answer]:
    ensemble, rows = trees_of(model), np.loadtxt(data, delimiter=",", skiprows=1)
    negated, widths, answers = ensemble.negate_leaf_values(), rows.max(0) - rows.min(0), []
    for x in rows[:samples]:
        start = time.process_time()
        towards = negated if ensemble.eval(np.float32(x).astype(float)[None])[0, 0] > 0 else ensemble
        found = radius(towards, x, widths, start + limit) if epsilon == RADIUS else verdict(towards, x, epsilon * widths, start + limit)
        answers.append((found, time.process_time() - start))
    return answers


def by_us(program: Path, model: Path, data: Path, epsilon: float, samples: int, limit: float) -> list[Answer]:
    command = [str(program), f"-epsilon={epsilon}", f"-samples={samples}", f"-limit={limit}s", str(model), str(data)]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return [(line.split()[0], float(line.split()[1])) for line in lines]


def contradict(ours: str, theirs: str, epsilon: float) -> bool:
    if "unknown" in (ours, theirs):
        return False
    if epsilon != RADIUS:
        return ours != theirs
    lower, upper = map(float, ours.split(","))  # ours covers every rounding of the sum, and Veritas takes one
    return not lower - 2 * PRECISION <= float(theirs) <= upper + 2 * PRECISION


def summary(answers: list[Answer]) -> str:
    times = [1000 * seconds for _, seconds in answers]
    return f"{sum(found != 'unknown' for found, _ in answers)} | {statistics.median(times):.1f} | {max(times):.0f}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--samples", type=int, default=20)
    parser.add_argument("--limit", type=float, default=10, help="seconds for each question")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    program = args.folder.resolve() / "trees"
    subprocess.run(["go", "build", "-o", program, "./benchmarks/trees"], check=True)
    questions = [(EXPORTS / "xgboost.onnx", EXPORTS / "log.csv", RADIUS)]
    questions += [(*trained(args.folder, clusters), epsilon) for epsilon in (0.01, 0.02, 0.03, 0.05, RADIUS)]
    questions += [(*trained(args.folder, noisy), epsilon) for epsilon in (0.02, 0.05, 0.1, RADIUS)]
    print("| model | question | we settle | median, ms | greatest, ms | Veritas settles | median, ms | greatest, ms | contradictions |")
    print("|---" * 9 + "|")
    wrong = 0
    for model, data, epsilon in questions:
        ours = by_us(program, model, data, epsilon, args.samples, args.limit)
        theirs = by_veritas(model, data, epsilon, args.samples, args.limit)
        clashes = sum(contradict(a, b, epsilon) for (a, _), (b, _) in zip(ours, theirs))
        print(f"| {model.stem} | {f'ε = {epsilon}' if epsilon else 'radius'} | {summary(ours)} | {summary(theirs)} | {clashes} |", flush=True)
        wrong += clashes
    return 1 if wrong else 0


sys.exit(main())
