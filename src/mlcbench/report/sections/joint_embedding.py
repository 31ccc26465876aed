"""The joint-embedding paper's figures and table under the substitute protocol, and the method's ablations."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from mlcbench.report.blocks import Block, Cell, Figure, Note, Section, Table
from mlcbench.report.generic import cells, difference_table, panels
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, direction, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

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
    summary = summarise(results)
    joint = [name for name in _entries(results, "joint_embedding") if _places(summary, name, "*")]
    if not joint:
        return None
    main = next((name for name in joint if results.methods[name]["ranked"]), joint[0])
    baselines = [name for method in BASELINES for name in _entries(results, method)]
    changes = [(a, b) for a in joint for b in joint if _is_ablation(results, a, b)]
    cuts = [(a, b) for a in joint for b in joint if _is_tuned_cut(results, a, b)]
    controls = [(a, b) for a in _entries(results, "rakel_correlated") for b in _entries(results, "rakel")]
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
        table = difference_table(
            summary,
            f"joint_embedding_{name}",
            f"{caption} {LEADS}{marked}",
            pairs,
            [*ERRORS, "macro_f1"],
            whole + drawn,
            folded=name != "ablations",
        )
        blocks += [table] if table.rows else []
    if whole:
        datasets = [dataset for dataset, _ in whole]
        blocks += [_recall_figure(summary, datasets, [main, *baselines]), _descent(summary, datasets, main)]
    return Section("Joint embedding (reconstructed)", blocks)


def _entries(results: Results, method: str) -> list[str]:
    return [name for name, entry in results.methods.items() if entry["method"] == method]


def _places(summary: Summary, method: str, pattern: str) -> list[tuple[str, str]]:
    """The data sets and matching variants on which the method has results."""
    places = [(name, key) for name in summary.datasets for key in summary.variants(name, pattern)]
    return [(name, key) for name, key in places if summary.folds(name, method, "hamming_loss", key)]


def _differences(results: Results, first: str, second: str) -> set[str]:
    a, b = (
        {key: results.methods[name][key] for key in ("decision", "candidates")}
        | results.methods[name]["params"]
        for name in (first, second)
    )
    return {key for key in a if a[key] != b.get(key)}


def _is_ablation(results: Results, full: str, reduced: str) -> bool:
    changed, params = _differences(results, full, reduced), results.methods[full]["params"]
    if changed == {"alpha"}:
        return bool(results.methods[reduced]["params"]["alpha"] == 0)
    return changed == {"mapping"} and params["mapping"] == "implicit"


def _is_tuned_cut(results: Results, tuned: str, own: str) -> bool:
    rules = [results.methods[name]["decision"]["rule"] for name in (tuned, own)]
    return rules == ["tuned", "own"] and _differences(results, tuned, own) == {"decision"}


def _error_table(
    summary: Summary, name: str, caption: str, places: list[tuple[str, str]], methods: list[str]
) -> Table:
    rows: list[list[Cell | str | int | float | None]] = []
    for dataset, variant in places:
        tried = [method for method in dict.fromkeys(methods) if summary.runs_of(dataset, method, variant)]
        columns = [
            [_as_error(cell, metric) for cell in cells(summary, (dataset, variant), tried, metric)]
            for metric in ERRORS
        ]
        for method, *row in zip(tried, *columns, strict=True):
            rows.append([summary.dataset_label(dataset), summary.method_label(method), *row])
    return Table(name, f"{caption} Mean and spread.", ["Data set", "Method", *ERRORS.values()], rows)


def _as_error(cell: Cell | str | None, metric: str) -> Cell | str | None:
    return replace(cell, value=1 - cell.value) if isinstance(cell, Cell) and direction(metric) > 0 else cell


def _lost_figure(
    summary: Summary, name: str, what: str, places: list[tuple[str, str]], methods: list[str]
) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes, width, handles = canvas.add_subplot(), 0.8 / len(methods), {}
        for slot, method in enumerate(methods):
            for group, (dataset, variant) in enumerate(places):
                lost = sorted(summary.folds(dataset, method, "lost_labels", variant).values())
                if not lost:
                    continue
                x = group - 0.4 + (slot + 0.5) * width
                bar = axes.bar(x, np.mean(lost), 0.9 * width, color=summary.colour(method), alpha=0.75)
                handles[summary.method_label(method)] = bar[0]
                offsets = (np.arange(len(lost)) + 0.5) / len(lost) - 0.5
                axes.plot(x + 0.8 * width * offsets, lost, "k.", markersize=2.5, clip_on=False)
        axes.set_xticks(range(len(places)), [summary.dataset_label(dataset) for dataset, _ in places])
        axes.set(ylabel=ERRORS["lost_labels"], ylim=(0, max(1, axes.get_ylim()[1])))
        axes.locator_params(axis="y", integer=True)
        canvas.legend(handles.values(), handles, loc="outside upper center", ncols=3, title=what)

    return Figure(name, f"Labels lost out of {what}. Bars are means, and dots are draws.", draw, (7.6, 3.5))


def _recall_figure(summary: Summary, datasets: list[str], methods: list[str]) -> Figure:
    def draw(canvas: "Canvas") -> None:
        counts = [row for row in summary.results.labels.to_pylist() if not row["variant"] and row["support"]]
        handles = {}
        for axes, dataset in zip(panels(canvas, len(datasets), 4), datasets, strict=True):
            for method in methods:
                rows = [row for row in counts if (row["dataset"], row["method"]) == (dataset, method)]
                if not rows:
                    continue
                support, correct = (np.array([row[key] for row in rows]) for key in ("support", "correct"))
                tested = sum(
                    run["test_rows"] for run in summary.runs_of(dataset, method, "") if run["status"] == "ok"
                )
                fifths = np.array_split(np.argsort(support, kind="stable"), min(5, len(rows)))
                (handles[summary.method_label(method)],) = axes.plot(
                    [100 * support[labels].mean() / tested for labels in fifths],
                    [(correct / support)[labels].mean() for labels in fifths],
                    color=summary.colour(method),
                    marker=summary.marker(method),
                )
            axes.set(title=summary.dataset_label(dataset), xscale="log", ylim=(-0.03, 1.03))
            axes.set(xlabel="Rows with the label (%)", ylabel="Recall")
        canvas.legend(handles.values(), handles, loc="outside upper center", ncols=3)

    caption = "Mean recall of each fifth of the labels, from the rarest to the commonest."
    return Figure("joint_embedding_recall", caption, draw, (9.0, 0.6 + 2.3 * -(-len(datasets) // 4)))


def _descent(summary: Summary, datasets: list[str], method: str) -> Figure:
    def draw(canvas: "Canvas") -> None:
        handles = {}
        for axes, (artefact, title) in zip(panels(canvas, 2), OBJECTIVES.items(), strict=True):
            for place, dataset in enumerate(datasets):
                table = summary.results.artefact(artefact, dataset, "", method)
                if table is None or not len(table):
                    continue
                rows = table.to_pylist()
                first = min((row["repeat"], row["fold"]) for row in rows)
                values = np.array([row["objective"] for row in rows if (row["repeat"], row["fold"]) == first])
                (handles[summary.dataset_label(dataset)],) = axes.plot(values / values[0], color=f"C{place}")
            axes.set(title=title, xlabel="Step", ylabel="Share of the first value")
        title = summary.method_label(method)
        canvas.legend(handles.values(), handles, loc="outside upper center", ncols=4, title=title)

    caption = (
        "The two objectives on each data set's first split. A curve that still falls met the step limit."
    )
    return Figure("joint_embedding_objectives", caption, draw, (7.0, 3.2), folded=True)
