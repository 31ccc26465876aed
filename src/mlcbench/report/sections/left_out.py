"""What the evaluation left out of a metric, or could not compute."""

from collections import Counter, defaultdict
from typing import Any

from mlcbench.report.blocks import Section, Table
from mlcbench.report.results import Results
from mlcbench.report.summary import summarise


def section(results: Results) -> Section:
    summary = summarise(results)
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    main = {name: summary.variants(name, None) for name in results.datasets}
    names = ("dataset", "variant", "method", "note", "count")
    for dataset, variant, method, note, count in zip(
        *(results.notes[n].to_pylist() for n in names), strict=True
    ):
        if variant in main[dataset]:
            totals[dataset, note][method] += count
    rows: list[list[Any]] = []
    for (dataset, note), by_method in totals.items():
        finished = {
            method: count
            for method in summary.methods
            if (count := sum(run["status"] == "ok" for run in summary.runs_of(dataset, method)))
        }
        whose = (
            "all" if by_method.keys() >= finished.keys() else ", ".join(map(summary.method_label, by_method))
        )
        mean = by_method.total() / max(1, sum(finished.get(method, 0) for method in by_method))
        rows.append([summary.dataset_label(dataset), note, round(mean, 1), whose])
    caption = "Counts are the mean over test folds. notes.parquet has each fold and variant."
    return Section(
        "Left out of metrics", [Table("left_out", caption, ["Data set", "Case", "Count", "Methods"], rows)]
    )
