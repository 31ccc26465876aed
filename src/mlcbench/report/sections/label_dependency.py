"""The label dependency paper's tables and figures, and the control that keeps Ω frozen."""

from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from mlcbench.report.blocks import Block, Cell, Figure, Note, Section, Table
from mlcbench.report.generic import Point, cells, difference_table, metric_label, panels, sweep_figure
from mlcbench.report.label_closeness import agreement, closeness, closest_table, heat_map
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

FAMILY = ("nn_ad_omega", "nn_ad", "crbm", "c2ae")
PAPER_METRICS = (
    *("one_error", "coverage", "ranking_loss", "average_precision", "example_auc"),
    *("example_precision", "example_recall", "example_f1", "jaccard"),
)
LEADING_METRICS = ("average_precision", "ranking_loss", "macro_auc", "example_f1")


def section(results: Results) -> Section | None:
    summary = summarise(results)
    family = [name for name, entry in results.methods.items() if entry["method"] in FAMILY]
    omegas = [name for name in family if results.methods[name]["method"] == "nn_ad_omega"]
    main = next((name for name in omegas if not results.methods[name]["params"]["frozen"]), None)
    datasets = [name for name in summary.datasets if main and summary.folds(name, main, "coverage", "")]
    blocks: list[Block] = []
    if main and datasets:
        if rivals := [name for name in family if name != main]:
            caption = "NN_AD_Omega's lead, with paired 95% intervals. Positive is better."
            pairs = [(main, rival) for rival in rivals]
            blocks += [
                _comparison(summary, datasets, family),
                difference_table(
                    summary, "label_dependency_leads", caption, pairs, LEADING_METRICS, datasets
                ),
            ]
        blocks += _training(summary, datasets, main, family) + _omega(summary, datasets, main, omegas)
    for dataset in summary.datasets:
        blocks += _missing_labels(summary, dataset)
    return Section("Label dependency" if blocks and main else "Missing labels", blocks) if blocks else None


def _comparison(summary: Summary, datasets: list[str], methods: list[str]) -> Table:
    rows: list[list[Any]] = []
    for dataset in datasets:
        for metric in (*PAPER_METRICS, "macro_auc"):
            row = cells(summary, (dataset, ""), methods, metric)
            rows.append([summary.dataset_label(dataset), metric_label(metric), *row])
    caption = "The paper's nine metrics and the AUC averaged over labels: mean and spread over the splits."
    columns = ["Data set", "Metric", *map(summary.method_label, methods)]
    return Table("label_dependency_comparison", caption, columns, rows).without_empty_columns()


def _histories(summary: Summary, dataset: str, method: str) -> list[dict[str, Any]]:
    table = summary.results.artefact("history", dataset, "", method)
    if table is None:
        return []
    columns = {name: np.array(values) for name, values in table.to_pydict().items()}
    _, fits = np.unique([columns["repeat"], columns["fold"]], axis=1, return_inverse=True)
    return [{name: values[fits == fit] for name, values in columns.items()} for fit in np.unique(fits)]


