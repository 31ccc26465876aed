"""Signs that a method had no fair chance, so that beating it would mean little."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from mlcbench.report.summary import RANK_BY, Summary, mean_of

# The first that both have; micro_f1 serves for a method that gives no scores.
AGAINST_PRIOR = (*RANK_BY, "micro_f1")
FEWEST_PREDICTED = 0.1  # predicted labels, as a share of the true ones
AT_THE_EDGE = 0.75  # the share of a data set's fits that must choose the same end of a grid
FEWEST_GRID_VALUES = 3  # a shorter grid has only ends


class Doubt(NamedTuple):
    """One sign, for one method on one data set, with the figures behind it."""

    kind: str
    method: str
    dataset: str
    detail: str


@lru_cache(maxsize=1)
def doubts(summary: Summary) -> list[Doubt]:
    """Every sign in the study, for all methods but `prior` itself and the points of a sweep."""
    methods = [method for method in summary.methods if method not in summary.entries_of("prior")]
    methods = [method for method in methods if not summary.results.methods[method].swept]
    return [
        Doubt(kind, summary.method_label(method), summary.dataset_label(dataset), detail)
        for look in (_against_prior, _predicted, _grid_edges, _unconverged)
        for method, dataset in product(methods, summary.datasets)
        for kind, detail in look(summary, dataset, method)
    ]


def _against_prior(summary: Summary, dataset: str, method: str) -> Iterator[tuple[str, str]]:
    priors = [name for name in summary.entries_of("prior") if summary.finished_runs(dataset, name)]
    for prior, metric in product(priors, filter(None, (summary.results.study.rank_by, *AGAINST_PRIOR))):
        if lead := summary.difference(dataset, method, prior, metric):
            own, floor = (mean_of(summary.folds(dataset, name, metric)) for name in (method, prior))
            detail = f"{metric} {own:.3f} against {floor:.3f}"
            if lead.value <= 0:
                yield "Does not beat prior", detail
            elif lead.interval and not lead.sign:
                yield "Not clearly ahead of prior", f"{detail}; the paired interval includes zero"
            return


def _predicted(summary: Summary, dataset: str, method: str) -> Iterator[tuple[str, str]]:
    for counts in summary.label_counts(dataset, [method]).values():
        predicted, true = counts["predicted"].sum(), counts["support"].sum()
        if predicted < FEWEST_PREDICTED * true:
            yield "Predicts almost nothing", f"{predicted:,} labels, where the test rows have {true:,}"


def _grid_edges(summary: Summary, dataset: str, method: str) -> Iterator[tuple[str, str]]:
    entry, runs = summary.results.methods[method].on(dataset), summary.finished_runs(dataset, method)
    choices = [json.loads(run["chosen"] or "{}") for run in runs if entry.grid]
    edges = []
    for name, values in entry.grid.items():
        default = _setting(entry.params, name)  # a search always tries it
        numbers = sorted({value for value in (*values, default) if isinstance(value, int | float)})
        if len(numbers) >= FEWEST_GRID_VALUES:
            for end, edge in ("least", numbers[0]), ("greatest", numbers[-1]):
                times = sum(choice.get(name, default) == edge for choice in choices)
                is_limit = not edge or (name, edge) == ("pca", 1)  # nothing lies beyond it
                if not is_limit and times and times >= AT_THE_EDGE * len(choices):
                    edges.append(f"{name} = {edge:.4g}, the {end}, in {times} of {len(choices)} fits")
    if edges:
        yield "Search ends on the edge of its grid", "; ".join(edges)


def _setting(params: object, name: str) -> object:
    """A parameter's value, where `resample__k` is a key of the mapping `resample`; None if it has none."""
    if not isinstance(params, Mapping):
        return None
    outer, _, inner = name.partition("__")
    return params[name] if name in params else _setting(params.get(outer), inner)


def _unconverged(summary: Summary, dataset: str, method: str) -> Iterator[tuple[str, str]]:
    variants = summary.variants(dataset)
    tables = [t for key in variants for t in summary.artefact("unconverged", dataset, method, key).values()]
    if tables:
        fits = sum(
            run["status"] == "ok" for key in variants for run in summary.runs.get((dataset, key, method), [])
        )
        reason = tables[0]["reason"][0]
        detail = f"{len(tables)} of {fits} fits; in the first, {reason}" if fits > 1 else reason
        yield "Stopped before it converged", detail
