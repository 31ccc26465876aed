"""What the evaluation left out of a metric, or could not compute."""

from collections import Counter, defaultdict

from mlcbench.report.blocks import Row, Section, Table
from mlcbench.report.results import Results
from mlcbench.report.summary import summarise


def section(results: Results) -> Section:
    """One row for each data set and note."""
    summary = summarise(results)
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in results.notes.to_pylist():
        if row["variant"] in summary.variants(row["dataset"], None):
            totals[row["dataset"], row["note"]][row["method"]] += row["count"]
    rows: list[Row] = []
    for (dataset, note), counts in totals.items():
        everyone = {run["method"] for run in summary.finished_runs(dataset, summary.methods)} <= counts.keys()
        mean = counts.total() / len(summary.finished_runs(dataset, list(counts)))
        whose = "all" if everyone else ", ".join(map(summary.method_label, counts))
        rows.append([summary.dataset_label(dataset), note, round(mean, 1), whose])
    caption = "Approximate fits are listed too. Counts are the mean over folds; notes.parquet has each one."
    table = Table("left_out", caption, ["Data set", "Case", "Count", "Methods"], rows)
    return Section("Left out of metrics", [table])