def _training(summary: Summary, datasets: list[str], main: str, family: list[str]) -> list[Block]:
    histories = {dataset: _histories(summary, dataset, main) for dataset in datasets}
    tracked = summary.results.methods[main]["params"]["track_objective"]
    column, y_label = ("objective", "Objective, dropout off") if tracked else ("loss", "Training loss")

    def draw(canvas: "Canvas") -> None:
        for axes, dataset in zip(panels(canvas, len(datasets), 4), datasets, strict=True):
            for history in histories[dataset]:
                epochs, values, kept = history["epoch"], history[column], history["kept"]
                axes.plot(epochs, values, color=summary.colour(main), alpha=0.7, linewidth=1)
                axes.plot(epochs[kept], values[kept], "o", color="black", markersize=3.5)
            axes.set(title=summary.dataset_label(dataset), xlabel="Epoch", ylabel=y_label)
            axes.locator_params(axis="x", integer=True)
        canvas.suptitle(summary.method_label(main))

    caption = "One curve for each split, at the settings chosen there. A dot marks the epoch that was kept."
    size = (1 + 3 * min(4, len(datasets)), 0.6 + 2.4 * -(-len(datasets) // 4))
    blocks: list[Block] = [Figure("label_dependency_convergence", caption, draw, size)]

    rows: list[list[Any]] = []
    for dataset in datasets:
        for method in family:
            fits = _histories(summary, dataset, method)
            kept = [int(fit["epoch"][fit["kept"]][0]) for fit in fits]
            if method == main and (early := kept.count(1)):
                text = (
                    f"On {summary.dataset_label(dataset)}, {early} of {len(kept)} fits kept their first "
                    "epoch. Ω is first updated after it, so a learned Ω had no part in their scores."
                )
                blocks.append(Note(text, warning=True))
            if fits:
                spans = ", ".join(
                    f"{best} of {len(fit['epoch'])}" for best, fit in zip(kept, fits, strict=True)
                )
                rows.append([summary.dataset_label(dataset), summary.method_label(method), spans])
    columns = ["Data set", "Method", "Epoch kept, of those run"]
    return [*blocks, Table("label_dependency_epochs", "Early stopping on each split", columns, rows, True)]


def _omega(summary: Summary, datasets: list[str], main: str, omegas: list[str]) -> list[Block]:
    blocks: list[Block] = []
    rows: list[list[Any]] = []
    for dataset in datasets:
        if found := closeness(summary, dataset, main):
            blocks.append(closest_table(f"label_dependency_closest_{dataset}", found))
            blocks.append(heat_map(f"label_dependency_omega_{dataset}", found))
            rows.append([summary.dataset_label(dataset), *(agreement(summary, dataset, m) for m in omegas)])
    caption = (
        "Spearman's correlation, over all pairs of labels, between Ω's correlations and those of the "
        "training labels, with a 95% interval over the splits."
    )
    if any(summary.results.methods[name]["params"]["frozen"] for name in omegas):
        caption += " For a frozen control it is the Ω that its weights imply, which its training never used."
    columns = ["Data set", *map(summary.method_label, omegas)]
    return [*blocks, Table("label_dependency_agreement", caption, columns, rows)] if rows else []


def _missing_labels(summary: Summary, dataset: str) -> list[Block]:
    """Any methods' results as more of a data set's training labels are hidden."""
    variants = summary.results.datasets[dataset].get("variants") or {}
    shares = {key: one.get("missing", 0) for key, one in variants.items() if one.keys() <= {"missing"}}
    methods = [m for m in summary.methods if any(summary.runs_of(dataset, m, key) for key in shares if key)]
    if len(shares) < 2 or not methods:
        return []
    masking: dict[bool, list[str]] = {True: [], False: []}
    for method in methods:
        masking[bool(summary.results.methods[method].get("masks_unknown"))].append(method)
    handling = "".join(
        f" Hidden labels are {what} by {', '.join(masking[masks])}."
        for masks, what in ((True, "masked"), (False, "taken as negative"))
        if masking[masks]
    )
    lines = {m: [Point(share, dataset, m, key) for key, share in shares.items()] for m in methods}
    caption = f"Test results as training labels are hidden: means, and one standard deviation.{handling}"
    name = f"missing_labels_{dataset}"
    figure = sweep_figure(summary, name, caption, lines, PAPER_METRICS, "Share of labels hidden")

    rows: list[list[Any]] = []
    for key, share in shares.items():
        hidden = [
            run["hidden_share"] for run in summary.runs_of(dataset, methods, key) if run["status"] == "ok"
        ]
        realised = Cell(fmean(value or 0 for value in hidden)) if hidden else None
        rows.append([f"{share:g}", realised, *cells(summary, (dataset, key), methods, "average_precision")])
    caption = (
        f"{summary.dataset_label(dataset)}: average precision. The realised share differs from the one asked "
        "for because it is rounded in each row, and every row and label keeps a positive."
    )
    columns = ["Share to hide", "Realised", *map(summary.method_label, methods)]
    return [figure, Table(name, caption, columns, rows)]
