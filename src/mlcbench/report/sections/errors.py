"""One method's errors on each data set: by label, by pair of labels and by row; and its calibration."""

from collections.abc import Iterator
from textwrap import fill

import numpy as np
from scipy import sparse

from mlcbench.report.blocks import Block, Canvas, Cell, Entry, Figure, Note, Row, Section, Table
from mlcbench.report.generic import panels
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, counted, direction, summarise
from mlcbench.report.tested import Tested

MOST_DATASETS = 6
SHOWN_LABELS, SHOWN_ROWS = 50, 10
LISTED_ROWS = 100
LISTED_COLUMNS = 5
QUOTED_CHARACTERS = 240
LEAST_CELLS = 10  # for a point of a calibration curve


def explained(summary: Summary, dataset: str) -> str | None:
    """The method in focus, or else the best ranked one, if it finished the whole of this data set."""
    methods, focus = [*summary.label_counts(dataset, summary.ranked_methods)], summary.results.study.focus
    if focus in methods:
        return focus
    methods = [name for name in methods if name not in summary.entries_of("prior")]
    for metric in summary.metrics:
        means = {m: mean for m in methods if (mean := summary.mean(dataset, m, metric, "")) is not None}
        if means:
            return max(means, key=lambda method: direction(metric) * means[method])
    return None


def section(results: Results) -> Section | None:
    """Nothing for a study that judges claims, which is about a comparison and not about one model."""
    if results.claims or not results.tested:
        return None
    summary = summarise(results)
    methods = {name: method for name in summary.datasets if (method := explained(summary, name))}
    blocks: list[Block] = []
    curves = {}
    for dataset, method in [*methods.items()][:MOST_DATASETS]:
        tested = results.tested(dataset, method)
        subject = f"{summary.method_label(method)} on {summary.dataset_label(dataset)}"
        tables = [*_tables(tested, dataset, subject, results.study.quote_rows, folded=bool(blocks))]
        blocks += [Note(_scope(tested, subject)), *tables]
        if points := [point for point in tested.diagnosis.calibration() if point[2] >= LEAST_CELLS]:
            curves[subject] = points
    if len(methods) > MOST_DATASETS:
        blocks.append(Note(f"Only the first {MOST_DATASETS} data sets are explained."))
    return Section("Errors", blocks + (_calibration(curves) if curves else []))


def _scope(tested: Tested, subject: str) -> str:
    (rows, labels), (all_rows, all_labels) = tested.diagnosis.truth.shape, tested.whole
    scope = counted(all_rows, "row") if rows == all_rows else f"a sample of {rows:,} of {all_rows:,} rows"
    scope += f" and the {labels:,} commonest of {all_labels:,} labels" * (labels < all_labels)
    return f"The errors of {subject}, on {scope}. Each row was scored by a model that did not learn from it."


def _tables(tested: Tested, dataset: str, subject: str, may_quote: bool, folded: bool) -> Iterator[Table]:
    def table(name: str, title: str, caption: str, rows: list[dict[str, Entry]], shown: int) -> Table:
        columns, values = [*rows[0]] if rows else [], [[*row.values()] for row in rows]
        whole = Table(f"{name}_{dataset}", caption, columns, values, folded, f"{title}: {subject}", shown, 2)
        return whole.without_empty_columns()

    caption = "The lowest F1 comes first. Average precision needs no threshold; it pools the folds' scores."
    yield table("label_quality", "Each label", caption, _by_label(tested), SHOWN_LABELS)
    caption = "The rows in which one label was missed while another was chosen wrongly."
    yield table("confusions", "Confused labels", caption, _confusions(tested), SHOWN_ROWS)
    if may_quote:
        caption = "The rows with the most wrong labels."
        yield table("quoted_errors", "Worst errors", caption, _worst_rows(tested), SHOWN_ROWS)
        caption = (
            "The given labels that the method finds least likely, with its probability that the row has the "
            "label. The method may be the one that is wrong, so read a row before you change it."
        )
        yield table("quoted_mistakes", "Probable label mistakes", caption, _suspects(tested), SHOWN_ROWS)
    caption = (
        "What correlates most with the method's output for each label; a minus marks what goes with a low "
        "one. This describes any method from outside, and does not show that it relies on them."
    )
    name = "quoted_signs" if may_quote else "signs"
    yield table(name, "Behind each label", caption, _signs(tested, may_quote), SHOWN_LABELS)


