"""Claims that a figure lies in a range: a metric, a statistic of an artefact, or a data set's profile."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import isfinite

import numpy as np

from mlcbench.evaluate.significance import Effect, average_ranks
from mlcbench.report.claims.case import Case, Finding, NotRun, Verdict
from mlcbench.report.facts import Options
from mlcbench.report.summary import RESAMPLE, Columns, Fold, Folds, Names, combine, joined

STATISTICS: dict[str, Callable[..., float]] = {
    "mean": np.mean,
    "fall": lambda v: (v[0] - v[-1]) / abs(v[0]),
    "late_fall": lambda v: (v[: (3 * len(v) + 3) // 4].min() - v.min()) / (v[0] - v.min()),
    "rank_correlation": lambda v, other: np.corrcoef(average_ranks(v), average_ranks(other))[0, 1],
}


def _range(case: Case) -> tuple[float, float, str]:
    claim = case.claim
    if (stated := claim.stated) is not None:
        return stated - claim.tolerance, stated + claim.tolerance, f"stated: {stated:g} ± {claim.tolerance:g}"
    bounds = {"at least": claim.at_least, "at most": claim.at_most}
    words = " and ".join(f"{side} {bound:g}" for side, bound in bounds.items() if isfinite(bound))
    return claim.at_least, claim.at_most, f"stated: {words}"


def _within(case: Case, effect: Effect, evidence: str) -> Finding:
    least, most, detail = _range(case)
    low, high = effect.interval or (effect.value, effect.value)
    # A tolerance already allows for noise; a bare bound must be cleared by the whole interval.
    inside = least <= effect.value <= most if case.claim.stated is not None else least <= low and high <= most
    if case.rivals and not least < 0 < most:  # a claimed lead must also be more than noise
        inside &= effect.sign != 0 or effect.interval == (0, 0)
    outside = bool(effect.interval) and (high < least or low > most)
    verdict: Verdict = "holds" if inside else "contradicted" if outside else "inconclusive"
    return Finding(verdict, effect, evidence, detail)


def _mean_within(case: Case, samples: Folds) -> Finding:
    return _within(case, *case.effect(samples, case.claim.variant))


def _each_within(case: Case, values: Mapping[Fold, np.ndarray]) -> Finding:
    """One value out of range may be chance, so the claim fails only if a fold's worst usually is."""
    least, most, detail = _range(case)

    def worst(among: np.ndarray) -> float:
        return float(among[np.argmin(np.minimum(among - least, most - among))])

    every = np.concatenate(list(values.values()))
    if least <= worst(every) <= most:
        return Finding("holds", Effect(worst(every)), f"all {len(every):,} values", detail)
    found = _mean_within(case, {fold: worst(among) for fold, among in values.items()})
    verdict: Verdict = "contradicted" if found.verdict == "contradicted" else "inconclusive"
    return replace(found, verdict=verdict, detail=f"{detail}; the worst value is {worst(every):.4g}")


def value(case: Case) -> Finding:
    """A metric, or with a rival the lead in it, lies in the range."""
    (dataset,), (metric,) = case.datasets, case.metrics
    if not case.rivals:
        folds = case.folds(dataset, case.claim.method, metric, case.claim.variant)
        if case.claim.statistic != "each":
            return _mean_within(case, folds)
        return _each_within(case, {key: np.array([v]) for key, v in folds.items() if key[0] != RESAMPLE})
    lead = case.lead(dataset, case.claim.method, metric, case.claim.variant)
    if case.claim.relative:
        base = case.summary.mean(dataset, case.rivals[0], metric, case.claim.variant)
        if not base:
            raise NotRun("the rival's mean is zero, so there is no relative lead")
        lead = combine([lead], [100 / abs(base)])
    return _mean_within(case, lead)


def profile(case: Case) -> Finding:
    """A figure of the data set's profile lies in the range."""
    figure = case.require_data(case.datasets[0]).figure(case.claim.field)
    if figure is None:
        raise NotRun(f"the profile of {case.datasets[0]} has no {case.claim.field}")
    return replace(_within(case, Effect(figure, (figure, figure)), "exact"), effect=Effect(figure))


def artefact(case: Case) -> Finding:
    """A statistic of an artefact's column, or with a rival the lead in it, lies in the range."""
    statistic = case.claim.statistic or "each"
    if statistic == "each":
        variants = _artefact_columns(case, case.claim.method)
        folds = {fold for one in variants for fold in one}
        pooled = {fold: np.concatenate([one[fold][0] for one in variants if fold in one]) for fold in folds}
        return _each_within(case, dict(sorted(pooled.items())))
    sides = []
    for method in case.claim.method, *case.rivals:
        measure, variants = STATISTICS[statistic], _artefact_columns(case, method)
        with np.errstate(all="ignore"):
            sides.append(combine([{key: float(measure(*v)) for key, v in one.items()} for one in variants]))
    figures = combine(sides, [1, -1][: len(sides)])
    if not figures or not all(map(isfinite, figures.values())):
        return Finding("inconclusive", detail=f"the {statistic} is undefined on some fold")
    return _mean_within(case, figures)


def _artefact_columns(case: Case, method: Names) -> list[dict[Fold, np.ndarray]]:
    """For each variant and fold, the claim's column and any `with` column, as the rows of an array."""
    claim, (dataset,) = case.claim, case.datasets
    case.require_runs(dataset, method, claim.variant)
    names = [claim.column, *filter(None, [claim.other_column])]
    found = []
    for variant in case.summary.variants(dataset, claim.variant):
        folds = case.summary.artefact(claim.artefact, dataset, joined(method), variant)
        if not folds:
            raise NotRun(f"{method} wrote no artefact {claim.artefact!r}")
        if absent := {*names, *claim.rows} - next(iter(folds.values())).keys():
            raise NotRun(f"the artefact {claim.artefact!r} has no column {min(absent)!r}")
        numbers = {fold: _numbers(columns, names, claim.rows) for fold, columns in folds.items()}
        found.append({fold: values for fold, values in numbers.items() if values.size})
        if not found[-1]:
            raise NotRun(f"the artefact {claim.artefact!r} has no such rows with a number in {names[0]!r}")
    return found


def _numbers(columns: Columns, names: list[str], wanted: Options) -> np.ndarray:
    values = np.array([columns[name] for name in names])
    if values.dtype == object:
        return np.empty(0)
    matches = [columns[name] == entry for name, entry in wanted.items()]
    return values[:, np.all([*np.isfinite(values), *matches], axis=0)].astype(float)
