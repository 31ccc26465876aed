"""Claims that results get better or worse along a sweep, or as labels grow in number."""

import numpy as np

from mlcbench.evaluate.significance import Effect, slope
from mlcbench.report.claims.case import Case, Finding, NotRun, by_sign
from mlcbench.report.claims.file import Steps
from mlcbench.report.summary import Names, combine


def trend(case: Case) -> Finding:
    """The fitted slope has the sign that the claim names."""
    along = _along_label_count if case.claim.along == "label_count" else _along_steps
    return by_sign(*along(case), wanted=1 if case.claim.gets == "better" else -1)


def _along_steps(case: Case) -> tuple[Effect, str, str]:
    (dataset,), (metric,), along = case.datasets, case.metrics, case.claim.along
    assert isinstance(along, Steps)
    steps: list[tuple[Names, str | None]]
    if along.variants:
        steps = [(case.claim.method, variant) for variant in along.variants]
    else:
        steps = [(method, case.claim.variant) for method in along.methods]
    series = [case.lead(dataset, method, metric, variant) for method, variant in steps]
    # A least-squares slope is a weighted sum of the steps, so each fold gives one paired sample of it.
    x = np.linspace(-0.5, 0.5, len(steps))
    changes = combine(series, (x / (x @ x)).tolist())
    if not changes:
        raise NotRun(f"no fold of {dataset} has every step")
    return *case.effect(changes, steps[0][1]), f"fitted change over {len(steps)} steps; positive is better"


def _along_label_count(case: Case) -> tuple[Effect, str, str]:
    leads, without = case.leads_by_dataset()
    counts = [case.require_data(dataset).profile["labels"] for dataset in leads]
    if len(set(counts)) < 2:
        raise NotRun(f"it needs data sets with different numbers of labels{without}")
    effect = slope(np.log10(counts), [lead for (lead,) in leads.values()], case.alpha)
    evidence = "interval over data sets" if effect.interval else "two data sets, no interval"
    return effect, evidence, f"fitted change for ten times the labels, on {len(leads)} data sets{without}"
