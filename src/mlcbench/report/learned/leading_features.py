"""Which features are common to many labels and which belong to one, from the linear methods' artefacts."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from mlcbench.report.blocks import Block, Canvas, Cell, Figure, Row, Table
from mlcbench.report.summary import Summary

Effects: TypeAlias = dict[int, dict[int, float]]  # by feature, then by label

SHOWN_LABELS, SHOWN_COMMON = 20, 12
DEFINITION = (
    "A feature leads a label if, in most folds, it is among the ten that move that label's score most "
    "(weight times the feature's root mean square). It is specific if it leads one label, else common."
)


def blocks(summary: Summary) -> list[Block]:
    """Counts for every ranked method; a map and a list of the features for the first one on each data set."""
    methods = [name for name in summary.family("label_specific") if name in summary.ranked_methods]
    rows: list[Row] = []
    details: list[Block] = []
    for dataset in summary.datasets:
        shown = False
        for method in methods:
            solver = summary.results.artefact("solver", dataset, "", method)
            leading = summary.results.artefact("leading_features", dataset, "", method)
            if solver is None or leading is None:
                continue
            ends, effects = solver.to_pydict(), _stable_effects(leading, solver.num_rows)
            specific = sum(len(labels) == 1 for labels in effects.values())
            rows.append(
                [
                    *(summary.dataset_label(dataset), summary.method_label(method)),
                    *(Cell(100 * fmean(ends["nonzero_share"]), digits=1), specific, len(effects) - specific),
                    Cell(fmean(ends["iterations"]), digits=0),
                    ", ".join(f"{stop} {count}" for stop, count in Counter(ends["stop"]).most_common()),
                ]
            )
            names = _feature_names(summary, dataset, method, set(ends["features"]))
            if effects and names and not shown:
                details += _details(summary, dataset, method, effects, names, folded=bool(details))
                shown = True
    columns = ["Data set", "Method", "Non-zero weights, %", "Specific", "Common", "Steps", "Folds by stop"]
    caption = f"{DEFINITION} A solver that stops as negative was diverging."
    return [*details, Table("feature_counts", caption, columns, rows, True, "Specific and common features")]


def _stable_effects(leading: pa.Table, folds: int) -> Effects:
    seen = defaultdict(list)
    for row in leading.to_pylist():
        seen[row["feature"], row["label"]].append(row["effect"])
    effects: Effects = {}
    for (feature, label), values in seen.items():
        if 2 * len(values) > folds:
            effects.setdefault(feature, {})[label] = fmean(values)
    return effects


def _feature_names(summary: Summary, dataset: str, method: str, widths: set[int]) -> list[str] | None:
    """None where the method's columns are not the file's: words, components or encoded categories."""
    data = summary.results.datasets[dataset]
    if widths != {data.figure("features")} or summary.results.methods[method].params.get("pca"):
        return None
    return list(data.feature_names) or [f"feature {number + 1}" for number in range(*widths)]


def _details(
    summary: Summary, dataset: str, method: str, effects: Effects, names: list[str], folded: bool
) -> list[Block]:
    data = summary.results.datasets[dataset]
    strongest = {feature: max(labels, key=lambda j: abs(labels[j])) for feature, labels in effects.items()}
    order = sorted(effects, key=lambda i: (-len(effects[i]), -abs(effects[i][strongest[i]])))
    rows: list[Row] = [
        [names[i], len(effects[i]), data.label_names[strongest[i]], Cell(effects[i][strongest[i]], digits=4)]
        for i in order
    ]
    subject = f"{summary.method_label(method)} on {summary.dataset_label(dataset)}"
    columns = ["Feature", "Labels led", "Strongest label", "Its effect"]
    table = Table(f"features_{dataset}", DEFINITION, columns, rows, True, f"Leading features of {subject}")

    labels = np.argsort(np.negative(data.profile["support"]), kind="stable")[:SHOWN_LABELS].tolist()
    common = [i for i in order if len(effects[i]) > 1 and effects[i].keys() & labels][:SHOWN_COMMON]
    best_own = {strongest[i]: i for i in reversed(order) if len(effects[i]) == 1}
    features = common + [best_own[label] for label in labels if label in best_own]
    if not features:
        return [table]
    grid = np.array([[effects[i].get(label, np.nan) for i in features] for label in labels])
    grid /= [[max(abs(each.get(label, 0)) for each in effects.values()) or 1] for label in labels]

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_subplot()
        image = axes.imshow(grid, cmap="RdBu", vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
        axes.set_xticks(range(len(features)), [_short(names[i]) for i in features], rotation=90)
        axes.set_yticks(range(len(labels)), [_short(data.label_names[label]) for label in labels])
        axes.axvline(len(common) - 0.5, color="0.2", linewidth=1)
        axes.set_title(f"{subject}: common features | specific features")
        canvas.colorbar(image, label="effect, relative to the label's largest", shrink=0.7)

    caption = (
        f"Leading features of {subject}, for the {len(labels)} commonest labels. Left of the line are the "
        f"most widely shared; right of it, each label's strongest feature of its own. {DEFINITION}"
    )
    return [Figure(f"features_{dataset}", caption, draw, (8.5, 0.19 * len(labels) + 2.2), folded), table]


def _short(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}"
