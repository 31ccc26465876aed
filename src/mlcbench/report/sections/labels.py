"""Where the errors are: each label's precision and recall, and the labels that are never predicted."""

from collections import defaultdict
from typing import Any, TypeAlias

from mlcbench.report.blocks import Block, Cell, Section, Table
from mlcbench.report.results import Results
from mlcbench.report.standings import ranked
from mlcbench.report.summary import Summary, summarise

Counts: TypeAlias = dict[str, tuple[int, int, int]]  # support, predicted and correct, by label

SHOWN_LABELS = 50
NAMED_LABELS = 5


def section(results: Results) -> Section:
    summary = summarise(results)
    methods = set(ranked(results.methods) or results.methods)
    counts: dict[str, dict[str, Counts]] = defaultdict(lambda: defaultdict(dict))
    names = ("dataset", "variant", "method", "label", "support", "predicted", "correct")
    for row in zip(*(results.labels[name].to_pylist() for name in names), strict=True):
        if not row[1] and row[2] in methods:
            counts[row[0]][row[2]][row[3]] = row[4:]
    for dataset, by_method in counts.items():
        for method in list(by_method):  # counts from fewer folds would not match the support
            if any(run["status"] != "ok" for run in summary.runs_of(dataset, method, "")):
                del by_method[method]
    counts = {dataset: counts[dataset] for dataset in summary.datasets if counts.get(dataset)}
    blocks: list[Block] = [_never_counts(summary, counts), _never_names(summary, counts)]
    blocks += [_by_label(summary, dataset, by_method) for dataset, by_method in counts.items()]
    return Section("Labels", blocks)


def _never(counts: Counts) -> list[str]:
    """The labels that have test positives and were never predicted, commonest first."""
    unused = [label for label, (support, predicted, _) in counts.items() if support and not predicted]
    return sorted(unused, key=lambda label: -counts[label][0])


def _never_counts(summary: Summary, counts: dict[str, dict[str, Counts]]) -> Table:
    columns = ["Method"]
    for dataset, by_method in counts.items():
        present = sum(support > 0 for support, _, _ in next(iter(by_method.values())).values())
        columns.append(f"{summary.dataset_label(dataset)}, of {present:,}")
    rows: list[list[Any]] = [
        [summary.method_label(method)]
        + [len(_never(by_method[method])) if method in by_method else None for by_method in counts.values()]
        for method in summary.methods
        if any(method in by_method for by_method in counts.values())
    ]
    caption = "How many of the labels that have test positives the method never predicted, on any fold."
    return Table("never_predicted", caption, columns, rows, title="Labels never predicted")


def _never_names(summary: Summary, counts: dict[str, dict[str, Counts]]) -> Table:
    rows: list[list[Any]] = []
    for dataset, by_method in counts.items():
        for method, labels in by_method.items():
            if unused := _never(labels):
                names = ", ".join(f"{label} ({labels[label][0]:,})" for label in unused[:NAMED_LABELS])
                rows.append(
                    [summary.dataset_label(dataset), summary.method_label(method), len(unused), names]
                )
    columns = ["Data set", "Method", "Never predicted", "The commonest of them (support)"]
    return Table("never_predicted_labels", "Which labels are never predicted", columns, rows, folded=True)


def _by_label(summary: Summary, dataset: str, by_method: dict[str, Counts]) -> Table:
    first = next(iter(by_method.values()))
    missed = {
        label: support - max(counts[label][2] for counts in by_method.values())
        for label, (support, _, _) in first.items()
    }
    rows = []
    for label in sorted(first, key=lambda label: -missed[label]):
        row: list[Any] = [label, first[label][0]]
        for counts in by_method.values():
            support, predicted, correct = counts[label]
            row += [Cell(round(correct / n, 3), digits=2) if n else None for n in (predicted, support)]
        rows.append(row)
    name = summary.dataset_label(dataset)
    columns = [f"Label of {name}", "Support"]
    columns += [f"{summary.method_label(m)} {what}" for m in by_method for what in ("precision", "recall")]
    caption = (
        "Test counts are summed over folds. Labels with the most positives that even the best method misses "
        "come first. A label that is never predicted has no precision."
    )
    return Table(f"labels_{dataset}", caption, columns, rows, True, f"Each label of {name}", SHOWN_LABELS)
