"""The label attention paper: top-k tables, dmlan's ablations, and what each network was given."""

from collections.abc import Iterator
from itertools import product
from typing import cast

from mlcbench.report.blocks import Block, Entry, Row, Section, Table
from mlcbench.report.generic import Point, dataset_table, difference_table, sweep_figure
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, summarise

METRICS = ("p@1", "p@3", "p@5", "ndcg@3", "ndcg@5")
BY_DEPTH = ("p@1", "p@3", "ndcg@5")
# Each of dmlan's switches, and the question that changing it alone answers.
ABLATIONS = {
    "label_vectors": "Label vectors by LVQ against those from the labels' words",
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
    tables = [
        dataset_table(summary, f"top_labels_{d}", caption, d, summary.methods, METRICS) for d in datasets
    ]
    given = [_inputs(summary, family, datasets), _departures(summary, family, datasets)]
    return Section("Label attention on text", [*tables, *_ablations(summary, datasets), *given])


def _ablations(summary: Summary, datasets: list[str]) -> Iterator[Block]:
    """The study's first dmlan against each entry that differs from it in one switch."""
    networks = summary.entries_of("dmlan")
    for switch, question in ABLATIONS.items():
        pairs = [pair for pair in summary.twins(networks, switch) if pair[0] == networks[0]]
        caption = f"{question}: the first method's lead, with a 95% interval where there are folds."
        yield difference_table(summary, f"dmlan_{switch}", caption, pairs, METRICS, datasets)
        for dataset in datasets if switch == "depth" and pairs else []:
            depths = {name: summary.results.methods[name].params["depth"] for pair in pairs for name in pair}
            line = {networks[0]: [Point(cast(int, depth), name) for name, depth in depths.items()]}
            caption = f"{summary.dataset_label(dataset)}: dmlan by its number of layers."
            yield sweep_figure(summary, f"dmlan_depth_{dataset}", caption, dataset, line, BY_DEPTH, "Layers")


def _inputs(summary: Summary, family: list[str], datasets: list[str]) -> Table:
    """Methods with the same inputs share a row."""
    sharing: dict[tuple[Entry, ...], list[str]] = {}
    for dataset, method in product(datasets, family):
        if found := summary.first_fold("vocabulary", dataset, method):
            tokens = summary.results.methods[method].params["tokens"]
            source = tokens.get("vectors", "learned") if isinstance(tokens, dict) else "learned"
            source = "learned from the training text" if source == "learned" else f"pretrained: {source}"
            labels = len(summary.results.datasets[dataset].label_names)
            named = f"{found['named_labels'][0]} of {labels}" if "named_labels" in found else "not used"
            sizes = found["dimensions"].item(), found["words"].item()
            sharing.setdefault((summary.dataset_label(dataset), source, *sizes, named), []).append(method)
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
        if found := summary.first_fold("departures", dataset, method):
            changes = zip(found["setting"], found["used"], found["default"], strict=True)
            rows += [(summary.method_label(method), *row) for row in changes if row[0] not in ABLATIONS]
    caption = "Sizes and settings that this study changed. The defaults follow each method's paper or code."
    return Table(
        "changed_settings", caption, ["Method", "Setting", "Here", "Default"], [*dict.fromkeys(rows)]
    )
