"""Lookups over a study's results: values by fold, means, paired differences and labels.

    summary = summarise(results)
    summary.mean("medical", "clml", "micro_f1")
    summary.difference("wikipedia", "bimodal_logistic", "unimodal_logistic", "map", "classes=*")

The lookups share their parameters. `dataset` and `method` are names in the study, and a list of methods or
metrics stands for their average. A `variant` is a key, or a shell-style pattern whose matches are averaged
within each fold: variants share rows, so they are never counted as further samples. None means the whole
data set, or all its variants if the study leaves the whole set out.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, cached_property, lru_cache, partial
from itertools import permutations
from statistics import fmean
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from mlcbench.data.predictions import MANY_LABELS
from mlcbench.evaluate.registry import LISTED_METRIC, METRICS
from mlcbench.evaluate.rules import Decision
from mlcbench.evaluate.significance import ALPHA, Effect, bootstrap_interval, corrected_mean
from mlcbench.registry import METHODS
from mlcbench.report.results import Results, Run, RunFigure

Fold: TypeAlias = tuple[int, int]  # repeat, fold
Folds: TypeAlias = dict[Fold, float]
Columns: TypeAlias = dict[str, np.ndarray]
Names: TypeAlias = str | Sequence[str]

RESAMPLE = -1  # stands for the repeat in the key of a bootstrap resample
FIXED_SPLITS = ("given", "interleaved", "time")
RARE_FROM_LABELS = 100  # from here on, the metrics of rare labels are shown unasked
RUN_KEYS = ("dataset", "variant", "method")
RANK_BY = ["average_precision", "map"]
MARKED_BASES = {
    "reconstructed": "was rebuilt from an incomplete description",
    "stand-in": "takes the place of one that could not be rebuilt",
}
MARKED_NATURES = {
    "synthetic": "Synthetic data, whose results say nothing about real data",
    "substitute": "Substitute data, whose results are not comparable with those on the original",
}


@dataclass(frozen=True)
class Estimate:
    """A metric's mean over folds."""

    mean: float
    spread: float | None  # the standard deviation over folds; None for one fold
    complete: bool  # False if some fold's run did not finish


def listed(names: Names) -> list[str]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def joined(names: Names) -> str:
    """How an average of several methods or metrics is shown."""
    return " & ".join(listed(names))


