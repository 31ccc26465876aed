"""`auto` beside C-HMCNN's published area under the micro-averaged precision-recall curve."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison
from mlcbench import load, make_method, score
from mlcbench.data.dataset import TEST, TRAIN

# Giunchiglia and Lukasiewicz (2020), from their repository's README.
PUBLISHED = {
    "cellcycle_fun": 0.255,
    "derisi_fun": 0.195,
    "imclef07a": 0.956,
    "cellcycle_go": 0.413,
    "derisi_go": 0.370,
}
MEAN_LEAD = 0.015
UNIT = "(1 − micro_auprc)"


def run() -> Iterator[Comparison]:
    areas = []
    for name, published in PUBLISHED.items():
        data, start = load(name), time.process_time()
        train, test = data.parts == TRAIN, data.parts == TEST
        model = make_method("auto").fit(data.X[train], data.labels[train])
        scores, chosen = model.scores_and_decisions(model.transformed(data.X[test]))
        seconds = time.process_time() - start
        children, parents = np.array(
            [(child, parent) for child, above in enumerate(data.labels.space.parents) for parent in above]
        ).T
        violations = sum(int((each[:, children] > each[:, parents]).sum()) for each in (scores, chosen))
        assert not violations, f"{name}: {violations} children lie above their parents"
        areas.append(score(data.labels[test], scores, metrics=["micro_auprc"])["micro_auprc"])
        note = f"{areas[-1]:.4f} against {published}; no violation; {seconds:.0f} s"
        yield Comparison(f"auto, {name}", 1 - areas[-1], 1 - published, "C-HMCNN", 1, UNIT, note)
    ours, theirs = float(np.mean(areas)), float(np.mean([*PUBLISHED.values()]))
    target, note = (1 - theirs) / (1 - theirs - MEAN_LEAD), f"a lead of {ours - theirs:.4f}"
    yield Comparison("auto, mean of the five", 1 - ours, 1 - theirs, "C-HMCNN", target, UNIT, note)
