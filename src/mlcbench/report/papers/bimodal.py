"""The bimodal paper: its tables of PCA, AUC and MAP and its curves, by class pair and on all classes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import cast

from mlcbench.report.blocks import Block, Cell, Entry, Row, Section, Table
from mlcbench.report.generic import dataset_table, difference_table, metric_table
from mlcbench.report.results import Results
from mlcbench.report.sections.retrieval import RULES, Part, classes_of, curves, parts_of
from mlcbench.report.summary import Summary, summarise

AUC = ["auc_text", "auc_image"]
MAP = ["map_text_to_image", "map_image_to_text", "map"]
PAPER_PAIRS = ({"clouds", "animal"}, {"flowers", "animal"})


def section(results: Results) -> Section:
    """The data, then each part's tables and curves. Unranked parts are folded away, unless all are."""
    summary = summarise(results)
    parts = list(parts_of(summary))
    ranked = [part for part in parts if part.dataset in summary.ranked_datasets] or parts
    blocks: list[Block] = [_data_table(summary, parts)]
    for part in sorted(parts, key=lambda part: part not in ranked):
        blocks += _part_blocks(summary, part, folded=part not in ranked)
    return Section("Two modalities", blocks)


def _part_blocks(summary: Summary, part: Part, folded: bool) -> Iterator[Block]:
    rules = {method: summary.results.methods[method].retrieval for method in part.methods}
    by_rule = {
        rule: [m for m in rules if rules[m] in (rule, "cosine")] for rule in RULES if rule in rules.values()
    }
    main, place = next(iter(by_rule.values()), part.methods), (part.dataset, part.pattern)
    label = summary.dataset_label(part.dataset)
    yield _pca_table(summary, part, folded)
    caption = f"AUC of each modality alone; {part.averaged} (as the paper's Table 4)."
    table = dataset_table(summary, f"bimodal_auc_{part.name}", caption, place, main, [*AUC, AUC])
    yield replace(table, folded=folded)
    for rule, methods in (by_rule or {"cosine": main}).items():
        origin = "as the paper's Table 5" if rule == "distance" and part.pattern else "beyond the paper"
        caption = f"MAP, ranking by the {RULES.get(rule, rule)}; {part.averaged} ({origin})."
        if rule != "cosine" and "cosine" in rules.values():
            caption += " Embeddings are ranked by their cosine."
        table = dataset_table(summary, f"bimodal_map_{rule}_{part.name}", caption, place, methods, MAP)
        yield replace(table, folded=folded and bool(part.pattern))
    pairs = []
    for methods in by_rule.values():
        coupled = [name for name in summary.entries_of("bimodal_logistic") if name in methods]
        pairs += [(ours, rival) for ours in coupled[:1] for rival in methods if rival != ours]
    caption = f"{label}: the bimodal model's lead, with paired 95% intervals; {part.averaged}."
    table = difference_table(summary, f"bimodal_leads_{part.name}", caption, pairs, [AUC, *MAP], [place])
    yield replace(table, folded=folded)
    if len(part.variants) > 1:
        caption, places = f"{label}: MAP on each class subset.", [(part.dataset, v) for v in part.variants]
        yield metric_table(summary, f"bimodal_by_pair_{part.name}", caption, "map", main, places, folded=True)
    in_paper = [key for key in part.variants if set(_subset(summary, part, key)) in PAPER_PAIRS]
    for figure in curves(summary, part, main, in_paper or part.variants[:2]):
        yield replace(figure, folded=folded)


def _subset(summary: Summary, part: Part, variant: str) -> Sequence[str]:
    return cast(Sequence[str], summary.results.datasets[part.dataset].variants[variant].get("classes", ()))


def _data_table(summary: Summary, parts: list[Part]) -> Table:
    rows: list[Row] = []
    for part in parts:
        runs = summary.finished_runs(part.dataset, part.methods, part.pattern)
        subsets = [_subset(summary, part, key) for key in part.variants if key]
        every = summary.results.datasets[part.dataset].label_names
        classes = list(dict.fromkeys(name for subset in subsets for name in subset)) or every
        sizes = fmean(run["train_rows"] for run in runs), fmean(run["test_rows"] for run in runs)
        # Each class lies in equally many pairs, so the mean pair scales up to all classes.
        every_pair = len(subsets) == len(classes) * (len(classes) - 1) // 2 and {*map(len, subsets)} == {2}
        scale = len(classes) / 2 if every_pair else None if subsets else 1
        rows.append(
            [
                summary.dataset_label(part.dataset),
                ", ".join(classes) if len(classes) <= 10 else f"{len(classes):,} classes",
                *(scale and round(scale * size) for size in sizes),
                len(subsets) or None,
                "{:,.0f} / {:,.0f}".format(*sizes) if subsets else None,
                len({(run["repeat"], run["fold"]) for run in runs}),
            ]
        )
    columns = ["Data set", "Classes", "Training rows", "Test rows", "Subsets", "Rows a subset", "Splits"]
    return Table("bimodal_data", "The documents used in each split (as the paper's Table 2).", columns, rows)


def _pca_table(summary: Summary, part: Part, folded: bool) -> Table:
    rows: list[dict[str, Entry]] = []
    for variant in part.variants:
        tables = (summary.results.artefact("pca", part.dataset, variant, method) for method in part.methods)
        if (table := next(filter(None, tables), None)) is None:
            continue
        records = table.to_pylist()
        rows.append({"Classes": classes_of(variant)})
        for view in dict.fromkeys(record["view"] for record in records):
            own = [record for record in records if record["view"] == view]
            kept = [record["dimensions"] for record in own]
            cell = Cell(fmean(kept), stdev(kept), digits=1) if len(kept) > 1 else Cell(kept[0], digits=0)
            rows[-1][f"{view}: dimensions"] = cell
            rows[-1][f"{view}: least variance kept"] = Cell(min(record["retained"] for record in own))
    caption = f"{summary.dataset_label(part.dataset)}: dimensions after PCA (as the paper's Table 3)."
    return Table.of(f"bimodal_pca_{part.name}", caption, rows, folded)
