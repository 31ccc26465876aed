"""The joint-embedding paper's figures and table under the substitute protocol, and the method's ablations."""

from dataclasses import replace
from math import ceil

import numpy as np

from mlcbench.report.blocks import Block, Canvas, Cell, Figure, Note, Row, Section, Table
from mlcbench.report.generic import difference_table, legend, method_rows, panels, style
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, direction, summarise

ERRORS = {
    "lost_labels": "Lost labels ↓",
    "hamming_loss": "Hamming loss ↓",
    "micro_f1": "1 − micro-F1 ↓",
    "jaccard": "1 − accuracy ↓",
}
BASELINES = ("ml_elm", "rakel_correlated")
OBJECTIVES = {"embedding_objective": "Stage 1: J", "mapping_objective": "Stage 2: F"}
SUBSTITUTE = (
    "Substitute protocol: the paper's base-station experiment has no public data and was not run. Each "
    "repeat draws labels at random among those with ten training positives or more. A label is lost when it "
    "has test positives and none of them is predicted. Accuracy is Jaccard's."
)
LEADS = "Positive is better; brackets hold paired 95% intervals."


def section(results: Results) -> Section | None:
    """None unless the study draws labels for the method, or has one of its baselines or ablations."""
    summary, entries = summarise(results), results.methods
    joint = [name for name in summary.entries_of("joint_embedding") if _places(summary, name, "*")]
    if not joint:
        return None
    main = next((name for name in joint if entries[name].ranked), joint[0])
    baselines = [name for method in BASELINES for name in summary.entries_of(method)]
    changes = [(a, b) for a, b in summary.twins(joint, "alpha") if entries[b].params["alpha"] == 0]
    changes += [
        (a, b) for a, b in summary.twins(joint, "mapping") if entries[a].params["mapping"] == "implicit"
    ]
    rules = {name: entries[name].decision.rule for name in joint}
    cuts = [(a, b) for a, b in summary.twins(joint, "decision") if (rules[a], rules[b]) == ("tuned", "own")]
    controls = [(a, b) for a in summary.entries_of("rakel_correlated") for b in summary.entries_of("rakel")]
    compared = list(dict.fromkeys([main, *baselines, *(b for _, b in controls), *(a for a, _ in cuts)]))
    drawn, whole = _places(summary, main, "labels=*"), _places(summary, main, "")
    if not (drawn or baselines or changes):
        return None

    blocks: list[Block] = [Note(SUBSTITUTE, warning=True)] if drawn else []
    for variant in dict.fromkeys(variant for _, variant in drawn):
        places = [place for place in drawn if place[1] == variant]
        name = "joint_embedding_" + variant.replace("=", "_")
        what = f"{variant.partition('=')[2]} random labels (substitute protocol)"
        blocks += [
            _lost_figure(summary, f"{name}_lost", what, places, compared),
            _error_table(summary, f"{name}_errors", f"Errors on {what}.", places, compared),
        ]
    if whole:
        caption = "Errors on the complete label sets."
        blocks.append(_error_table(summary, "joint_embedding_errors", caption, whole, compared + joint))
    for name, caption, pairs in (
        ("leads", "The method's lead over its baselines.", [(main, rival) for rival in baselines]),
        ("ablations", "What the focal exponent, stage 2 and its parameters x each add.", changes),
        ("threshold", "A global threshold tuned on validation rows, against 0.5.", cuts),
        ("subsets", "Correlated label subsets against the control with random ones.", controls),
    ):
        marked = " Rows with labels= follow the substitute protocol." * (bool(drawn) and name != "ablations")
        caption, metrics = f"{caption} {LEADS}{marked}", [*ERRORS, "macro_f1"]
        table = difference_table(summary, f"joint_embedding_{name}", caption, pairs, metrics, whole + drawn)
        blocks.append(replace(table, folded=name != "ablations"))
    if whole:
        datasets = [dataset for dataset, _ in whole]
        blocks += [_recall_figure(summary, datasets, [main, *baselines]), _descent(summary, datasets, main)]
    return Section("Joint embedding (reconstructed)", blocks)


