"""What the decision rule `precision` reached on the test rows, and the recall that it gave up."""

from statistics import fmean

from mlcbench.report.blocks import Cell, Entry, Section, Table
from mlcbench.report.generic import number_cell
from mlcbench.report.results import Results
from mlcbench.report.summary import summarise

CAPTION = (
    "Micro precision and recall on the test rows, as means over folds. For comparison, the same scores are "
    "also cut where micro-F1 is best on the same training rows."
)


def section(results: Results) -> Section:
    """A row for each data set and each method with that rule."""
    summary = summarise(results)
    rows: list[dict[str, Entry]] = []
    for dataset in summary.datasets:
        for method, entry in results.methods.items():
            if entry.floor or not isinstance(target := entry.decision.value, float):
                continue
            usual = summary.artefact("best_f1", dataset, method)
            recall = summary.mean(dataset, method, "micro_recall", "")
            if entry.decision.rule == "precision" and usual and recall is not None:
                without = fmean(fold["micro_recall"][0] for fold in usual.values())
                rows.append(
                    {
                        "Data set": summary.dataset_label(dataset),
                        "Method": summary.method_label(method),
                        "Target": target,
                        "Precision": number_cell(summary.mean(dataset, method, "micro_precision", "")),
                        "Recall": Cell(recall),
                        "Recall at best F1": Cell(without),
                        "Recall given up": Cell(without - recall),
                    }
                )
    return Section("The cost of precision", [Table.of("precision_cost", CAPTION, rows)])