def _by_label(tested: Tested) -> list[dict[str, Entry]]:
    truth, figures = tested.diagnosis.truth, tested.diagnosis.by_label()
    support = truth.support
    return [
        {"Label": truth.space.names[label], "Support": int(support[label])}
        | {name: None if np.isnan(each[label]) else float(each[label]) for name, each in figures.items()}
        for label in np.lexsort((-support, figures["F1"]))
        if support[label]
    ]


def _confusions(tested: Tested) -> list[dict[str, Entry]]:
    names, missed = tested.diagnosis.truth.space.names, tested.diagnosis.missed.getnnz(axis=0)
    return [
        {
            "Missed": names[a],
            "Chosen instead": names[b],
            "Rows": rows,
            "Share of its misses": rows / missed[a],
        }
        for a, b, rows in tested.diagnosis.confusions(LISTED_ROWS)
    ]


def _quoted(tested: Tested, row: int, columns: dict[str, Entry]) -> dict[str, Entry]:
    text = tested.texts[row] if tested.texts else ""
    cut = text if len(text) <= QUOTED_CHARACTERS else f"{text[:QUOTED_CHARACTERS]}…"
    return {"Row": tested.ids[row], **columns, "Text": cut}


def _names(tested: Tested, cells: sparse.csr_matrix, row: int) -> str:
    return "; ".join(tested.diagnosis.truth.space.names[label] for label in sorted(cells[row].indices))


def _worst_rows(tested: Tested) -> list[dict[str, Entry]]:
    wrong = {"Missed": tested.diagnosis.missed, "Chosen wrongly": tested.diagnosis.extra}
    return [
        _quoted(tested, row, {title: _names(tested, cells, row) for title, cells in wrong.items()})
        for row in tested.diagnosis.worst_rows(LISTED_ROWS)
    ]


def _suspects(tested: Tested) -> list[dict[str, Entry]]:
    truth, rows = tested.diagnosis.truth, []
    for row, label, probability in tested.diagnosis.suspects(LISTED_ROWS):
        suspicion = "does not belong" if truth.positives[row, label] else "is missing"
        columns: dict[str, Entry] = {"Label": truth.space.names[label], "Suspicion": suspicion}
        rows.append(_quoted(tested, row, columns | {"Probability": Cell(probability)}))
    return rows


def _signs(tested: Tested, may_quote: bool) -> list[dict[str, Entry]]:
    (names, X), truth = tested.columns(may_quote), tested.diagnosis.truth
    strongest = tested.diagnosis.associations(X, LISTED_COLUMNS) if names else []
    return [
        {
            "Label": truth.space.names[label],
            "Words or features (correlation)": ", ".join(
                f"{names[i]} ({r:.2f})" for i, r in strongest[label]
            ),
        }
        for label in np.argsort(-truth.support, kind="stable")
        if strongest and strongest[label]
    ]


def _calibration(curves: dict[str, list[tuple[float, float, int]]]) -> list[Block]:
    across = min(len(curves), 3)

    def draw(canvas: Canvas) -> None:
        for axes, (subject, points) in zip(panels(canvas, len(curves), across), curves.items(), strict=True):
            scores, shares, _ = zip(*points, strict=True)
            axes.plot([0, 1], [0, 1], color="0.6", linestyle="--", linewidth=1)
            axes.plot(scores, shares, marker="o")
            axes.set(title=fill(subject, 40), xlabel="mean score", ylabel="share that are true")

    caption = (
        "Calibration, over all labels. On the diagonal, a score can be read as a probability; below it, the "
        f"method is too sure of a label. Each point has at least {LEAST_CELLS} scores."
    )
    rows: list[Row] = [[subject, *point] for subject, points in curves.items() for point in points]
    columns = ["Method", "Mean score", "Share true", "Scores"]
    return [
        Figure("calibration", caption, draw, (3.2 * across + 0.6, 3.0 * -(-len(curves) // across))),
        Table("calibration", "The points of the calibration curves", columns, rows, True, decimals=3),
    ]
