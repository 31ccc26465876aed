"""The text networks: top-k tables, dmlan's ablations, what each network was given, and shaded words."""

from mlcbench.report.blocks import Block, Section, Table
from mlcbench.report.generic import Point, dataset_table, difference_table, sweep_figure
from mlcbench.report.results import Record, Results
from mlcbench.report.summary import Summary, summarise
from mlcbench.report.word_shading import shading_figure

METRICS = ("p@1", "p@3", "p@5", "ndcg@3", "ndcg@5")
# Each of dmlan's switches, and the question that changing it alone answers.
ABLATIONS = {
    "label_vectors": "Label vectors by LVQ against those from the labels' words",
    "two_way": "Two-way against one-way label attention",
    "depth": "One layer against stacked layers",
    "encoder": "Word vectors alone against an added BiLSTM, which the paper does not have",
}


def section(results: Results) -> Section | None:
    summary = summarise(results)
    family = results.family("label_attention")
    datasets = [
        name for name in summary.datasets if any(summary.folds(name, method, "p@1") for method in family)
    ]
    if not datasets:
        return None
    caption = "precision and nDCG among the top labels."
    blocks: list[Block] = [
        dataset_table(summary, f"top_labels_{dataset}", caption, dataset, metrics=METRICS)
        for dataset in datasets
    ]
    networks = [name for name in family if results.methods[name]["method"] == "dmlan"]
    if networks:
        blocks += _ablations(summary, networks, datasets)
    blocks += [_inputs(summary, family, datasets), _departures(summary, family, datasets)]
    for dataset in datasets:
        blocks += _shaded_words(summary, networks, dataset)
    return Section("Label attention on text", [b for b in blocks if not isinstance(b, Table) or b.rows])


def _ablations(summary: Summary, networks: list[str], datasets: list[str]) -> list[Block]:
    """The study's first dmlan against each entry that differs from it in one switch."""
    params = {name: summary.results.methods[name]["params"] for name in networks}
    first, blocks = networks[0], list[Block]()
    for switch, question in ABLATIONS.items():
        rivals = [
            name
            for name in networks
            if {key for key, value in params[name].items() if value != params[first][key]} == {switch}
        ]
        caption = f"{question}: the first method's lead, with a 95% interval where there are folds."
        pairs = [(first, rival) for rival in rivals]
        blocks.append(difference_table(summary, f"dmlan_{switch}", caption, pairs, METRICS, datasets))
        if switch == "depth" and rivals:
            for dataset in datasets:
                points = [Point(params[name]["depth"], dataset, name) for name in (first, *rivals)]
                caption = f"{summary.dataset_label(dataset)}: dmlan by its number of layers."
                metrics = ("p@1", "p@3", "ndcg@5")
                blocks.append(
                    sweep_figure(
                        summary, f"dmlan_depth_{dataset}", caption, {first: points}, metrics, "Layers"
                    )
                )
    return blocks


def _first_fold(summary: Summary, artefact: str, dataset: str, method: str) -> list[Record]:
    table = summary.results.artefact(artefact, dataset, "", method)
    rows = [] if table is None else table.to_pylist()
    return [row for row in rows if (row["repeat"], row["fold"]) == (rows[0]["repeat"], rows[0]["fold"])]


def _inputs(summary: Summary, family: list[str], datasets: list[str]) -> Table:
    """Methods with the same inputs share a row."""
    sharing: dict[tuple, list[str]] = {}
    for dataset in datasets:
        labels = len(summary.results.datasets[dataset]["label_names"])
        for method in family:
            for found in _first_fold(summary, "vocabulary", dataset, method):
                source = (summary.results.methods[method]["params"]["tokens"] or {}).get("vectors", "learned")
                source = "learned from the training text" if source == "learned" else f"pretrained: {source}"
                named = f"{found['named_labels']} of {labels}" if "named_labels" in found else "not used"
                facts = summary.dataset_label(dataset), source, found["dimensions"], found["words"], named
                sharing.setdefault(facts, []).append(method)
    caption = (
        "The word vectors that each network started from, on the first fold. "
        "A label whose name has no word in the vocabulary gets a random vector."
    )
    columns = ["Data set", "Word vectors", "Dimensions", "Vocabulary", "Label names with vectors", "Methods"]
    return Table(
        "word_vectors", caption, columns, [[*facts, ", ".join(names)] for facts, names in sharing.items()]
    )


def _departures(summary: Summary, family: list[str], datasets: list[str]) -> Table:
    rows: dict[tuple, None] = {}
    for method in family:
        for dataset in datasets:
            for found in _first_fold(summary, "departures", dataset, method):
                if found["setting"] not in ABLATIONS:
                    rows[summary.method_label(method), found["setting"], found["used"], found["default"]] = (
                        None
                    )
    caption = "Sizes and settings that this study changed. The defaults follow each method's paper or code."
    return Table("changed_settings", caption, ["Method", "Setting", "Here", "Default"], list(map(list, rows)))


def _shaded_words(summary: Summary, networks: list[str], dataset: str) -> list[Block]:
    for method in networks:
        if rows := _first_fold(summary, "word_attention", dataset, method):
            title = f"{summary.method_label(method)} on {summary.dataset_label(dataset)}"
            caption = (
                f"{title}: the words that each predicted label attends to. The shade is the mean of label "
                "attention and self-attention, as a share of the document's greatest. <rare> is a word "
                "outside the vocabulary."
            )
            labels = summary.results.datasets[dataset]["label_names"]
            return [shading_figure(f"word_attention_{dataset}", caption, title, rows, labels)]
    return []
