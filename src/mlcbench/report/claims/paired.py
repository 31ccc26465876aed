"""Claims that compare a method with rivals on the same folds."""

from dataclasses import replace
from itertools import product

from mlcbench.evaluate.significance import Effect, hodges_lehmann, wilcoxon, win_tie_loss
from mlcbench.report.claims.case import BY_SIGN, Case, Finding, Verdict, by_sign
from mlcbench.report.summary import joined


def better(case: Case) -> Finding:
    """The method leads its rival: on one data set's folds, or across data sets."""
    if case.claim.across:
        by_dataset, without = case.leads_by_dataset()
        leads = [lead for (lead,) in by_dataset.values()]
        effect = hodges_lehmann(leads, case.alpha)
        evidence = "Wilcoxon over data sets" if effect.interval else "too few data sets for an interval"
        detail = "wins {}, ties {}, loses {}".format(*win_tie_loss(leads))
        return by_sign(effect, evidence, f"{detail}; p = {wilcoxon(leads):.3f}{without}")
    (dataset,), (metric,) = case.datasets, case.metrics
    lead = case.lead(dataset, case.claim.method, metric, case.claim.variant)
    return by_sign(
        *case.effect(lead, case.claim.variant), "" if any(lead.values()) else "identical on every fold"
    )


def no_gain(case: Case) -> Finding:
    """The method has no clear lead."""
    found = replace(better(case), agrees=None)
    if not (found.effect and found.effect.interval):
        return found
    return replace(found, verdict="contradicted" if found.effect.sign > 0 else "holds")


def no_difference(case: Case) -> Finding:
    """Neither side has a clear lead, or none beyond the margin."""
    found = replace(better(case), agrees=None)
    if not (found.effect and found.effect.interval):
        return found
    (low, high), margin = found.effect.interval, case.claim.margin
    verdict: Verdict = "holds" if not margin or -margin <= low <= high <= margin else "inconclusive"
    return replace(found, verdict="contradicted" if low > margin or high < -margin else verdict)


def best(case: Case) -> Finding:
    """The method leads every rival."""
    findings = {joined(rival): better(replace(case, rivals=[rival])) for rival in case.rivals}
    effects = {rival: found.effect for rival, found in findings.items() if found.effect}
    # The rival that decides the verdict: the least favourable interval, then the least lead.
    rival = min(effects, key=lambda rival: (effects[rival].sign, effects[rival].value))
    return replace(findings[rival], detail=f"against {rival}; {findings[rival].detail}".removesuffix("; "))


def wins_most(case: Case) -> Finding:
    """The method leads all of this check's rivals in most data set × metric cells."""
    by_dataset, without = case.leads_by_dataset()
    margin, claim = case.claim.margin, case.claim.model_copy(update={"across": False})
    leads = [lead * (abs(lead) > margin) for leads in by_dataset.values() for lead in leads]
    cells = [
        replace(case, claim=claim, datasets=[d], metrics=[m]) for d, m in product(by_dataset, case.metrics)
    ]

    def clear(alpha: float) -> list[Effect]:
        found = (best(replace(cell, alpha=alpha)).effect for cell in cells)
        return [effect for effect in found if effect and effect.interval]

    wins, ties, losses = win_tie_loss(leads)
    detail = f"wins {wins}, ties {ties} and loses {losses} of {len(cells)} cells"
    detail += f" (within {margin:g} is a tie)" if margin else ""
    signs = [effect.sign * (abs(effect.value) > margin) for effect in clear(case.alpha)]
    detail += f"; by paired intervals, wins {signs.count(1)} and loses {signs.count(-1)}" if signs else ""
    # A majority of noise settles nothing: one win must be clear even as the best of so many.
    won = 2 * wins > len(cells) and any(effect.sign > 0 for effect in clear(case.alpha / len(cells)))
    verdict = BY_SIGN[1 if won else -1 if 2 * signs.count(-1) >= len(cells) else 0]
    evidence = "count of cells" if signs else "count of cells, no interval"
    return Finding(verdict, Effect(wins / len(cells)), evidence, detail + without, 2 * wins > len(cells))
