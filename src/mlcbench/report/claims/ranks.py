"""Claims about ranks across data sets."""

from collections.abc import Callable
from dataclasses import replace
from math import isfinite

import numpy as np

from mlcbench.evaluate.significance import FEWEST_DATASETS, Effect, friedman, rank_table, wilcoxon
from mlcbench.report.claims.case import BY_SIGN, Case, Finding, NotRun, by_sign
from mlcbench.report.standings import Standings, standings
from mlcbench.report.summary import joined

TOO_FEW = f"fewer than {FEWEST_DATASETS} data sets"


def _standings(case: Case) -> tuple[Standings, str]:
    (metric,), methods = case.metrics, case.methods()
    for name in methods:
        case.require_method(name)
    table = standings(case.summary, metric, case.datasets, methods, case.claim.variant, keep_methods=True)
    if table is None:
        for dataset in case.datasets:
            case.folds(dataset, methods, metric, case.claim.variant)  # names what is missing
        raise NotRun("no data set has results for all of these methods")
    without = f", without {', '.join(table.other_datasets)}" if table.other_datasets else ""
    return table, f"{len(table.methods)} methods on {len(table.datasets)} data sets{without}"


def differ(case: Case) -> Finding:
    """Friedman's test tells the methods apart."""
    table, scope = _standings(case)
    if len(table.datasets) < FEWEST_DATASETS:
        return Finding("inconclusive", None, TOO_FEW, scope)
    test = friedman(table.merits, case.alpha)
    detail = (
        f"F = {test.f:.2f}, critical value {test.critical_f:.2f}, p = {test.p:.2g} ({test.basis}); {scope}"
    )
    effect = Effect(test.f) if isfinite(test.f) else None
    return Finding("holds" if test.p < case.alpha else "inconclusive", effect, "Friedman test", detail)


def _rank_leads(case: Case, table: Standings) -> dict[str, np.ndarray]:
    """The lead in rank on each data set: over the check's rival, or else over each other, best first."""
    ranks = dict(zip(table.methods, rank_table(table.merits).T, strict=True))
    rivals = [joined(rival) for rival in case.rivals] or [m for m in table.methods if m != case.claim.method]
    return {rival: ranks[rival] - ranks[joined(case.claim.method)] for rival in rivals}


def _mean_ranks(table: Standings, *methods: str) -> str:
    return "mean ranks " + ", ".join(f"{m} {table.mean_ranks[table.methods.index(m)]:.2f}" for m in methods)


def ranks_above(case: Case) -> Finding:
    """The method has the better mean rank, by more than chance."""
    table, scope = _standings(case)
    leads = _rank_leads(case, table)
    signs = {name: int(np.sign(lead.sum())) * (wilcoxon(lead) < case.alpha) for name, lead in leads.items()}
    rival = min(signs, key=signs.__getitem__)
    detail = (
        f"{_mean_ranks(table, joined(case.claim.method), rival)}; p = {wilcoxon(leads[rival]):.3f}; {scope}"
    )
    lead = float(leads[rival].mean())
    return Finding(BY_SIGN[signs[rival]], Effect(lead), "Wilcoxon test of ranks", detail, lead > 0)


def _nemenyi(case: Case, safety: Callable[[float], float]) -> Finding:
    """The lead over the rival that is least safe for the claim, beside the critical difference."""
    table, scope = _standings(case)
    rival, leads = min(_rank_leads(case, table).items(), key=lambda item: safety(item[1].mean()))
    lead, detail = float(leads.mean()), f"{_mean_ranks(table, joined(case.claim.method), rival)}; {scope}"
    if len(table.datasets) < FEWEST_DATASETS:
        return by_sign(Effect(lead), TOO_FEW, detail)
    width = friedman(table.merits, case.alpha).critical_difference
    return by_sign(Effect(lead, (lead - width, lead + width)), "Nemenyi test", detail)


def nemenyi_above(case: Case) -> Finding:
    """Its lead in mean rank exceeds the critical difference."""
    return _nemenyi(case, lambda lead: lead)


def nemenyi_tied(case: Case) -> Finding:
    """The mean ranks lie within the critical difference."""
    found = replace(_nemenyi(case, lambda lead: -abs(lead)), agrees=None)
    if not (found.effect and found.effect.interval):
        return found
    return replace(found, verdict="contradicted" if found.effect.sign else "holds")
