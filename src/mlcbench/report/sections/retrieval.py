"""Two views: precision-recall curves, by class subset and on all classes."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from statistics import fmean
from typing import NamedTuple

from mlcbench.report.blocks import Canvas, Figure, Section
from mlcbench.report.generic import legend, panels, style
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, counted, summarise

PAIRS = "classes=*"
DIRECTIONS = {"text_to_image": "text → image", "image_to_text": "image → text"}
RULES = {"distance": "distance between posteriors", "shared_class": "probability of a shared class"}


class Part(NamedTuple):
    """A data set's class subsets taken together, or the whole of it."""

    dataset: str
    pattern: str
    variants: list[str]
    methods: list[str]
    name: str  # in file names
    averaged: str  # in captions


def section(results: Results) -> Section:
    """The curves of each data set with two views, unless the bimodal paper's section has them."""
    summary = summarise(results)
    parts = [] if any(paper.paper == "bimodal" for paper in results.claims) else list(parts_of(summary))
    figures = [figure for part in parts for figure in curves(summary, part, part.methods, part.variants[:2])]
    return Section("Retrieval", figures)


def parts_of(summary: Summary) -> Iterator[Part]:
    """The parts of the study that have retrieval results."""
    for dataset, pattern in product(summary.datasets, (PAIRS, "")):
        methods = [name for name in summary.methods_on(dataset, pattern) if name not in summary.floor]
        if any(summary.folds(dataset, method, "map", pattern) for method in methods):
            variants = summary.variants(dataset, pattern)
            averaged = f"mean of {counted(len(variants), 'class subset')}" if pattern else "all classes"
            name = f"{dataset}_{'pairs' if pattern else 'all'}"
            yield Part(dataset, pattern, variants, methods, name, averaged)


def classes_of(variant: str) -> str:
    """A variant's classes, to show."""
    return variant.removeprefix("classes=").replace("+", " – ") or "all classes"


def curves(summary: Summary, part: Part, methods: list[str], variants: list[str]) -> Iterator[Figure]:
    """The curves of `methods` on each of `variants`, then on the mean of all; nothing if there are none."""
    groups = {classes_of(key): [key] for key in variants}
    if len(part.variants) > 2:
        groups[part.averaged] = part.variants
    drawn = {
        title: {method: curve for method in methods if (curve := _mean_curve(summary, part, keys, method))}
        for title, keys in groups.items()
    }
    if not any(drawn.values()):
        return

    def draw(canvas: Canvas) -> None:
        grid = panels(canvas, len(DIRECTIONS) * len(drawn), len(drawn) if len(drawn) > 1 else 2)
        for axes, (direction, title) in zip(grid, product(DIRECTIONS, drawn), strict=True):
            for method, curve in drawn[title].items():
                line = "-" if method in summary.ranked_methods else "--"
                points = zip(*curve[direction].items(), strict=True)
                axes.plot(*points, line, markevery=4, markersize=3.5, linewidth=1.1, **style(summary, method))
            axes.set(title=f"{title}\n{DIRECTIONS[direction]}", xlabel="recall", ylabel="precision")
        legend(canvas, summary.dataset_label(part.dataset))

    rules = dict.fromkeys(RULES.get(rule := summary.results.methods[m].retrieval, rule) for m in methods)
    scope = "by class subset" if part.pattern else "all classes"
    caption = (
        f"{summary.dataset_label(part.dataset)}: interpolated precision by recall, averaged over queries "
        f"and splits; {scope}. Ranked by the {' or '.join(rules)}."
    )
    size = (3.0 * len(drawn) + 0.3, 6.4) if len(drawn) > 1 else (7.5, 3.9)
    yield Figure(f"bimodal_curves_{part.name}", caption, draw, size)


def _mean_curve(
    summary: Summary, part: Part, variants: list[str], method: str
) -> dict[str, dict[float, float]]:
    """Precision by direction and recall. Empty unless the method has every variant, so that means compare."""
    points = defaultdict(list)
    for variant in variants:
        table = summary.results.artefact("precision_recall", part.dataset, variant, method)
        if not table:
            return {}
        for record in table.to_pylist():
            points[record["direction"], record["recall"]].append(record["precision"])
    curve: dict[str, dict[float, float]] = defaultdict(dict)
    for (direction, recall), values in sorted(points.items()):
        curve[direction][recall] = fmean(values)
    return curve
