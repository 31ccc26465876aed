"""The data sets: their profile, how they were split, and whose they are."""

from statistics import fmean
from typing import Any

from mlcbench.report.blocks import Cell, Section, Table
from mlcbench.report.results import Record, Results
from mlcbench.report.summary import Summary, counted, summarise

# Each field's heading and its decimals.
PROFILE = {
    **{"rows": ("Rows", 0), "features": ("Features", 0), "labels": ("Labels", 0)},
    **{"cardinality": ("Cardinality", 3), "density": ("Density", 3), "label_sets": ("Label sets", 0)},
    **{"mean_ir": ("MeanIR", 1), "max_ir": ("MaxIR", 1), "scumble": ("SCUMBLE", 3)},
    "unknown_share": ("Unknown", 3),
}
CAPTION = (
    "Cardinality is labels per row. MeanIR and MaxIR are the mean and the largest ratio of the commonest "
    "label's count to a label's. SCUMBLE is how often rare and common labels share a row."
)


def section(results: Results) -> Section:
    summary = summarise(results)
    entries = {summary.dataset_label(name): results.datasets[name] for name in summary.datasets}
    keys = [key for key in PROFILE if any(entry["profile"].get(key) for entry in entries.values())]
    profiles: list[list[Any]] = [
        [label, *(_figure(entry["profile"].get(key), PROFILE[key][1]) for key in keys)]
        for label, entry in entries.items()
    ]
    sources: list[list[Any]] = [
        [
            summary.dataset_label(name),
            *_protocol(summary, name),
            *(results.datasets[name].get(key) or None for key in ("note", "credit")),
        ]
        for name in summary.datasets
    ]
    columns = ["Data set", "Split", "Training rows", "Test rows", "Note", "Credit"]
    return Section(
        "Data",
        [
            Table("data_profile", CAPTION, ["Data set", *(PROFILE[key][0] for key in keys)], profiles),
            Table(
                "data_sources", "Rows are those of an average fold.", columns, sources
            ).without_empty_columns(),
        ],
    )


def _figure(value: float | None, digits: int) -> Cell | None:
    return None if value is None else Cell(value, digits=digits)


def split_words(split: Record) -> str:
    words = [str(split.get("kind", "stratified")).replace("_", " ")]
    if "folds" in split:
        words.append(counted(split["folds"], "fold"))
    if "test_share" in split:
        words.append(f"{split['test_share']:.0%} test")
    if split.get("repeats", 1) > 1:
        words.append(counted(split["repeats"], "repeat"))
    return ", ".join(words)


def _protocol(summary: Summary, dataset: str) -> list[Any]:
    runs = [run for run in summary.runs_of(dataset, summary.methods) if run["status"] == "ok"]
    sizes = [round(fmean(run[key] for run in runs)) if runs else None for key in ("train_rows", "test_rows")]
    return [split_words(summary.results.datasets[dataset].get("split") or {}), *sizes]
