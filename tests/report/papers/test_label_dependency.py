from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from matplotlib.figure import Figure as Canvas

from benchmarks.synthetic_results import change, random_cells, results_of
from mlcbench.report.blocks import Figure, Note
from mlcbench.report.papers.label_dependency import section
from mlcbench.report.sections import learned, missing_labels

PAIRS = {"label": [0, 0, 0, 1, 1, 2], "other": [1, 2, 3, 2, 3, 3], "cooccurrence": [0.1] * 6}
# On the first split alone, label 0 is closest to label 1.
CORRELATIONS = [[0.5, 0.4, -0.9, 0.0, 0.2, 0.1], [-0.1, 0.4, -0.9, 0.0, 0.4, 0.1]]


def artefact(name, dataset, variant, method):
    if name not in ("omega", "omega_agreement", "history", "penalty"):
        return None
    by_fold = {
        "omega": [PAIRS | {"correlation": values} for values in CORRELATIONS],
        "omega_agreement": [{"rank_correlation": [value]} for value in (0.2, 0.4)],
        "penalty": [{"share": [0.2]}, {"share": [0.001 if variant else 0.4]}],
        "history": [{"epoch": [1, 2], "objective": [9.0, 5.0], "kept": [k, not k]} for k in (True, False)],
    }[name]
    return pa.Table.from_pylist(
        [
            row | {"repeat": 0, "fold": fold}
            for fold, columns in enumerate(by_fold)
            for row in pa.table(columns).to_pylist()
        ]
    )


def results_with(methods):
    cells = random_cells(["songs"], methods, folds=2)
    cells |= {(*key, "missing=0.5"): values for key, values in cells.items()}
    results = results_of(cells, artefact=artefact)
    results.datasets["songs"].variants["missing=0.5"] = {"missing": 0.5}
    results.datasets["songs"].profile["support"] = [5, 9, 1, 7]
    hidden = [0.48 * bool(variant) for variant in results.runs["variant"].to_pylist()]
    for name in methods:
        change(
            results.methods,
            name,
            params={"frozen": False, "track_objective": True},
            masks_unknown=name != "forest",
        )
    return replace(results, runs=results.runs.append_column("hidden_share", [hidden]))


@pytest.fixture(scope="module")
def blocks():
    results = results_with(["nn_ad_omega", "nn_ad", "forest"])
    found = [*section(results).blocks, *learned.section(results).blocks]
    return {getattr(block, "name", "note"): block for block in found}


def test_closest_labels_are_averaged_over_the_splits_with_the_commonest_first(blocks):
    rows = blocks["label_dependency_closest_songs"].rows
    assert [[row[column][-1] for column in (0, 1, 3)] for row in rows] == [
        list(r) for r in ("130", "312", "021", "203")
    ]
    assert [rows[2][2].value, rows[2][4].value] == pytest.approx([0.4, 0.2])
    assert blocks["label_dependency_agreement"].rows[0][1].value == pytest.approx(0.3)


def test_it_warns_when_a_fit_stopped_before_omega_was_learned(blocks):
    assert isinstance(blocks["note"], Note) and "1 of 2 fits kept their first epoch" in blocks["note"].text


def test_it_says_where_the_penalty_was_inert(blocks):
    notes = [block.text for block in section(results_with(["nn_ad_omega"])).blocks if isinstance(block, Note)]
    (inert,) = (text for text in notes if "inert" in text)
    assert "missing=0.5" in inert and "1 of 2 fits" in inert
    assert [cell.value for cell in blocks["label_dependency_penalty"].rows[0][1:]] == pytest.approx(
        [0.2, 0.3, 0.4]
    )


def test_figures_show_the_artefacts(blocks):
    canvases = {name: Canvas(layout="constrained") for name, one in blocks.items() if isinstance(one, Figure)}
    for name, canvas in canvases.items():
        blocks[name].draw(canvas)
    assert canvases["label_dependency_convergence"].axes[0].lines[0].get_ydata().tolist() == [9, 5]
    shown = canvases["label_dependency_omega_songs"].axes[0].images[0].get_array()
    assert np.array_equal(shown.mask, np.eye(4)) and shown.min() == pytest.approx(-0.9)


def test_any_study_that_hides_labels_gets_the_sweep_and_says_who_masks_them():
    figure, table = missing_labels.section(results_with(["crbm", "forest"])).blocks
    assert "masked by crbm" in figure.caption and "taken as negative by forest" in figure.caption
    assert [(row[0], row[1].value) for row in table.rows] == [("0", 0), ("0.5", 0.48)]
    assert not missing_labels.section(results_of(random_cells(["songs"], ["forest"]))).blocks
