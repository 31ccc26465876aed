"""Claims that a figure lies in a range: a metric, a statistic of an artefact, or a data set's profile."""

from collections import defaultdict
from collections.abc import Callable
from math import inf, isfinite

import numpy as np

from mlcbench.evaluate.significance import Effect, average_ranks
from mlcbench.report.claims.case import MEANS_ONLY, Case, Finding, NotRun, Verdict, joined, over_folds
from mlcbench.report.summary import Folds, Names, combine

STATISTICS: dict[str, Callable[..., float]] = {
    "mean": np.mean,
    "fall": lambda v: (v[0] - v[-1]) / abs(v[0]),
    "late_fall": lambda v: (v[: (3 * len(v) + 3) // 4].min() - v.min()) / (v[0] - v.min()),
    "rank_correlation": lambda v, other: np.corrcoef(average_ranks(v), average_ranks(other))[0, 1],
}


def _range(case: Case) -> tuple[float, float, str]:
    claim = case.claim
    if "stated" in claim:
        stated, tolerance = claim["stated"], claim["tolerance"]
        return stated - tolerance, stated + tolerance, f"stated: {stated:g} ± {tolerance:g}"
    words = [f"{key.replace('_', ' ')} {claim[key]:g}" for key in ("at_least", "at_most") if key in claim]
    return claim.get("at_least", -inf), claim.get("at_most", inf), f"stated: {' and '.join(words)}"


def _within(case: Case, effect: Effect, evidence: str) -> Finding:
    least, most, detail = _range(case)
    low, high = effect.interval or (effect.value, effect.value)
    # A tolerance already allows for noise; a bare bound must be cleared by the whole interval.
    inside = least <= effect.value <= most if "stated" in case.claim else least <= low and high <= most
    verdict: Verdict = "holds" if inside else "contradicted" if high < least or low > most else "inconclusive"
    return Finding(verdict, effect, evidence, detail)


def _mean_within(case: Case, values: Folds) -> Finding:
    effect = case.summary.effect(case.datasets[0], values, case.variant)
    return _within(case, effect, over_folds(effect) if effect.interval else MEANS_ONLY)


def _each_within(case: Case, values: np.ndarray) -> Finding:
    least, most, _ = _range(case)
    nearest = values[np.argmin(np.minimum(values - least, most - values))]
    return _within(case, Effect(float(nearest)), f"all {len(values):,} values")


def value(case: Case) -> Finding:
    (dataset,), (metric,) = case.datasets, case.metrics
    if not case.rivals:
        folds = case.folds(dataset, case.method, metric, case.variant)
        each = case.claim.get("statistic") == "each"
        return _each_within(case, np.array(list(folds.values()))) if each else _mean_within(case, folds)
    lead = case.lead(dataset, case.method, metric, case.variant)
    if case.claim.get("relative"):
        base = case.summary.mean(dataset, case.rivals[0], metric, case.variant)
        if not base:
            raise NotRun("the rival's mean is zero, so there is no relative lead")
        lead = combine([lead], [100 / abs(base)])
    return _mean_within(case, lead)


def profile(case: Case) -> Finding:
    figure = case.require_data(case.datasets[0])["profile"].get(case.claim["field"])
    if figure is None:
        raise NotRun(f"the profile of {case.datasets[0]} has no {case.claim['field']}")
    return _within(case, Effect(float(figure)), "exact")


def artefact(case: Case) -> Finding:
    statistic = case.claim.get("statistic", "each")
    if statistic == "each":
        variants = _artefact_columns(case, case.method)
        return _each_within(
            case, np.concatenate([columns[0] for folds in variants for columns in folds.values()])
        )
    sides = []
    for method in case.method, *case.rivals:
        with np.errstate(all="ignore"):
            measure, variants = STATISTICS[statistic], _artefact_columns(case, method)
            sides.append(
                combine([{key: float(measure(*v)) for key, v in folds.items()} for folds in variants])
            )
    figures = combine(sides, [1, -1][: len(sides)])
    if not figures or not all(map(isfinite, figures.values())):
        return Finding("inconclusive", detail=f"the {statistic} is undefined on some fold")
    return _mean_within(case, figures)


def _artefact_columns(case: Case, method: Names) -> list[dict[tuple[int, int], np.ndarray]]:
    case.require_runs(case.datasets[0], method, case.variant)
    variants = case.summary.variants(case.datasets[0], case.variant)
    return [_columns_by_fold(case, joined(method), variant) for variant in variants]


def _columns_by_fold(case: Case, method: str, variant: str) -> dict[tuple[int, int], np.ndarray]:
    """The claim's column, and its `with` column if any, as the rows of an array for each fold."""
    claim, wanted = case.claim, case.claim.get("rows", {})
    table = case.summary.results.artefact(claim["artefact"], case.datasets[0], variant, method)
    if table is None:
        raise NotRun(f"{method} wrote no artefact {claim['artefact']!r}")
    columns = [claim["column"], *([claim["with"]] if claim.get("statistic") == "rank_correlation" else [])]
    if absent := [name for name in (*columns, *wanted) if name not in table.column_names]:
        raise NotRun(f"the artefact {claim['artefact']!r} has no column {absent[0]!r}")
    folds = defaultdict(list)
    for row in table.select(list({"repeat", "fold", *columns, *wanted})).to_pylist():
        values = [row[name] for name in columns]
        numbers = all(isinstance(entry, int | float) and isfinite(entry) for entry in values)
        if numbers and all(row[name] == entry for name, entry in wanted.items()):
            folds[row["repeat"], row["fold"]].append(values)
    if not folds:
        raise NotRun(f"the artefact {claim['artefact']!r} has no such rows with a number in {columns[0]!r}")
    return {key: np.array(rows, dtype=float).T for key, rows in folds.items()}
