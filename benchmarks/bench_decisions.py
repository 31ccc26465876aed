"""How well the tuned decision rules carry over to new rows, on the catalogue's tables that are at hand.

Row i is a test row when i mod 5 is 0, and thresholds come from the other rows. The figures are shortfalls,
so that less is better, as for a cost.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import mlcbench
from benchmarks.harness import Comparison, Unavailable
from mlcbench.data.catalogue import entries
from mlcbench.data.labels import Labels
from mlcbench.data.predictions import Predictions
from mlcbench.evaluate.decisions import decide, tune
from mlcbench.evaluate.rules import VALIDATION_FOLDS, Decision
from mlcbench.preprocess.splits import make_folds

SETS = (
    *("flags", "emotions", "cal500", "genbase", "medical", "enron", "yeast", "scene", "slashdot"),
    *("education", "science", "business", "bibtex", "stackex_cooking"),
)
METHOD = "binary_relevance"
MAX_ROWS = 5000
PRECISION, LEAST_PRECISION = 0.9, 0.89


@dataclass(frozen=True)
class Trial:
    """One method's scores on one data set."""

    training: Labels
    validation: list[Predictions]  # of each part of the training rows
    truth: Labels
    test: Predictions
    seconds: list[float]  # of the fit on all training rows, then of each validation fit

    def result(self, decision: Decision) -> dict[str, float]:
        if decision.needs_validation:
            held = Predictions.stack(self.validation[: decision.validation_fits])
            decision = tune(decision, self.training[held.ids], held)
        chosen = decide(decision, self.test)
        return mlcbench.score(self.truth, chosen, metrics=["micro_f1", "micro_precision", "micro_recall"])


def trial(name: str) -> Trial:
    data = mlcbench.load(name)
    rows = np.arange(len(data.labels))
    train, test = rows[rows % 5 > 0], rows[::5]
    train = np.sort(np.random.default_rng(0).permutation(train)[:MAX_ROWS])
    seconds = []

    def predictions(fitted: np.ndarray, scored: np.ndarray, ids: np.ndarray) -> Predictions:
        start = time.process_time()
        model = mlcbench.make_method(METHOD).fit(data.X[fitted], data.Y[fitted])
        seconds.append(time.process_time() - start)
        return Predictions.of(ids, model.decision_function(data.X[scored]), model.predict(data.X[scored]))

    final = predictions(train, test, test)
    folds = make_folds(data.Y[train], {"kind": "stratified", "repeats": 1, "folds": VALIDATION_FOLDS}, 0)
    validation = [predictions(train[fold.train], train[fold.test], fold.test) for fold in folds]
    return Trial(data.labels[train], validation, data.labels[test], final, seconds)


def run() -> Iterator[Comparison]:
    at_hand = [name for name in SETS if all(map(entries()[name].find_local, entries()[name].files.values()))]
    if not at_hand:
        raise Unavailable("none of the catalogue's tables is in a folder of MLCBENCH_DATA")
    trials = [trial(name) for name in at_hand]
    scope = f"{METHOD} on {len(trials)} tables"

    one, three = (
        np.mean([each.result(Decision(rule))["micro_f1"] for each in trials])
        for rule in ("held_out", "tuned")
    )
    yield Comparison(
        f"1 − micro-F1 under held_out, {scope}", 1 - one, 1 - three, "the rule tuned", 0.98, unit=""
    )
    fit, extra = np.sum([each.seconds[:2] for each in trials], axis=0)
    yield Comparison(f"The extra fit of held_out, {scope}", extra, fit, "the fit itself", 1)

    results = [each.result(Decision("precision", PRECISION)) for each in trials]
    reached = [result["micro_precision"] for result in results if "micro_precision" in result]
    recall = np.mean([result["micro_recall"] for result in results])
    usual = np.mean([each.result(Decision("tuned"))["micro_recall"] for each in trials])
    yield Comparison(
        f"1 − test precision when {PRECISION} is asked for, {scope}",
        1 - np.mean(reached),
        1 - LEAST_PRECISION,
        "the most allowed",
        1,
        unit="",
        note=f"lowest {min(reached):.3f}; nothing chosen on {len(results) - len(reached)}; "
        f"mean recall {recall:.2f}, against {usual:.2f} at the best F1",
    )
