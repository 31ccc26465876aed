"""The data sets: their profile, how they were split, and whose they are."""

from mlcbench.report.blocks import Entry, Section, Table
from mlcbench.report.captions import percent
from mlcbench.report.facts import SplitFacts
from mlcbench.report.generic import number_cell
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, counted, summarise

# Each field's heading and its decimals.
PROFILE = {
    **{"rows": ("Rows", 0), "features": ("Features", 0), "labels": ("Labels", 0)},
    **{"cardinality": ("Cardinality", 3), "density": ("Density", 3), "label_sets": ("Label sets", 0)},
    **{"mean_ir": ("MeanIR", 1), "max_ir": ("MaxIR", 1), "scumble": ("SCUMBLE", 3)},
    **{"unknown_share": ("Unknown", 3), "equal_rows": ("Equal rows", 0), "copies": ("Copies", 0)},
}
CAPTION = (
    "Cardinality is labels per row. MeanIR and MaxIR are the mean and the largest ratio of the commonest "
    "label's count to a label's. SCUMBLE is how often rare and common labels share a row."
)
COPIES = " Equal rows have the features of another row; copies are those that chance does not explain."


def profile_table(summary: Summary) -> Table:
    """The size and imbalance of each data set."""
    datasets = {summary.dataset_label(name): summary.results.datasets[name] for name in summary.datasets}
    shown = {key: PROFILE[key] for key in PROFILE if any(data.figure(key) for data in datasets.values())}
    rows: list[dict[str, Entry]] = [
        {"Data set": label, **{title: number_cell(data.figure(key), n) for key, (title, n) in shown.items()}}
        for label, data in datasets.items()
    ]
    return Table.of("data_profile", f"The data sets. {CAPTION}{COPIES * ('equal_rows' in shown)}", rows)


def section(results: Results) -> Section:
    """A table of profiles, and one of splits and sources."""
    summary, sources = summarise(results), list[dict[str, Entry]]()
    for name in summary.datasets:
        data, label = results.datasets[name], summary.dataset_label(name)
        sources.append(
            {
                "Data set": label,
                "Split": _split_words(data.split),
                "Training rows": number_cell(summary.run_mean(name, summary.methods, "train_rows"), 0),
                "Test rows": number_cell(summary.run_mean(name, summary.methods, "test_rows"), 0),
                "Note": data.note or None,
                "Credit": data.credit or None,
            }
        )
    table = Table.of("data_sources", "Rows are those of an average fold.", sources)
    return Section("Data", [profile_table(summary), table])


def _split_words(split: SplitFacts) -> str:
    words = [split.kind.replace("_", " ")]
    words += [counted(split.folds, "fold")] if split.folds else []
    words += [f"{percent(split.test_share)} test"] if split.test_share else []
    words += [counted(split.repeats, "repeat")] if split.repeats > 1 else []
    return ", ".join(words)
