"""Which labels a learned Ω puts close together, from the `omega` artefact's pairs of labels."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mlcbench.report.blocks import Cell, Figure, Table
from mlcbench.report.generic import panels
from mlcbench.report.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MAPPED_LABELS = 30
MEASURES = {"correlation": "Correlation under Ω", "cooccurrence": "Correlation in the training rows"}


@dataclass(frozen=True, eq=False)
class Closeness:
    """Each measure's mean over the splits, as a matrix with NaN on its diagonal. Commonest labels first."""

    title: str
    names: list[str]
    matrices: dict[str, np.ndarray]


def closeness(summary: Summary, dataset: str, method: str) -> Closeness | None:
    pairs = summary.results.artefact("omega", dataset, "", method)
    if pairs is None or len(pairs) < 3:
        return None
    entry = summary.results.datasets[dataset]
    first, second = pairs["label"].to_numpy(), pairs["other"].to_numpy()
    support = np.array(entry["profile"]["support"])
    labels = np.flatnonzero(np.bincount(np.concatenate([first, second])))
    labels = labels[np.argsort(-support[labels], kind="stable")]
    place = np.zeros(len(support), np.intp)
    place[labels] = np.arange(len(labels))
    cells = place[first] * len(labels) + place[second]

    def summed(weights: np.ndarray | None) -> np.ndarray:
        half = np.bincount(cells, weights, len(labels) ** 2).reshape(len(labels), -1)
        return half + half.T

    counts = summed(None)
    matrices = {key: summed(pairs[key].to_numpy()) / np.where(counts, counts, np.nan) for key in MEASURES}
    title = f"{summary.dataset_label(dataset)}, {summary.method_label(method)}"
    return Closeness(title, [entry["label_names"][label] for label in labels], matrices)


def closest_table(name: str, found: Closeness) -> Table:
    correlations = found.matrices["correlation"]
    rows: list[list[Any]] = []
    for label, others in enumerate(np.argsort(-correlations, axis=1, kind="stable")[:, :2]):
        pairs = [(found.names[other], Cell(float(correlations[label, other]))) for other in others]
        rows.append([found.names[label], *pairs[0], *pairs[1]])
    caption = (
        f"{found.title}: each label's two closest labels by Ωij / √(Ωii Ωjj), averaged over the splits. "
        "The commonest labels come first."
    )
    columns = ["Label", "Closest", "Correlation", "Second closest", "Its correlation"]
    return Table(name, caption, columns, rows, shown_rows=MAPPED_LABELS)


def heat_map(name: str, found: Closeness) -> Figure:
    count = min(MAPPED_LABELS, len(found.names))

    def draw(canvas: "Canvas") -> None:
        from matplotlib import colormaps
        from scipy.cluster.hierarchy import leaves_list, linkage

        shown = {key: matrix[:count, :count] for key, matrix in found.matrices.items()}
        # Clustering by Ω itself would draw a band along its diagonal even from noise.
        distances = 1 - np.nan_to_num(shown["cooccurrence"][np.triu_indices(count, 1)])
        order = leaves_list(linkage(distances.clip(min=0), "average", optimal_ordering=True))
        names = [found.names[label][:28] for label in order]
        colours = colormaps["RdBu_r"].with_extremes(bad="0.8")
        for column, (axes, key) in enumerate(zip(panels(canvas, 2), MEASURES, strict=True)):
            matrix = shown[key][np.ix_(order, order)]
            limit = float(np.nanmax(np.abs(matrix))) or 1.0
            image = axes.imshow(matrix, cmap=colours, vmin=-limit, vmax=limit, aspect="auto")
            axes.set_xticks(range(count), names, rotation=90, fontsize=6)
            axes.set_yticks(range(count), [""] * count if column else names, fontsize=6)
            axes.set(title=MEASURES[key])
            axes.grid(visible=False)
            canvas.colorbar(image, ax=axes, fraction=0.04)
        canvas.suptitle(found.title)

    caption = f"The {count} commonest labels, clustered by the right panel. Each has its own colour scale."
    return Figure(name, caption, draw, (9.5, 5.2))


def agreement(summary: Summary, dataset: str, method: str) -> Cell | None:
    """Spearman's correlation of the two measures over all pairs, with its interval over the splits."""
    table = summary.results.artefact("omega_agreement", dataset, "", method)
    if table is None:
        return None
    by_fold = {(row["repeat"], row["fold"]): row["rank_correlation"] for row in table.to_pylist()}
    effect = summary.effect(dataset, by_fold)
    return Cell(effect.value, interval=effect.interval)
