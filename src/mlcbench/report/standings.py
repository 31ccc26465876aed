"""Complete tables of means, so that ranks and tests never mix different sets of data sets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlcbench.evaluate.significance import rank_table
from mlcbench.report.summary import Names, Summary, direction


@dataclass(frozen=True)
class Standings:
    """Every one of `methods`, best mean rank first, finished every one of `datasets`."""

    metric: Names
    datasets: list[str]
    methods: list[str]
    merits: np.ndarray  # data sets × methods; negated for a loss, so that more is better
    mean_ranks: np.ndarray
    other_datasets: list[str]  # left out, because some of these methods have no result there
    other_methods: list[str]  # left out, because they have no result on some of these data sets

    @property
    def means(self) -> np.ndarray:
        """Each method's mean over the data sets, on the metric's own scale."""
        return direction(self.metric) * self.merits.mean(axis=0)

    def left_out(self, summary: Summary) -> str:
        """Sentences that name what was left out; empty if nothing was."""
        unscored = [
            summary.method_label(method)
            for method in self.other_methods
            if any(summary.finished_runs(name, method) for name in self.datasets)
            and not any(summary.folds(name, method, self.metric) for name in self.datasets)
        ]
        datasets = [summary.dataset_label(name) for name in self.other_datasets]
        incomplete = [name for name in map(summary.method_label, self.other_methods) if name not in unscored]
        groups = {
            "Data sets left out, because some method has no complete result there": datasets,
            "Methods left out, because they lack a complete result on some of these data sets": incomplete,
            f"Methods left out, because they give no scores, which {self.metric} needs": unscored,
        }
        return " ".join(f"{why}: {', '.join(names)}." for why, names in groups.items() if names)


def standings(
    summary: Summary,
    metric: Names,
    datasets: Sequence[str],
    methods: Sequence[str],
    variant: str | None = None,
    keep_methods: bool = False,
) -> Standings | None:
    """The largest table of `datasets` × `methods` with no hole. `keep_methods` drops no method."""
    means = [[summary.mean(dataset, method, metric, variant) for method in methods] for dataset in datasets]
    merits = direction(metric) * np.array(means, dtype=float).reshape(len(datasets), len(methods))
    known = ~np.isnan(merits)
    # Either drop the data sets with holes, or keep one method's data sets and drop the methods with holes.
    choices = [known.all(axis=1)]
    if not keep_methods:
        choices += [known[:, known.any(axis=0)].all(axis=1), *known.T]

    def size(rows: np.ndarray) -> tuple[bool, int]:
        columns = known[rows].all(axis=0).sum()
        return bool(rows.any() and columns > 1), rows.sum() * columns

    rows = max(choices, key=size)
    if not rows.any() or not methods:
        return None
    columns = np.flatnonzero(known[rows].all(axis=0))
    table = merits[rows][:, columns]
    mean_ranks = rank_table(table).mean(axis=0)
    order = np.lexsort((-table.mean(axis=0), mean_ranks))
    kept = [methods[column] for column in columns[order]]
    return Standings(
        metric,
        [dataset for dataset, used in zip(datasets, rows, strict=True) if used],
        kept,
        table[:, order],
        mean_ranks[order],
        [dataset for dataset, used in zip(datasets, rows, strict=True) if not used],
        [method for method in methods if method not in kept],
    )


def study_standings(summary: Summary, metric: str, datasets: Sequence[str] | None = None) -> Standings | None:
    """The standings of the study's ranked methods, on the `datasets` (default: ranked) that have `metric`."""
    datasets = summary.ranked_datasets if datasets is None else datasets
    methods = summary.ranked_methods
    datasets = [d for d in datasets if any(summary.folds(d, method, metric) for method in methods)]
    methods = [method for method in methods if any(summary.runs_of(d, method) for d in datasets)]
    return standings(summary, metric, datasets, methods)


def rankings(summary: Summary) -> list[Standings]:
    """The study's ranking; and one more for data sets that lack its metric, as those with two views do."""
    found, waiting = [], summary.ranked_datasets
    for metric in summary.metrics:
        if table := study_standings(summary, metric, waiting):
            found.append(table)
            waiting = [name for name in waiting if name not in table.datasets + table.other_datasets]
    return found
