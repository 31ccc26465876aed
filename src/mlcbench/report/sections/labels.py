"""Where the errors are: each label's precision and recall, and the labels that are never predicted."""

import numpy as np

from mlcbench.report.blocks import Row, Section, Table
from mlcbench.report.results import Results
from mlcbench.report.summary import Columns, Summary, summarise

SHOWN_LABELS = 50
NAMED_LABELS = 5


def section(results: Results) -> Section:
    """The labels that each ranked method never predicts, and a table of all labels for each data set."""
    summary = summarise(results)
    methods = [*summary.ranked_methods, *summary.floor] if summary.ranked_methods else summary.methods
    counts = {
        dataset: found for dataset in summary.datasets if (found := summary.label_counts(dataset, methods))
    }
    numbers: dict[str, dict[str, int | None]] = {method: {} for method in methods}
    named: list[Row] = []
    for dataset, by_method in counts.items():
        label = summary.dataset_label(dataset)
        heading = f"{label}, of {np.count_nonzero(next(iter(by_method.values()))['support']):,}"
        for method in methods:
            missed = _never_predicted(by_method[method]) if method in by_method else None
            numbers[method][heading] = None if missed is None else len(missed)
            if missed:
                commonest = ", ".join(f"{name} ({support:,})" for name, support in missed[:NAMED_LABELS])
                named.append([label, summary.method_label(method), len(missed), commonest])
    rows = [
        {"Method": summary.method_label(m), **row} for m, row in numbers.items() if {*row.values()} - {None}
    ]
    caption = "How many of the labels that have test positives the method never predicted, on any fold."
    columns = ["Data set", "Method", "Never predicted", "The commonest of them (support)"]
    blocks = [
        Table.of("never_predicted", caption, rows, title="Labels never predicted"),
        Table("never_predicted_labels", "Which labels are never predicted", columns, named, folded=True),
    ]
    return Section("Labels", blocks + [_by_label(summary, *item) for item in counts.items()])


def _never_predicted(counts: Columns) -> list[tuple[str, int]]:
    """The name and support of each label that has test positives and was never predicted, commonest first."""
    unused = (counts["support"] > 0) & (counts["predicted"] == 0)
    pairs = zip(counts["label"][unused], counts["support"][unused].tolist(), strict=True)
    return sorted(pairs, key=lambda pair: -pair[1])


def _by_label(summary: Summary, dataset: str, by_method: dict[str, Columns]) -> Table:
    counts = list(by_method.values())
    labels, support = counts[0]["label"], counts[0]["support"]
    order = np.argsort(np.max([one["correct"] for one in counts], axis=0) - support, kind="stable")
    with np.errstate(invalid="ignore"):
        shares = [one["correct"] / one[total] for one in counts for total in ("predicted", "support")]
    rounded = np.column_stack(shares)[order].round(3)
    figures = np.where(np.isnan(rounded), np.array(None), rounded).tolist()
    rows = [[labels[i], int(support[i]), *row] for i, row in zip(order, figures, strict=True)]
    name = summary.dataset_label(dataset)
    measures = [f"{summary.method_label(m)} {what}" for m in by_method for what in ("precision", "recall")]
    caption = (
        "Test counts are summed over folds. Labels with the most positives that even the best method misses "
        "come first. A label that is never predicted has no precision."
    )
    columns, title = [f"Label of {name}", "Support", *measures], f"Each label of {name}"
    return Table(f"labels_{dataset}", caption, columns, rows, True, title, SHOWN_LABELS, decimals=2)