def counted(number: int, noun: str) -> str:
    """Such as `1 fold` or `1,200 runs`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rule_options(decision: Decision) -> dict[str, object]:
    """A decision rule with the settings that apply to it, as a study file writes them."""
    options = {key: value for key, value in vars(decision).items() if value is not None}
    return {
        key: value
        for key, value in options.items()
        if key != "metric" or decision.rule in ("tuned", "held_out")
    }


def direction(metric: Names) -> int:
    """1 if more is better, -1 if less is."""
    return METRICS[listed(metric)[0]].sign


def combine(parts: Sequence[Folds], weights: Iterable[float] | None = None) -> Folds:
    """The weighted sum (by default the mean) of several series, on the folds that all of them have."""
    if len(parts) <= 1 and weights is None:
        return dict(sorted(parts[0].items())) if parts else {}
    shares = [1 / len(parts)] * len(parts) if weights is None else list(weights)
    return {
        key: sum(share * part[key] for share, part in zip(shares, parts, strict=True))
        for key in sorted(set(parts[0]).intersection(*parts[1:]))
    }


def mean_of(samples: Folds) -> float:
    """The mean over folds, without any bootstrap resamples."""
    return fmean(value for (repeat, _), value in samples.items() if repeat != RESAMPLE)


def _columns(table: pa.Table) -> Columns:
    return {name: table[name].to_numpy() for name in table.column_names if name not in RUN_KEYS}


class Summary:
    """One study's results, indexed.

    metrics: those measured, in the order to show them.
    datasets: those that were read.
    ranked_datasets, ranked_methods: those that the study wants in its ranking.
    floor: the `prior` that was added to the study, as a list of one; or empty.
    runs: by (dataset, variant, method).
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        self._values: dict[tuple[str, str, str, str], Folds] = defaultdict(dict)
        columns = (*RUN_KEYS, "metric", "repeat", "fold", "value")
        for row in zip(*(results.metrics[name].to_pylist() for name in columns), strict=True):
            self._values[row[:4]][row[4:6]] = row[6]
        self.runs: dict[tuple[str, str, str], list[Run]] = {}
        for run in sorted(results.runs.to_pylist(), key=lambda run: (run["repeat"], run["fold"])):
            self.runs.setdefault((run["dataset"], run["variant"], run["method"]), []).append(run)

        study, measured = results.study, {key[3] for key in self._values}
        many = any(len(data.label_names) >= RARE_FROM_LABELS for data in results.datasets.values())
        usual = [name for name, metric in METRICS.items() if many or metric.also_needs != "training labels"]
        is_listed = any(
            len(data.label_names) > MANY_LABELS for data in results.datasets.values() if data.ranked
        )
        default = [LISTED_METRIC] * is_listed + RANK_BY
        wanted = [*listed(study.rank_by or default), *study.metrics, *RANK_BY, *usual]
        self.metrics = [name for name in dict.fromkeys(wanted) if name in measured]
        self.datasets = [name for name, data in results.datasets.items() if not data.not_run]
        self.methods = list(results.methods)
        self.ranked_datasets = [name for name, data in results.datasets.items() if data.ranked]
        self.ranked_methods = [name for name, entry in results.methods.items() if entry.ranked]
        self.floor = [name for name, entry in results.methods.items() if entry.floor]
        self._bootstrap = cache(partial(self.first_fold, "bootstrap"))

    def variants(self, dataset: str, pattern: str | None = "*") -> list[str]:
        """The data set's variant keys that match, in the study's order."""
        keys = list(self.results.datasets[dataset].variants) if dataset in self.results.datasets else [""]
        if pattern is None:
            return [""] if "" in keys else keys
        return [pattern] if pattern in keys else [key for key in keys if fnmatchcase(key, pattern)]

    def runs_of(self, dataset: str, method: Names, variant: str | None = None) -> list[Run]:
        """The rows of the runs table, whatever their status."""
        keys = [(dataset, key, name) for key in self.variants(dataset, variant) for name in listed(method)]
        return [run for key in keys for run in self.runs.get(key, [])]

    def finished_runs(self, dataset: str, method: Names, variant: str | None = None) -> list[Run]:
        """The runs that gave a result."""
        return [run for run in self.runs_of(dataset, method, variant) if run["status"] == "ok"]

    def finished(self, dataset: str, method: Names, variant: str | None = None) -> bool:
        """Whether every run gave a result."""
        return all(run["status"] == "ok" for run in self.runs_of(dataset, method, variant))

    def run_mean(self, dataset: str, method: Names, figure: RunFigure, variant: str | None = None) -> float:
        """The mean of a column of the runs table over the finished runs; NaN if they have none."""
        values = [run.get(figure) for run in self.finished_runs(dataset, method, variant)]
        return fmean([value for value in values if isinstance(value, int | float)] or [np.nan])

    def methods_on(self, dataset: str, variant: str | None = None) -> list[str]:
        """The methods that the study tried there."""
        return [method for method in self.methods if self.runs_of(dataset, method, variant)]

    def metrics_of(self, method: str) -> set[str]:
        """Those that were measured for it anywhere."""
        return self._metrics_by_method[method]

    @cached_property
    def _metrics_by_method(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for _, _, method, metric in self._values:
            found[method].add(metric)
        return found

    def entries_of(self, *registered: str) -> list[str]:
        """The study's names for these registered methods."""
        return [name for name, entry in self.results.methods.items() if entry.method in registered]

    def family(self, package: str) -> list[str]:
        """The study's methods that come from this sub-package of `methods`."""
        return self.entries_of(*(name for name in METHODS if METHODS[name].startswith(f"methods.{package}.")))

    def twins(self, methods: Sequence[str], setting: str) -> list[tuple[str, str]]:
        """The ordered pairs of `methods` that differ in `setting` alone: a parameter, or `decision`."""
        rest, own = {}, {}
        for name in methods:
            entry = self.results.methods[name]
            # mlsmote_clml is clml with a resampler among its parameters.
            method = entry.method.removeprefix("mlsmote_"), entry.candidates
            rest[name] = {**entry.params, "": method, "decision": entry.decision}
            own[name] = rest[name].pop(setting, None)
        return [(a, b) for a, b in permutations(methods, 2) if rest[a] == rest[b] and own[a] != own[b]]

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

    def samples(self, dataset: str, method: Names, metric: Names, variant: str | None = None) -> Folds:
        """What `effect` needs for an interval: the folds, and for a single split its bootstrap resamples."""
        values, keys = self.folds(dataset, method, metric, variant), self.variants(dataset, variant)
        # Variants that share rows are resampled separately, so their average would look too sure.
        if not values or len(keys) > 1 or len(self._distinct_splits(dataset, values)) > 1:
            return values
        tables = [self._bootstrap(dataset, name, keys[0]) for name in listed(method)]
        columns = [table.get(measure, ()) for table in tables for measure in listed(metric)]
        return values | combine([{(RESAMPLE, n): float(v) for n, v in enumerate(one)} for one in columns])

    def _distinct_splits(self, dataset: str, samples: Folds) -> list[float]:
        """A value for each split. Repeats of a fixed split test the same rows again, so they are averaged."""
        fixed, splits = self.results.datasets[dataset].split.kind in FIXED_SPLITS, defaultdict(list)
        for (repeat, fold), value in samples.items():
            if repeat != RESAMPLE:
                splits[0 if fixed else repeat, fold].append(value)
        return list(map(fmean, splits.values()))

    def estimate(
        self, dataset: str, method: Names, metric: Names, variant: str | None = None
    ) -> Estimate | None:
        """The mean and spread over the folds that have the metric; None if none has."""
        values = list(self.folds(dataset, method, metric, variant).values())
        if not values:
            return None
        mean = fmean(values)
        squares = sum((value - mean) ** 2 for value in values)
        spread = (squares / (len(values) - 1)) ** 0.5 if len(values) > 1 else None
        return Estimate(mean, spread, self.finished(dataset, method, variant))

    def mean(self, dataset: str, method: Names, metric: Names, variant: str | None = None) -> float | None:
        """The mean over folds; None unless every run finished, so that means are always comparable."""
        estimate = self.estimate(dataset, method, metric, variant)
        return estimate.mean if estimate and estimate.complete else None

    def difference(
        self, dataset: str, method: Names, rival: Names, metric: Names, variant: str | None = None
    ) -> Effect | None:
        """The mean lead over `rival`; None unless both finished. Positive is better, for a loss too."""
        if not self.finished(dataset, [*listed(method), *listed(rival)], variant):
            return None
        pair = [self.samples(dataset, name, metric, variant) for name in (method, rival)]
        leads = combine(pair, (direction(metric), -direction(metric)))
        return self.effect(dataset, leads, variant) if leads else None

    def effect(
        self, dataset: str, samples: Folds, variant: str | None = None, alpha: float = ALPHA
    ) -> Effect:
        """The mean of any series over a data set's folds, with an interval at the level 1 − `alpha`."""
        data, values = self.results.datasets[dataset], self._distinct_splits(dataset, samples)
        if len(values) == 1:
            return bootstrap_interval(
                values[0], [v for key, v in samples.items() if key[0] == RESAMPLE], alpha
            )
        runs = self.finished_runs(dataset, self.methods, variant)
        ratio = fmean(run["test_rows"] / run["train_rows"] for run in runs)
        if data.split.kind == "per_class":  # such draws overlap only as far as they use up the data set
            drawn = (data.split.train + data.split.test) * data.profile["labels"]
            ratio *= min(1, drawn / data.profile["rows"])
        return corrected_mean(values, ratio, alpha)

    def artefact(self, name: str, dataset: str, method: str, variant: str = "") -> dict[Fold, Columns]:
        """The columns of the artefact `name` on each fold, in order; empty if the method wrote none."""
        table = self.results.artefact(name, dataset, variant, method)
        if not table:
            return {}
        columns = _columns(table)
        folds = np.column_stack([columns["repeat"], columns["fold"]])
        rows = {(int(r), int(f)): (folds == (r, f)).all(axis=1) for r, f in np.unique(folds, axis=0)}
        return {fold: {key: values[rows[fold]] for key, values in columns.items()} for fold in rows}

    def first_fold(self, name: str, dataset: str, method: str, variant: str = "") -> Columns:
        """The columns of the artefact `name` on the first fold that has it; empty if none has."""
        return next(iter(self.artefact(name, dataset, method, variant).values()), {})

    def label_counts(self, dataset: str, methods: Sequence[str]) -> dict[str, Columns]:
        """The columns of the labels table on the whole data set, for each method that finished every fold."""
        rows = self._label_rows
        kept = [name for name in methods if (dataset, "", name) in rows and self.finished(dataset, name, "")]
        return {name: _columns(self.results.labels.take(rows[dataset, "", name])) for name in kept}

    @cached_property
    def _label_rows(self) -> dict[tuple[str, ...], pa.Array]:
        keys, table = list(RUN_KEYS), self.results.labels
        numbered = table.select(keys).append_column("row", [np.arange(table.num_rows)])
        groups = numbered.group_by(keys, use_threads=False).aggregate([("row", "list")])
        places = zip(*(groups[key].to_pylist() for key in keys), strict=True)
        return {place: rows.values for place, rows in zip(places, groups["row_list"], strict=True)}

    def dataset_label(self, dataset: str, variant: str | None = None) -> str:
        """The name to show: it says when the data is synthetic or a substitute."""
        name, nature = f"{dataset}, {variant}" if variant else dataset, self.results.datasets[dataset].nature
        return f"{name} ({nature})" if nature in MARKED_NATURES else name

    def method_label(self, method: str) -> str:
        """The name to show: it says when the method is reconstructed, a stand-in or the added floor."""
        mark = "floor" if method in self.floor else self.results.methods[method].basis
        return f"{method.removesuffix(' (floor)')} ({mark})" if mark in (*MARKED_BASES, "floor") else method


@lru_cache(maxsize=1)
def summarise(results: Results) -> Summary:
    """The one Summary of `results` that all sections share."""
    return Summary(results)
