"""The label attention paper: top-k tables, dmlan's ablations, and what each network was given."""

from collections.abc import Iterator
from itertools import product
from typing import cast

from mlcbench.report.blocks import Block, Entry, Row, Section, Table
from mlcbench.report.generic import Point, dataset_table, difference_table, metric_table, sweep_figure
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, summarise

METRICS = ("p@1", "p@3", "p@5", "ndcg@3", "ndcg@5")
BY_DEPTH = ("p@1", "p@3", "ndcg@5")
# Each of dmlan's switches, and the question that changing it alone answers.
ABLATIONS = {
    "label_vectors": "Label vectors by LVQ against those from the labels' words, or random ones",
    "label_branch": "The whole network against its self-attention alone",
    "two_way": "Two-way against one-way label attention",
    "depth": "One layer against stacked layers",
    "encoder": "Word vectors alone against an added BiLSTM, which the paper does not have",
}


def section(results: Results) -> Section | None:
    """None unless one of the paper's networks has results."""
    summary = summarise(results)
    family = summary.family("label_attention")
    datasets = [name for name in summary.datasets if summary.finished_runs(name, family)]
    if not datasets:
        return None
    caption = "precision and nDCG among the top labels."
    tables: list[Block] = []
    for d in datasets:
        if sizes := summary.variants(d, "commonest=*"):
            tables += _by_label_count(summary, d, sizes)
        else:
            tables.append(dataset_table(summary, f"top_labels_{d}", caption, d, summary.methods, METRICS))
    given = [_inputs(summary, family, datasets), _departures(summary, family, datasets)]
    return Section("Label attention on text", [*tables, *_ablations(summary, datasets), *given])


def _by_label_count(summary: Summary, dataset: str, variants: list[str]) -> Iterator[Block]:
    """Every method at each number of labels, and the first dmlan's lead over each of the others."""
    places = [(dataset, variant) for variant in variants]
    for metric in ("p@1", "ndcg@5"):
        caption = f"{metric} by the number of labels."
        yield metric_table(summary, f"label_count_{metric}_{dataset}", caption, metric, datasets=places)
    for first in summary.entries_of("dmlan")[:1]:
        pairs = [(first, rival) for rival in summary.ranked_methods if rival != first]
        caption = "The network's lead by the number of labels, with a 95% interval."
        yield difference_table(summary, f"label_count_leads_{dataset}", caption, pairs, METRICS, places)


def _ablations(summary: Summary, datasets: list[str]) -> Iterator[Block]:
    """The study's first dmlan against each entry that differs from it in one switch."""
    networks = summary.entries_of("dmlan")
    for switch, question in ABLATIONS.items():
        pairs = [pair for pair in summary.twins(networks, switch) if pair[0] == networks[0]]
        caption = f"{question}: the first method's lead, with a 95% interval."
        yield difference_table(summary, f"dmlan_{switch}", caption, pairs, METRICS, datasets)
        for dataset in datasets if switch == "depth" and pairs else []:
            depths = {name: summary.results.methods[name].params["depth"] for pair in pairs for name in pair}
            line = {networks[0]: [Point(cast(int, depth), name) for name, depth in depths.items()]}
            caption = f"{summary.dataset_label(dataset)}: dmlan by its number of layers."
            yield sweep_figure(summary, f"dmlan_depth_{dataset}", caption, dataset, line, BY_DEPTH, "Layers")


def _inputs(summary: Summary, family: list[str], datasets: list[str]) -> Table:
    """Methods with the same inputs share a row."""
    sharing: dict[tuple[Entry, ...], list[str]] = {}
    places = [(dataset, variant) for dataset in datasets for variant in summary.variants(dataset)]
    for (dataset, variant), method in product(places, family):
        if found := summary.first_fold("vocabulary", dataset, method, variant):
            tokens = summary.results.methods[method].params["tokens"]
            source = tokens.get("vectors", "learned") if isinstance(tokens, dict) else "learned"
            source = "learned from the training text" if source == "learned" else f"pretrained: {source}"
            data = summary.results.datasets[dataset]
            labels = data.variants.get(variant, {}).get("commonest", len(data.label_names))
            named = f"{found['named_labels'][0]} of {labels}" if "named_labels" in found else "not used"
            sizes = found["dimensions"].item(), found["words"].item()
            label = summary.dataset_label(dataset, variant)
            sharing.setdefault((label, source, *sizes, named), []).append(method)
    caption = (
        "The word vectors that each network started from, on the first fold. "
        "A label whose name has no word in the vocabulary gets a random vector."
    )
    columns = ["Data set", "Word vectors", "Dimensions", "Vocabulary", "Label names with vectors", "Methods"]
    return Table(
        "word_vectors", caption, columns, [[*row, ", ".join(names)] for row, names in sharing.items()]
    )


def _departures(summary: Summary, family: list[str], datasets: list[str]) -> Table:
    rows: list[Row] = []
    for method, dataset in product(family, datasets):
        if found := summary.first_fold("departures", dataset, method, summary.variants(dataset)[0]):
            changes = zip(found["setting"], found["used"], found["default"], strict=True)
            rows += [
                (summary.method_label(method), *row) for row in changes if row[0] not in (*ABLATIONS, "feed")
            ]
    caption = (
        "Sizes and settings that differ from those of each method's paper or code. A smaller size is reduced."
    )
    return Table(
        "changed_settings", caption, ["Method", "Setting", "Here", "Published"], [*dict.fromkeys(rows)]
    )
