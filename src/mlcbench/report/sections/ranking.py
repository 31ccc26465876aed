"""The methods in order, by the study's main metric."""

from itertools import product, zip_longest
from math import ceil

import numpy as np

from mlcbench.evaluate.significance import DECIMALS
from mlcbench.report.blocks import Block, Canvas, Figure, Note, Row, Section, Table
from mlcbench.report.captions import (
    bootstrap_caveat,
    counted_datasets,
    mean_words,
    sentences,
    variants_caveat,
)
from mlcbench.report.decision_rules import decision_words
from mlcbench.report.generic import cells, digits_for, metric_label, number_cell, panels, style
from mlcbench.report.results import Results
from mlcbench.report.standings import Standings, rankings
from mlcbench.report.summary import MARKED_BASES, Summary, direction, joined, summarise

MOST_PANELS = 12
MAIN_METRICS = ("micro_f1", "macro_f1")  # beside the ranking's own, unless the study lists its `metrics`
MOST_METRICS = 3
NO_RANKING = "There is no ranking: no ranked method finished a ranked data set."


def section(results: Results) -> Section:
    """A headline, a table and a figure for each ranking."""
    summary = summarise(results)
    blocks: list[Block] = []
    for standings in rankings(summary):
        blocks += [Note(_headline(summary, standings)), ranking_table(summary, standings)]
        if left_out := standings.left_out(summary):
            blocks.append(Note(left_out, warning=True))
        if len(standings.methods) > 1 and len(standings.datasets) <= MOST_PANELS:
            blocks.append(_figure(summary, standings))
    if not blocks:
        blocks.append(Note(NO_RANKING, warning=True))
    if rules := decision_words(summary):
        blocks.append(Note(rules))
    bases = {method.basis for method in results.methods.values()}
    if marks := [
        f"A method marked ({basis}) {words}." for basis, words in MARKED_BASES.items() if basis in bases
    ]:
        blocks.append(Note(" ".join([*marks, "Do not cite its results as the original's."])))
    return Section("Ranking", blocks)


def _headline(summary: Summary, standings: Standings) -> str:
    metric, datasets = standings.metric, standings.datasets
    names = list(map(summary.method_label, standings.methods))
    scope = f"by {metric} on {summary.dataset_label(datasets[0])}"
    if len(datasets) > 1:
        scope = f"by mean rank in {metric} over {counted_datasets(summary, datasets)}"
    if len(names) == 1:
        return f"{names[0]} is the only method to rank {scope}."
    if standings.mean_ranks[0] == standings.mean_ranks[1]:
        top = f"{names[0]} is level with {names[1]} at the top, {scope}."
    else:
        top = f"{names[0]} comes first {scope}."
    best_mean = int(standings.merits.mean(axis=0).round(DECIMALS).argmax())
    by_mean = f"{names[best_mean]} has the best mean." if best_mean else ""
    return sentences(top, _against_second(summary, standings), by_mean, bootstrap_caveat(summary, standings))


def _against_second(summary: Summary, standings: Standings) -> str:
    first, second = standings.methods[:2]
    leads = [summary.difference(name, first, second, standings.metric) for name in standings.datasets]
    signs, rival = [lead.sign for lead in leads if lead and lead.interval], summary.method_label(second)
    if not signs:
        return "A single split gives no interval, so the order may be chance."
    if not any(signs):
        return f"No paired interval separates it from {rival}."
    if len(leads) == 1:
        return f"The paired interval separates it from {rival}."
    ahead, behind = (signs.count(sign) or "none" for sign in (1, -1))
    return f"By paired intervals, it is clearly ahead of {rival} on {ahead} of them and behind on {behind}."


