"""Between two equal methods, no kind of claim may be won or contradicted more than 5% of the time."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.synthetic_results import paper_of, results_of
from mlcbench.report.claims.judge import TESTS, judge

TRIALS, FOLDS, RESAMPLES = 200, 5, 200
SETS, METRICS = [f"d{n}" for n in range(6)], ["micro_f1", "macro_f1", "jaccard"]
ONE, SINGLE = {"datasets": ["d0"], "metrics": METRICS[:1]}, {"datasets": ["single"]}
MANY, RANKS = {"datasets": SETS[:2]}, {"among": ["a", "b"], "datasets": SETS}
# Claims of a win, which are false here.
WINS = [
    *({"test": test} | scope for test in ("better", "best") for scope in (ONE, MANY, SINGLE)),
    {"test": "better", "require": "most"} | MANY,
    {"test": "better", "across": True, "datasets": SETS},
    *({"test": test} | scope for test in ("wins_most", "best_on_most") for scope in (ONE, MANY, SINGLE)),
    {"test": "wins_most", "across": True} | MANY,
    *({"test": test} | ONE | RANKS for test in ("differ", "ranks_above", "nemenyi_above")),
    {"test": "trend", "gets": "worse", "along": {"methods": ["a", "b"]}, "than": ["b"]} | ONE,
    {"test": "trend", "gets": "better", "along": "label_count"} | ONE | {"datasets": SETS},
    {"test": "value", "at_least": 0} | ONE,
    {"test": "value", "stated": 0.005, "tolerance": 0.005} | ONE,
    {"test": "artefact", "artefact": "score", "column": "value", "statistic": "mean", "at_least": 0} | ONE,
]
# Claims of no difference, which are true here.
TIES = [
    *({"test": test} | scope for test in ("no_gain", "no_difference") for scope in (ONE, MANY, SINGLE)),
    {"test": "nemenyi_tied"} | RANKS,
]
COMMON = {"says": "", "method": "a", "than": ["b"], "metrics": METRICS}
PAPER = paper_of(*(COMMON | claim | {"id": str(n)} for n, claim in enumerate(WINS + TIES)))


def equal_methods(rng):
    """Folds share training rows, so a part of their noise is common to them: as much as test ÷ training."""

    def series(folds):
        return 0.7 + 0.01 * (rng.normal(size=folds) + (folds > 1) * rng.normal(scale=0.25**0.5))

    folds = dict.fromkeys(SETS, FOLDS) | {"single": 1}
    cells = {(d, m): {metric: series(n) for metric in METRICS} for d, n in folds.items() for m in "ab"}

    def artefact(name, dataset, variant, method):
        if name == "score":
            return pa.table({"repeat": [0] * FOLDS, "fold": range(FOLDS), "value": series(FOLDS)})
        resampled = {key: rng.normal(value, 0.01, RESAMPLES) for key, value in cells[dataset, method].items()}
        return pa.table({"repeat": [0] * RESAMPLES, "fold": [0] * RESAMPLES} | resampled)

    results = results_of(cells, artefact=artefact, claims=[PAPER])
    for number, dataset in enumerate(SETS):
        results.datasets[dataset].profile["labels"] = 10 * 2**number
    return results


@pytest.fixture(scope="module")
def tallies():
    rng = np.random.default_rng(0)
    verdicts = [[judgement.verdict for judgement in judge(equal_methods(rng))] for _ in range(TRIALS)]
    return [Counter(column) for column in zip(*verdicts, strict=True)]


def test_every_kind_of_claim_that_compares_methods_is_simulated(tallies):
    assert {claim.test for claim in PAPER.claims} == set(TESTS) - {"profile", "untestable"}
    assert not any(tally["not run"] for tally in tallies)


def test_noise_seldom_wins(tallies):
    for claim, tally in zip(WINS, tallies, strict=False):
        assert tally["holds"] + tally["mostly holds"] <= 0.05 * TRIALS, claim


def test_noise_seldom_contradicts(tallies):
    for claim, tally in zip(WINS + TIES, tallies, strict=True):
        assert tally["contradicted"] <= 0.05 * TRIALS, claim
