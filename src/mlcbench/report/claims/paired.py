"""Claims that compare a method with rivals on the same folds."""

from dataclasses import replace

from mlcbench.evaluate.significance import Effect, hodges_lehmann, wilcoxon, win_tie_loss
from mlcbench.report.claims.case import BY_SIGN, MEANS_ONLY, Case, Finding, Verdict, over_folds
from mlcbench.report.summary import joined


def better(case: Case) -> Finding:
    """The method leads its rival: on one data set's folds, or across data sets."""
    if case.claim.across:
        by_dataset, without = case.leads_by_dataset()
        leads = [lead for (lead,) in by_dataset.values()]
        effect = hodges_lehmann(leads)
        evidence = "Wilcoxon over data sets" if effect.interval else "too few data sets for an interval"
        detail = "wins {}, ties {}, loses {}".format(*win_tie_loss(leads))
        return Finding(
            BY_SIGN[effect.sign], effect, evidence, f"{detail}; p = {wilcoxon(leads):.3f}{without}"
        )
    (dataset,), (metric,) = case.datasets, case.metrics
    lead = case.lead(dataset, case.claim.method, metric, case.claim.variant)
    effect = case.summary.effect(dataset, lead, case.claim.variant)
    detail = "" if any(lead.values()) else "identical on every fold"
    return Finding(BY_SIGN[effect.sign], effect, over_folds(effect), detail)


def no_gain(case: Case) -> Finding:
    """The method has no clear lead."""
    found = better(case)
    if not (found.effect and found.effect.interval):
        return found
    return replace(found, verdict="contradicted" if found.effect.sign > 0 else "holds")


def no_difference(case: Case) -> Finding:
    """Neither side has a clear lead, or none beyond the margin."""
    found = better(case)
    if not (found.effect and found.effect.interval):
        return found
    low, high = found.effect.interval
    margin = case.claim.margin
    verdict: Verdict = "holds" if not margin or -margin <= low <= high <= margin else "inconclusive"
    return replace(found, verdict="contradicted" if low > margin or high < -margin else verdict)


def best(case: Case) -> Finding:
    """The method leads every rival."""
    findings = [(better(replace(case, rivals=[rival])), rival) for rival in case.rivals]
    # The rival that decides the verdict: the least favourable interval, then the least lead.
    found, rival = min(findings, key=lambda pair: (pair[0].effect.sign, pair[0].effect.value))  # type: ignore[union-attr]
    return replace(found, detail=f"against {joined(rival)}; {found.detail}".removesuffix("; "))


def wins_most(case: Case) -> Finding:
    """Count the data set × metric cells in which the method leads all of this check's rivals."""
    by_dataset, without = case.leads_by_dataset()
    margin = case.claim.margin
    wins, ties, losses = win_tie_loss(
        [lead * (abs(lead) > margin) for leads in by_dataset.values() for lead in leads]
    )
    cells = wins + ties + losses
    detail = f"wins {wins}, ties {ties} and loses {losses} of {cells} cells"
    detail += f" (within {margin:g} is a tie)" if margin else ""
    verdict = BY_SIGN[int(2 * wins > cells) - int(2 * losses > cells)]
    single = [
        best(
            replace(
                case,
                claim=case.claim.model_copy(update={"across": False}),
                datasets=[dataset],
                metrics=[metric],
            )
        )
        for dataset in by_dataset
        for metric in case.metrics
    ]
    if any(found.effect and found.effect.interval for found in single):
        verdicts = [found.verdict for found in single]
        clear = verdicts.count("holds"), verdicts.count("contradicted")
        detail += "; by paired intervals, wins {} and loses {}".format(*clear)
        verdict = verdict if verdict in verdicts else "inconclusive"  # a majority of noise settles nothing
    return Finding(verdict, Effect(wins / cells), MEANS_ONLY, detail + without)
