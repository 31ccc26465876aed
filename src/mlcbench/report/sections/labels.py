"""Where the errors are: each label's precision and recall, and the labels that are never predicted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcbench.report.blocks import Block, Section, Table
from mlcbench.report.results import Results
from mlcbench.report.standings import ranked
from mlcbench.report.summary import Summary, summarise

SHOWN_LABELS = 50
NAMED_LABELS = 5


@dataclass(frozen=True)
class Counts:
    """One data set's test counts. `predicted` and `correct` are labels × methods."""

    dataset: str
    methods: list[str]
    labels: list[str]
    support: np.ndarray
    predicted: np.ndarray
    correct: np.ndarray

    def never_predicted(self, method: str) -> np.ndarray:
        """The labels that have test positives and were never predicted, commonest first."""
        unused = np.flatnonzero((self.support > 0) & (self.predicted[:, self.methods.index(method)] == 0))
        return unused[np.argsort(-self.support[unused], kind="stable")]


def section(results: Results) -> Section:
    summary = summarise(results)
    counts = list(_counts(summary))
    blocks: list[Block] = [_never_counts(summary, counts), _never_names(summary, counts)]
    return Section("Labels", blocks + [_by_label(summary, entry) for entry in counts])


def _counts(summary: Summary) -> Iterator[Counts]:
    table = summary.results.labels
    if not table.num_rows:
        return
    places = table.select(["dataset", "variant", "method"]).append_column("row", [np.arange(table.num_rows)])
    groups = places.group_by(["dataset", "variant", "method"], use_threads=False).aggregate([("row", "list")])
    keys = zip(*(groups[name].to_pylist() for name in ("dataset", "variant", "method")), strict=True)
    rows = dict(zip(keys, groups["row_list"], strict=True))
    for dataset in summary.datasets:
        parts = {
            method: table.take(rows[dataset, "", method].values)
            for method in ranked(summary.results.methods) or summary.methods
            # Counts from fewer folds would not match the support.
            if (dataset, "", method) in rows and summary.finished(dataset, method, "")
        }
        if parts:
            first = next(iter(parts.values()))
            predicted, correct = (
                np.column_stack([part[name].to_numpy() for part in parts.values()])
                for name in ("predicted", "correct")
            )
            support = first["support"].to_numpy()
            yield Counts(dataset, list(parts), first["label"].to_pylist(), support, predicted, correct)


def _never_counts(summary: Summary, counts: list[Counts]) -> Table:
    totals = [f"{summary.dataset_label(c.dataset)}, of {np.count_nonzero(c.support):,}" for c in counts]
    rows: list[list[Any]] = [
        [summary.method_label(method)]
        + [len(entry.never_predicted(method)) if method in entry.methods else None for entry in counts]
        for method in summary.methods
        if any(method in entry.methods for entry in counts)
    ]
    caption = "How many of the labels that have test positives the method never predicted, on any fold."
    return Table("never_predicted", caption, ["Method", *totals], rows, title="Labels never predicted")


def _never_names(summary: Summary, counts: list[Counts]) -> Table:
    rows: list[list[Any]] = []
    for entry in counts:
        for method in entry.methods:
            unused = entry.never_predicted(method)
            if names := ", ".join(f"{entry.labels[i]} ({entry.support[i]:,})" for i in unused[:NAMED_LABELS]):
                rows.append(
                    [summary.dataset_label(entry.dataset), summary.method_label(method), len(unused), names]
                )
    columns = ["Data set", "Method", "Never predicted", "The commonest of them (support)"]
    return Table("never_predicted_labels", "Which labels are never predicted", columns, rows, folded=True)


def _by_label(summary: Summary, counts: Counts) -> Table:
    order = np.argsort(counts.correct.max(axis=1) - counts.support, kind="stable")
    with np.errstate(invalid="ignore"):
        shares = np.dstack([counts.correct / counts.predicted, counts.correct / counts.support[:, None]])
    shares = shares.reshape(len(order), -1)[order].round(3)
    figures = np.where(np.isnan(shares), np.array(None), shares).tolist()
    rows = [[counts.labels[i], int(counts.support[i]), *row] for i, row in zip(order, figures, strict=True)]
    name = summary.dataset_label(counts.dataset)
    columns = [f"Label of {name}", "Support"]
    columns += [
        f"{summary.method_label(m)} {what}" for m in counts.methods for what in ("precision", "recall")
    ]
    caption = (
        "Test counts are summed over folds. Labels with the most positives that even the best method misses "
        "come first. A label that is never predicted has no precision."
    )
    title = f"Each label of {name}"
    return Table(f"labels_{counts.dataset}", caption, columns, rows, True, title, SHOWN_LABELS, decimals=2)
