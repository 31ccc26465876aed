"""Lookups over a study's results: values by fold, means, paired differences, labels and colours.

    summary = summarise(results)
    summary.mean("medical", "clml", "micro_f1")
    summary.difference("wikipedia", "bimodal_logistic", "unimodal_logistic", "map", "classes=*")

A `variant` is a key, or a shell-style pattern whose matches are averaged within each fold: variants
share rows, so they are never counted as further samples. None means the whole data set, or all its
variants if the study leaves the whole set out. A list of methods or metrics stands for their average.
Ready-made tables and sweep plots are in `mlcbench.report.generic`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from statistics import fmean
from typing import TypeAlias

import numpy as np

from mlcbench.evaluate.registry import LOWER_IS_BETTER, METRICS
from mlcbench.evaluate.significance import Effect, corrected_mean
from mlcbench.report.results import Record, Results

Folds: TypeAlias = dict[tuple[int, int], float]  # by (repeat, fold)
Names: TypeAlias = str | Sequence[str]

RANK_BY = ["average_precision", "map"]
MARKED_BASES = {
    "reconstructed": "was rebuilt from an incomplete description",
    "stand-in": "takes the place of one that could not be rebuilt",
}
# Okabe and Ito's colours, then Paul Tol's: both sets are safe for colour-blind readers.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288"),
    *("#882255", "#999933", "#44AA99", "#AA4499", "#117733", "#555555"),
)
MARKERS = "osD^vPX<>"


@dataclass(frozen=True)
class Estimate:
    mean: float
    spread: float | None  # the standard deviation over folds; None for one fold
    folds: int
    complete: bool  # False if some fold's run did not finish


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def direction(metric: Names) -> int:
    """1 if more is better, -1 if less is."""
    return -1 if listed(metric)[0] in LOWER_IS_BETTER else 1


def combine(parts: Sequence[Folds], weights: Iterable[float] | None = None) -> Folds:
    """The weighted sum (by default the mean) of several series, on the folds that all of them have."""
    if not parts:
        return {}
    if len(parts) == 1 and weights is None:
        return dict(sorted(parts[0].items()))
    shares = [1 / len(parts)] * len(parts) if weights is None else list(weights)
    return {
        key: sum(share * part[key] for share, part in zip(shares, parts, strict=True))
        for key in sorted(set(parts[0]).intersection(*parts[1:]))
    }


class Summary:
    """`metrics` lists those measured, in the order to show them; `runs` is by (dataset, variant, method)."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self._values: dict[tuple[str, str, str, str], Folds] = defaultdict(dict)
        columns = ("dataset", "variant", "method", "metric", "repeat", "fold", "value")
        for row in zip(*(results.metrics[name].to_pylist() for name in columns), strict=True):
            self._values[row[:4]][row[4:6]] = row[6]
        self.runs: dict[tuple[str, str, str], list[Record]] = {}
        for run in sorted(results.runs.to_pylist(), key=lambda run: (run["repeat"], run["fold"])):
            self.runs.setdefault((run["dataset"], run["variant"], run["method"]), []).append(run)

        measured = {key[3] for key in self._values}
        first = [results.study["rank_by"]] if results.study.get("rank_by") else RANK_BY
        shown = results.study.get("metrics") or []
        wanted = dict.fromkeys([*first, *shown, *RANK_BY, *METRICS, *sorted(measured)])
        self.metrics: list[str] = [name for name in wanted if name in measured]
        self.datasets = [name for name, data in results.datasets.items() if not data.get("not_run")]
        self.methods = list(results.methods)
        self._places = {name: place for place, name in enumerate(self.methods)}

    def variants(self, dataset: str, pattern: str | None = "*") -> list[str]:
        """The data set's variant keys that match, in the study's order."""
        keys = list(self.results.datasets.get(dataset, {}).get("variants") or [""])
        if pattern is None:
            return [""] if "" in keys else keys
        return [pattern] if pattern in keys else [key for key in keys if fnmatchcase(key, pattern)]

    def runs_of(self, dataset: str, method: Names, variant: str | None = None) -> list[Record]:
        """The rows of the runs table, whatever their status."""
        keys = [(dataset, key, name) for key in self.variants(dataset, variant) for name in listed(method)]
        return [run for key in keys for run in self.runs.get(key, [])]

    def finished(self, dataset: str, method: Names, variant: str | None = None) -> bool:
        return all(run["status"] == "ok" for run in self.runs_of(dataset, method, variant))

    def methods_on(self, dataset: str, variant: str | None = None) -> list[str]:
        """The methods that the study tried there."""
        return [method for method in self.methods if self.runs_of(dataset, method, variant)]

    def folds(self, dataset: str, method: Names, metric: Names, variant: str | None = None) -> Folds:
        """The metric on each fold where every matching variant has it."""
        return combine(
            [
                self._values.get((dataset, key, name, measure), {})
                for key in self.variants(dataset, variant)
                for name in listed(method)
                for measure in listed(metric)
            ]
        )

    def estimate(
        self, dataset: str, method: Names, metric: Names, variant: str | None = None
    ) -> Estimate | None:
        values = list(self.folds(dataset, method, metric, variant).values())
        if not values:
            return None
        mean = fmean(values)
        squares = sum((value - mean) ** 2 for value in values)
        spread = (squares / (len(values) - 1)) ** 0.5 if len(values) > 1 else None
        return Estimate(mean, spread, len(values), self.finished(dataset, method, variant))

    def mean(self, dataset: str, method: Names, metric: Names, variant: str | None = None) -> float | None:
        """The mean over folds; None unless every run finished, so that means are always comparable."""
        estimate = self.estimate(dataset, method, metric, variant)
        return estimate.mean if estimate and estimate.complete else None

    def gains(
        self, dataset: str, method: Names, rival: Names, metric: Names, variant: str | None = None
    ) -> Folds:
        """The method's lead on each fold that both finished. Positive is better, for a loss too."""
        pair = [self.folds(dataset, name, metric, variant) for name in (method, rival)]
        return combine(pair, (direction(metric), -direction(metric)))

    def difference(
        self, dataset: str, method: Names, rival: Names, metric: Names, variant: str | None = None
    ) -> Effect | None:
        """The mean of `gains`, with its paired interval."""
        gains = self.gains(dataset, method, rival, metric, variant)
        return self.effect(dataset, gains, variant) if gains else None

    def effect(self, dataset: str, values: Folds, variant: str | None = None) -> Effect:
        """The mean of any series over a data set's folds, with an interval that allows for their overlap."""
        samples: Iterable[float] = values.values()
        entry = self.results.datasets[dataset]
        split = entry.get("split") or {}
        if split.get("kind") in ("given", "interleaved"):
            # Repeats of a fixed split test the same rows again: they are no further samples.
            by_fold = defaultdict(list)
            for (_, fold), value in values.items():
                by_fold[fold].append(value)
            samples = map(fmean, by_fold.values())
        runs = [run for run in self.runs_of(dataset, self.methods, variant) if run["status"] == "ok"]
        ratio = fmean(run["test_rows"] / run["train_rows"] for run in runs)
        if split.get("kind") == "per_class":  # such draws overlap only as far as they use up the data set
            drawn = (split["train"] + split["test"]) * entry["profile"]["labels"]
            ratio *= min(1, drawn / entry["profile"]["rows"])
        return corrected_mean(np.fromiter(samples, float), ratio)

    def dataset_label(self, dataset: str, variant: str | None = None) -> str:
        """The name to show: it says when the data is synthetic or a substitute."""
        nature = self.results.datasets.get(dataset, {}).get("nature") or "real"
        name = f"{dataset}, {variant}" if variant else dataset
        return name if nature == "real" else f"{name} ({nature})"

    def method_label(self, method: str) -> str:
        """The name to show: it says when the method is reconstructed or a stand-in."""
        basis = self.results.methods.get(method, {}).get("basis")
        return f"{method} ({basis})" if basis in MARKED_BASES else method

    def colour(self, method: str) -> str:
        return COLOURS[self._places[method] % len(COLOURS)]

    def marker(self, method: str) -> str:
        return MARKERS[self._places[method] % len(MARKERS)]


@lru_cache(maxsize=1)
def summarise(results: Results) -> Summary:
    """The one Summary that all sections share."""
    return Summary(results)
