"""Claims about ranks across data sets."""

from dataclasses import replace
from math import isfinite

from mlcbench.evaluate.significance import ALPHA, FEWEST_DATASETS, Effect, critical_difference, friedman
from mlcbench.report.claims.case import BY_SIGN, MEANS_ONLY, Case, Finding, NotRun
from mlcbench.report.standings import Standings, standings

TOO_FEW = f"fewer than {FEWEST_DATASETS} data sets"


def _standings(case: Case) -> tuple[Standings, str]:
    (metric,), methods = case.metrics, case.methods()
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
    test = friedman(table.merits)
    detail = f"F = {test.f:.2f}, critical value {test.critical_f:.2f}, p = {test.p:.2g}; {scope}"
    effect = Effect(test.f) if isfinite(test.f) else None
    return Finding("holds" if test.p < ALPHA else "inconclusive", effect, "Friedman test", detail)


def _rank_lead(case: Case) -> tuple[float, Standings, str]:
    table, scope = _standings(case)
    ranks = dict(zip(table.methods, table.mean_ranks.tolist(), strict=True))
    own = ranks.pop(str(case.claim.method))
    rival = str(case.rivals[0]) if case.rivals else next(iter(ranks))
    theirs = ranks.get(rival, own)
    return round(theirs - own, 9), table, f"mean rank {own:.2f}, {rival} {theirs:.2f}; {scope}"


def ranks_above(case: Case) -> Finding:
    """The method has the better mean rank."""
    lead, _, detail = _rank_lead(case)
    return Finding(BY_SIGN[(lead > 0) - (lead < 0)], Effect(lead), MEANS_ONLY, detail)


def nemenyi_above(case: Case) -> Finding:
    """Its lead in mean rank exceeds the critical difference."""
    lead, table, detail = _rank_lead(case)
    if len(table.datasets) < FEWEST_DATASETS:
        return Finding("inconclusive", Effect(lead), TOO_FEW, detail)
    width = critical_difference(len(table.methods), len(table.datasets))
    effect = Effect(lead, (lead - width, lead + width))
    return Finding(BY_SIGN[effect.sign], effect, "Nemenyi test", detail)


def nemenyi_tied(case: Case) -> Finding:
    """The mean ranks lie within the critical difference."""
    found = nemenyi_above(case)
    if not (found.effect and found.effect.interval):
        return found
    return replace(found, verdict="contradicted" if found.effect.sign else "holds")