def _places(summary: Summary, method: str, pattern: str) -> list[tuple[str, str]]:
    """The data sets and matching variants on which the method has results."""
    places = [(name, key) for name in summary.datasets for key in summary.variants(name, pattern)]
    return [(name, key) for name, key in places if summary.folds(name, method, "hamming_loss", key)]


def _error_table(
    summary: Summary, name: str, caption: str, places: list[tuple[str, str]], methods: list[str]
) -> Table:
    rows: list[Row] = [
        [summary.dataset_label(place[0]), summary.method_label(method), *map(_as_error, row, ERRORS)]
        for place in places
        for method, row in method_rows(summary, place, methods, list(ERRORS))
    ]
    return Table(name, f"{caption} Mean and spread.", ["Data set", "Method", *ERRORS.values()], rows)


def _as_error(cell: Cell | str | None, metric: str) -> Cell | str | None:
    return replace(cell, value=1 - cell.value) if isinstance(cell, Cell) and direction(metric) > 0 else cell


def _lost_figure(
    summary: Summary, name: str, what: str, places: list[tuple[str, str]], methods: list[str]
) -> Figure:
    def draw(canvas: Canvas) -> None:
        axes, width = canvas.add_subplot(), 0.8 / len(methods)
        for slot, method in enumerate(methods):
            for group, (dataset, variant) in enumerate(places):
                lost = sorted(summary.folds(dataset, method, "lost_labels", variant).values())
                if not lost:
                    continue
                x, look = group - 0.4 + (slot + 0.5) * width, style(summary, method)
                axes.bar(
                    x, np.mean(lost), 0.9 * width, color=look["color"], alpha=0.75, label=[look["label"]]
                )
                offsets = (np.arange(len(lost)) + 0.5) / len(lost) - 0.5
                axes.plot(x + 0.8 * width * offsets, lost, "k.", markersize=2.5, clip_on=False)
        axes.set_xticks(range(len(places)), [summary.dataset_label(dataset) for dataset, _ in places])
        axes.set(ylabel=ERRORS["lost_labels"], ylim=(0, max(1, axes.get_ylim()[1])))
        axes.locator_params(axis="y", integer=True)
        legend(canvas, what)

    return Figure(name, f"Labels lost out of {what}. Bars are means, and dots are draws.", draw, (7.6, 3.5))


def _recall_figure(summary: Summary, datasets: list[str], methods: list[str]) -> Figure:
    def draw(canvas: Canvas) -> None:
        for axes, dataset in zip(panels(canvas, len(datasets), 4), datasets, strict=True):
            for method, counts in summary.label_counts(dataset, methods).items():
                support, correct = (counts[key][counts["support"] > 0] for key in ("support", "correct"))
                tested = sum(run["test_rows"] for run in summary.finished_runs(dataset, method, ""))
                fifths = np.array_split(np.argsort(support, kind="stable"), min(5, len(support)))
                shares = [100 * support[labels].mean() / tested for labels in fifths]
                axes.plot(shares, [(correct / support)[j].mean() for j in fifths], **style(summary, method))
            axes.set(title=summary.dataset_label(dataset), xscale="log", ylim=(-0.03, 1.03))
            axes.set(xlabel="Rows with the label (%)", ylabel="Recall")
        legend(canvas)

    caption = "Mean recall of each fifth of the labels, from the rarest to the commonest."
    return Figure("joint_embedding_recall", caption, draw, (9.0, 0.6 + 2.3 * ceil(len(datasets) / 4)))


def _descent(summary: Summary, datasets: list[str], method: str) -> Figure:
    def draw(canvas: Canvas) -> None:
        for axes, (artefact, title) in zip(panels(canvas, 2), OBJECTIVES.items(), strict=True):
            for place, dataset in enumerate(datasets):
                if history := summary.first_fold(artefact, dataset, method):
                    shares = history["objective"] / history["objective"][0]
                    axes.plot(shares, color=f"C{place}", label=summary.dataset_label(dataset))
            axes.set(title=title, xlabel="Step", ylabel="Share of the first value")
        legend(canvas, summary.method_label(method), 4)

    caption = (
        "The two objectives on each data set's first split. A curve that still falls met the step limit."
    )
    return Figure("joint_embedding_objectives", caption, draw, (7.0, 3.2), folded=True)