def ranking_table(summary: Summary, standings: Standings) -> Table:
    """The methods of `standings` in order, then the floor, with their means on each data set."""
    metric, datasets, ranks = standings.metric, standings.datasets, standings.mean_ranks
    methods = standings.methods + [
        m for m in summary.floor if any(summary.folds(d, m, metric) for d in datasets)
    ]
    by_dataset = [cells(summary, dataset, methods, metric) for dataset in datasets]
    rows: list[Row] = []
    for (method, *row), rank in zip_longest(zip(methods, *by_dataset, strict=True), ranks):
        means = [summary.mean(dataset, method, metric) for dataset in datasets]
        overall = [number_cell(rank, 2), number_cell(np.array(means, float).mean(), digits_for(metric))]
        place = None if rank is None else int((ranks < rank).sum()) + 1
        rows.append([place, summary.method_label(method), *overall * (len(datasets) > 1), *row])
    titles = ["#", "Method", *["Mean rank", f"Mean {metric}"] * (len(datasets) > 1)]
    titles += map(summary.dataset_label, datasets)
    caption = f"{metric_label(metric)}: {mean_words(summary, datasets)}, the best in bold."
    return Table(f"ranking_{metric}", sentences(caption, variants_caveat(summary, datasets)), titles, rows)


def overview(summary: Summary, standings: Standings) -> Table:
    """The ranking in short: each method's means over the data sets, on the main metrics."""
    table, datasets = ranking_table(summary, standings), standings.datasets
    kept = 3 + (len(datasets) > 1)  # up to the ranking's metric
    titles, rows = (
        [*table.columns[: kept - 1], joined(standings.metric)],
        [[*row[:kept]] for row in table.rows],
    )
    others = [name for name in summary.results.study.metrics or MAIN_METRICS if name != standings.metric]
    for metric in others[:MOST_METRICS]:
        titles.append(metric)
        for row, method in zip(rows, standings.methods + summary.floor, strict=False):
            means = np.array([summary.mean(dataset, method, metric) for dataset in datasets], float)
            row.append(number_cell(means.mean(), digits_for(metric)))
    caption = f"Ranking by {standings.metric} on {', '.join(map(summary.dataset_label, datasets))}"
    return Table("overview", caption, titles, rows).without_empty_columns()


def overview_caveats(summary: Summary, standings: Standings) -> str:
    """What belongs beneath the `overview`; empty if nothing does."""
    return sentences(variants_caveat(summary, standings.datasets), standings.left_out(summary))


def _figure(summary: Summary, standings: Standings) -> Figure:
    methods, count = standings.methods, len(standings.datasets)
    across = ceil(count / ceil(count / 5))
    colours = [style(summary, method)["color"] for method in methods]
    floors = {
        dataset: mean
        for dataset, name in product(standings.datasets, summary.floor)
        if (mean := summary.mean(dataset, name, standings.metric)) is not None
    }

    def draw(canvas: Canvas) -> None:
        for place, axes in enumerate(panels(canvas, count, across)):
            dataset = standings.datasets[place]
            folds = [summary.folds(dataset, method, standings.metric).values() for method in methods]
            points = [(value, row, colours[row]) for row, values in enumerate(folds) for value in values]
            x, y, shades = zip(*points, strict=True)
            axes.hlines(range(len(methods)), 0, 1, "#ececec", transform=axes.get_yaxis_transform(), zorder=0)
            axes.scatter(x, y, 12, shades, alpha=0.35, linewidths=0)
            means = direction(standings.metric) * standings.merits[place]
            axes.scatter(means, range(len(methods)), 38, colours, edgecolors="white", linewidths=0.6)
            if dataset in floors:
                axes.axvline(floors[dataset], color="0.5", linestyle="--", linewidth=1)
            labels = [] if place % across else [summary.method_label(method) for method in methods]
            axes.set_yticks(range(len(labels)), labels)
            axes.set(ylim=(len(methods) - 0.4, -0.6), title=summary.dataset_label(dataset))
            axes.locator_params(axis="x", nbins=4)
            if place + across >= count:
                axes.set_xlabel(metric_label(standings.metric))

    size = (1.9 + max(3.6, 1.7 * across), ceil(count / across) * (0.6 + 0.19 * len(methods)) + 0.3)
    caption = (
        "Large dots are means, and small ones single folds."
        + " The dashed line is the floor, prior." * bool(floors)
    )
    return Figure(f"ranking_{standings.metric}", caption, draw, size)
