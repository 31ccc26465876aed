"""The label dependency paper: its comparison, and how NN_AD_Omega's training converges."""

from math import ceil
from statistics import median

from mlcbench.report.blocks import Block, Canvas, Cell, Figure, Note, Row, Section, Table
from mlcbench.report.generic import cells, difference_table, metric_label, panels, style
from mlcbench.report.learned.label_closeness import learning_omega
from mlcbench.report.results import Results
from mlcbench.report.sections.missing_labels import SHOWN_METRICS as PAPER_METRICS
from mlcbench.report.summary import Summary, summarise

LEADING_METRICS = ("average_precision", "ranking_loss", "macro_auc", "example_f1")
INERT_SHARE = 0.03  # of the objective; up to 2.4%, the penalty left average precision on CAL500 as it was


def section(results: Results) -> Section | None:
    """None unless an nn_ad_omega that learns its Ω has results."""
    summary = summarise(results)
    family, main = summary.family("label_dependency"), learning_omega(summary)
    datasets = [name for name in summary.datasets if main and summary.folds(name, main, "coverage", "")]
    if not main or not datasets:
        return None
    blocks: list[Block] = []
    if pairs := [(main, rival) for rival in family if rival != main]:
        shown = family + summary.floor
        rows: list[Row] = [
            [summary.dataset_label(name), metric_label(metric), *cells(summary, (name, ""), shown, metric)]
            for name in datasets
            for metric in (*PAPER_METRICS, "macro_auc")
        ]
        caption = (
            "The paper's nine metrics and the AUC averaged over labels: mean and spread over the splits."
        )
        columns = ["Data set", "Metric", *map(summary.method_label, shown)]
        blocks.append(Table("label_dependency_comparison", caption, columns, rows).without_empty_columns())
        caption = "NN_AD_Omega's lead, with paired 95% intervals. Positive is better."
        blocks.append(
            difference_table(summary, "label_dependency_leads", caption, pairs, LEADING_METRICS, datasets)
        )
    blocks += _penalty(summary, datasets, main)
    blocks += [_convergence(summary, datasets, main), *_epochs(summary, datasets, main, family)]
    return Section("Label dependency", blocks)


def _penalty(summary: Summary, datasets: list[str], method: str) -> list[Block]:
    notes, rows = list[Note](), list[Row]()
    for dataset in datasets:
        for variant in summary.variants(dataset):
            fits = summary.artefact("penalty", dataset, method, variant).values()
            if not (shares := [float(fit["share"][0]) for fit in fits]):
                continue
            label, inert = summary.dataset_label(dataset, variant), sum(one < INERT_SHARE for one in shares)
            rows.append([label, *(Cell(pick(shares)) for pick in (min, median, max))])
            if inert:
                text = (
                    f"On {label}, Ω's penalty is under {INERT_SHARE:.0%} of the objective in {inert} of "
                    f"{len(shares)} fits. It is nearly inert there, so those fits say little about Ω."
                )
                notes.append(Note(text, warning=True))
    caption = (
        "The share of NN_AD_Omega's objective that is Ω's penalty, at the setting and epoch of each split."
    )
    return [*notes, Table("label_dependency_penalty", caption, ["Data set", "Least", "Median", "Most"], rows)]


def _convergence(summary: Summary, datasets: list[str], method: str) -> Figure:
    tracked = summary.results.methods[method].params["track_objective"]
    column, y_label = ("objective", "Objective, dropout off") if tracked else ("loss", "Training loss")

    def draw(canvas: Canvas) -> None:
        for axes, dataset in zip(panels(canvas, len(datasets), 4), datasets, strict=True):
            for history in summary.artefact("history", dataset, method).values():
                epochs, values, kept = history["epoch"], history[column], history["kept"]
                axes.plot(epochs, values, color=style(summary, method)["color"], alpha=0.7, linewidth=1)
                axes.plot(epochs[kept], values[kept], "o", color="black", markersize=3.5)
            axes.set(title=summary.dataset_label(dataset), xlabel="Epoch", ylabel=y_label)
            axes.locator_params(axis="x", integer=True)
        canvas.suptitle(summary.method_label(method))

    caption = "One curve for each split, at the settings chosen there. A dot marks the epoch that was kept."
    size = (1 + 3 * min(4, len(datasets)), 0.6 + 2.4 * ceil(len(datasets) / 4))
    return Figure("label_dependency_convergence", caption, draw, size)


def _epochs(summary: Summary, datasets: list[str], main: str, family: list[str]) -> list[Block]:
    notes, rows = list[Note](), list[Row]()
    for dataset in datasets:
        for method in family:
            fits, label = (
                summary.artefact("history", dataset, method).values(),
                summary.dataset_label(dataset),
            )
            spans = [(int(fit["epoch"][fit["kept"]][0]), len(fit["epoch"])) for fit in fits]
            if method == main and (early := sum(kept == 1 for kept, _ in spans)):
                text = (
                    f"On {label}, {early} of {len(spans)} fits kept their first epoch. Ω is first updated "
                    "after it, so a learned Ω had no part in their scores."
                )
                notes.append(Note(text, warning=True))
            if spans:
                rows.append([label, summary.method_label(method), ", ".join(f"{a} of {b}" for a, b in spans)])
    columns = ["Data set", "Method", "Epoch kept, of those run"]
    return [*notes, Table("label_dependency_epochs", "Early stopping on each split", columns, rows, True)]
