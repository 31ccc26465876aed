"""Two views: PCA dimensions, AUC, MAP and precision-recall curves, by class pair and on all classes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from mlcbench.report.blocks import Block, Cell, Figure, Section, Table
from mlcbench.report.generic import dataset_table, difference_table, metric_table, panels
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, counted, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

PAIRS = "classes=*"
AUC = ["auc_text", "auc_image"]
MAP = ["map_text_to_image", "map_image_to_text", "map"]
DIRECTIONS = {"text_to_image": "text → image", "image_to_text": "image → text"}
PAPER_PAIRS = ({"clouds", "animal"}, {"flowers", "animal"})
RULES = {"distance": "distance between posteriors", "shared_class": "probability of a shared class"}


@dataclass(frozen=True)
class Part:
    """A data set's class subsets taken together, or the whole of it."""

    dataset: str
    pattern: str
    variants: list[str]
    methods: list[str]

    @property
    def name(self) -> str:
        return f"{self.dataset}_{'pairs' if self.pattern else 'all'}"

    @property
    def place(self) -> tuple[str, str]:
        return self.dataset, self.pattern

    @property
    def averaged(self) -> str:
        return f"mean of {counted(len(self.variants), 'class subset')}" if self.pattern else "all classes"


def section(results: Results) -> Section | None:
    summary = summarise(results)
    parts = list(_parts(summary))
    if not parts:
        return None
    blocks: list[Block] = [_data_table(summary, parts)]
    # What is ranked comes first and open; the rest is folded away unless there is nothing else.
    ranked = [part for part in parts if results.datasets[part.dataset].get("ranked", True)] or parts
    for part in sorted(parts, key=lambda part: part not in ranked):
        blocks += _part_blocks(summary, part, folded=part not in ranked)
    return Section("Two modalities", [block for block in blocks if getattr(block, "rows", True)])


def _parts(summary: Summary) -> Iterator[Part]:
    for dataset in summary.datasets:
        for pattern in (PAIRS, ""):
            methods = summary.methods_on(dataset, pattern)
            if any(summary.folds(dataset, method, "map", pattern) for method in methods):
                yield Part(dataset, pattern, summary.variants(dataset, pattern), methods)


def _rule(summary: Summary, method: str) -> str:
    return summary.results.methods[method].get("retrieval") or "distance"


def _part_blocks(summary: Summary, part: Part, folded: bool) -> Iterator[Block]:
    by_rule = {rule: [m for m in part.methods if _rule(summary, m) in (rule, "cosine")] for rule in RULES}
    by_rule = {rule: ms for rule, ms in by_rule.items() if any(_rule(summary, m) == rule for m in ms)}
    main = next(iter(by_rule.values()), part.methods)
    yield from _pca_table(summary, part, folded)
    caption = f"AUC of each modality alone; {part.averaged} (as the paper's Table 4)."
    yield dataset_table(summary, f"bimodal_auc_{part.name}", caption, part.place, main, [*AUC, AUC], folded)
    for rule, methods in (by_rule or {"cosine": main}).items():
        origin = "as the paper's Table 5" if rule == "distance" and part.pattern else "beyond the paper"
        caption = f"MAP, ranking by the {RULES.get(rule, rule)}; {part.averaged} ({origin})."
        if rule != "cosine" and any(_rule(summary, method) == "cosine" for method in methods):
            caption += " Embeddings are ranked by their cosine."
        name = f"bimodal_map_{rule}_{part.name}"
        yield dataset_table(summary, name, caption, part.place, methods, MAP, folded and bool(part.pattern))
    yield _leads(summary, part, by_rule, folded)
    if len(part.variants) > 1:
        caption = f"{summary.dataset_label(part.dataset)}: MAP on each class subset."
        places = [(part.dataset, variant) for variant in part.variants]
        yield metric_table(summary, f"bimodal_by_pair_{part.name}", caption, "map", main, places, folded=True)
    yield from _curves(summary, part, main, folded)


def _leads(summary: Summary, part: Part, by_rule: dict[str, list[str]], folded: bool) -> Table:
    pairs = []
    for methods in by_rule.values():
        coupled = [m for m in methods if summary.results.methods[m]["method"] == "bimodal_logistic"]
        pairs += [(ours, rival) for ours in coupled[:1] for rival in methods if rival != ours]
    caption = (
        f"{summary.dataset_label(part.dataset)}: the bimodal model's lead, with paired 95% intervals; "
        f"{part.averaged}."
    )
    return difference_table(
        summary, f"bimodal_leads_{part.name}", caption, pairs, [AUC, *MAP], [part.place], folded
    )


