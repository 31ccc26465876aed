"""Which labels a learned Ω puts close together, from the `omega` artefact's pairs of labels."""

import numpy as np
import pyarrow as pa
from matplotlib import colormaps

from mlcbench.report.blocks import Block, Canvas, Cell, Figure, Row, Table
from mlcbench.report.generic import panels
from mlcbench.report.summary import Columns, Summary

MAPPED_LABELS = 30
MEASURES = {"correlation": "Correlation under Ω", "cooccurrence": "Correlation in the training rows"}


def learning_omega(summary: Summary) -> str | None:
    """The study's first nn_ad_omega whose Ω is not frozen."""
    entries = summary.results.methods
    return next(
        (name for name in summary.entries_of("nn_ad_omega") if not entries[name].params["frozen"]), None
    )


def blocks(summary: Summary) -> list[Block]:
    """For each data set a table of closest labels and a heat map; then how Ω agrees with co-occurrence."""
    main, omegas = learning_omega(summary), summary.entries_of("nn_ad_omega")
    found, rows = list[Block](), list[Row]()
    for dataset in summary.datasets:
        if main and (pairs := summary.results.artefact("omega", dataset, "", main)) and len(pairs) >= 3:
            data, label = summary.results.datasets[dataset], summary.dataset_label(dataset)
            labels, matrices = _mean_matrices(pairs, np.array(data.profile["support"]))
            shown = f"{label}, {summary.method_label(main)}", [data.label_names[j] for j in labels], matrices
            found += [_closest_table(dataset, *shown), _heat_map(dataset, *shown)]
            rows.append([label, *(_agreement(summary, dataset, method) for method in omegas)])
    caption = (
        "Spearman's correlation, over all pairs of labels, between Ω's correlations and those of the "
        "training labels, with a 95% interval over the splits."
    )
    if any(summary.results.methods[name].params["frozen"] for name in omegas):
        caption += " For a frozen control it is the Ω that its weights imply, which its training never used."
    columns = ["Data set", *map(summary.method_label, omegas)]
    return [*found, Table("label_dependency_agreement", caption, columns, rows)]


def _mean_matrices(pairs: pa.Table, support: np.ndarray) -> tuple[np.ndarray, Columns]:
    """The labels, commonest first; and each measure's mean over the splits, with NaN on the diagonal."""
    first, second = pairs["label"].to_numpy(), pairs["other"].to_numpy()
    labels = np.flatnonzero(np.bincount(np.concatenate([first, second])))
    labels = labels[np.argsort(-support[labels], kind="stable")]
    place = np.zeros(len(support), np.intp)
    place[labels] = np.arange(len(labels))
    cells = place[first] * len(labels) + place[second]

    def summed(weights: np.ndarray | None) -> np.ndarray:
        half = np.bincount(cells, weights, len(labels) ** 2).reshape(len(labels), -1)
        return half + half.T

    counts = summed(None)
    return labels, {key: summed(pairs[key].to_numpy()) / np.where(counts, counts, np.nan) for key in MEASURES}


def _closest_table(dataset: str, title: str, names: list[str], matrices: Columns) -> Table:
    correlations = matrices["correlation"]
    rows: list[Row] = [
        [names[j], names[a], Cell(float(correlations[j, a])), names[b], Cell(float(correlations[j, b]))]
        for j, (a, b) in enumerate(np.argsort(-correlations, axis=1, kind="stable")[:, :2])
    ]
    caption = (
        f"{title}: each label's two closest labels by Ωij / √(Ωii Ωjj), averaged over the splits. "
        "The commonest labels come first."
    )
    columns = ["Label", "Closest", "Correlation", "Second closest", "Its correlation"]
    return Table(f"label_dependency_closest_{dataset}", caption, columns, rows, shown_rows=MAPPED_LABELS)


def _heat_map(dataset: str, title: str, names: list[str], matrices: Columns) -> Figure:
    count = min(MAPPED_LABELS, len(names))

    def draw(canvas: Canvas) -> None:
        from scipy.cluster.hierarchy import leaves_list, linkage

        # Clustering by Ω itself would draw a band along its diagonal even from noise.
        distances = 1 - np.nan_to_num(matrices["cooccurrence"][np.triu_indices(count, 1)])
        order = leaves_list(linkage(distances.clip(min=0), "average", optimal_ordering=True))
        ticks, colours = [names[j][:28] for j in order], colormaps["RdBu_r"].with_extremes(bad="0.8")
        for column, (axes, key) in enumerate(zip(panels(canvas, 2), MEASURES, strict=True)):
            matrix = matrices[key][np.ix_(order, order)]
            limit = float(np.nanmax(np.abs(matrix))) or 1.0
            image = axes.imshow(matrix, cmap=colours, vmin=-limit, vmax=limit, aspect="auto")
            axes.set_xticks(range(count), ticks, rotation=90, fontsize=6)
            axes.set_yticks(range(count), [""] * count if column else ticks, fontsize=6)
            axes.set(title=MEASURES[key])
            canvas.colorbar(image, ax=axes, fraction=0.04)
        canvas.suptitle(title)

    caption = f"The {count} commonest labels, clustered by the right panel. Each has its own colour scale."
    return Figure(f"label_dependency_omega_{dataset}", caption, draw, (9.5, 5.2))


def _agreement(summary: Summary, dataset: str, method: str) -> Cell | None:
    if not (folds := summary.artefact("omega_agreement", dataset, method)):
        return None
    effect = summary.effect(dataset, {fold: float(one["rank_correlation"][0]) for fold, one in folds.items()})
    return Cell(effect.value, interval=effect.interval)