def _data_table(summary: Summary, parts: list[Part]) -> Table:
    rows: list[list[Any]] = []
    for part in parts:
        data = summary.results.datasets[part.dataset]
        runs = [r for r in summary.runs_of(part.dataset, part.methods, part.pattern) if r["status"] == "ok"]
        subsets = [data["variants"][key]["classes"] for key in part.variants] if part.pattern else []
        classes = list(dict.fromkeys(name for subset in subsets for name in subset)) or data["label_names"]
        sizes = [round(fmean(run[side] for run in runs)) for side in ("train_rows", "test_rows")]
        # Each class lies in equally many pairs, so the mean pair scales up to all classes.
        every_pair = len(subsets) == len(classes) * (len(classes) - 1) // 2 and {*map(len, subsets)} == {2}
        scale = len(classes) / 2 if every_pair else None if subsets else 1
        totals = [
            scale and round(scale * fmean(run[side] for run in runs)) for side in ("train_rows", "test_rows")
        ]
        rows.append(
            [
                summary.dataset_label(part.dataset),
                ", ".join(classes) if len(classes) <= 10 else f"{len(classes):,} classes",
                *totals,
                len(subsets) or None,
                "{:,} / {:,}".format(*sizes) if subsets else None,
                len({(run["repeat"], run["fold"]) for run in runs}),
            ]
        )
    columns = ["Data set", "Classes", "Training rows", "Test rows", "Subsets", "Rows a subset", "Splits"]
    return Table("bimodal_data", "The documents used in each split (as the paper's Table 2).", columns, rows)


def _pca_table(summary: Summary, part: Part, folded: bool) -> Iterator[Table]:
    rows: list[list[Any]] = []
    views: list[str] = []
    for variant in part.variants:
        tables = (summary.results.artefact("pca", part.dataset, variant, method) for method in part.methods)
        if (table := next(filter(None, tables), None)) is None:
            continue
        records = table.to_pylist()
        views = views or list(dict.fromkeys(record["view"] for record in records))
        rows.append([_classes(variant)])
        for view in views:
            dimensions, retained = (
                [r[key] for r in records if r["view"] == view] for key in ("dimensions", "retained")
            )
            several = len(dimensions) > 1
            kept = Cell(fmean(dimensions), stdev(dimensions) if several else None, digits=int(several))
            rows[-1] += [kept, Cell(min(retained))]
    if rows:
        columns = [f"{view}: {what}" for view in views for what in ("dimensions", "least variance kept")]
        caption = f"{summary.dataset_label(part.dataset)}: dimensions after PCA (as the paper's Table 3)."
        yield Table(f"bimodal_pca_{part.name}", caption, ["Classes", *columns], rows, folded)


def _classes(variant: str) -> str:
    return variant.removeprefix("classes=").replace("+", " – ") or "all classes"


def _curves(summary: Summary, part: Part, methods: list[str], folded: bool) -> Iterator[Figure]:
    """The paper's two pairs where they exist, else the first two; then the mean of all."""
    settings = summary.results.datasets[part.dataset].get("variants") or {}
    in_paper = [key for key in part.variants if {*settings.get(key, {}).get("classes", ())} in PAPER_PAIRS]
    groups = {_classes(key): [key] for key in in_paper or part.variants[:2]}
    if len(part.variants) > 2:
        groups[part.averaged] = part.variants
    curves = {
        title: {method: curve for method in methods if (curve := _mean_curve(summary, part, keys, method))}
        for title, keys in groups.items()
    }
    if not any(curves.values()):
        return

    def draw(canvas: "Canvas") -> None:
        handles = {}
        grid = panels(canvas, len(DIRECTIONS) * len(curves), len(curves) if len(curves) > 1 else 2)
        for axes, (direction, title) in zip(grid, ((d, t) for d in DIRECTIONS for t in curves), strict=True):
            for method, curve in curves[title].items():
                style = "-" if summary.results.methods[method].get("ranked", True) else "--"
                (handles[summary.method_label(method)],) = axes.plot(
                    *zip(*curve[direction].items(), strict=True),
                    style,
                    color=summary.colour(method),
                    marker=summary.marker(method),
                    markevery=4,
                    markersize=3.5,
                    linewidth=1.1,
                )
            axes.set(title=f"{title}\n{DIRECTIONS[direction]}", xlabel="recall", ylabel="precision")
        label = summary.dataset_label(part.dataset)
        canvas.legend(handles.values(), handles, loc="outside upper center", ncols=3, title=label)

    rules = dict.fromkeys(RULES.get(rule := _rule(summary, method), rule) for method in methods)
    scope = "by class subset (as the paper's Figures 1–4)" if part.pattern else "all classes"
    caption = (
        f"{summary.dataset_label(part.dataset)}: interpolated precision by recall, averaged over queries "
        f"and splits; {scope}. Ranked by the {' or '.join(rules)}."
    )
    size = (3.0 * len(curves) + 0.3, 6.4) if len(curves) > 1 else (7.5, 3.9)
    yield Figure(f"bimodal_curves_{part.name}", caption, draw, size, folded)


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
