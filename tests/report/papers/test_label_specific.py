from dataclasses import replace

import pyarrow as pa
import pytest
from matplotlib.figure import Figure as Canvas

from benchmarks.synthetic_results import change, results_of
from mlcbench.evaluate.rules import Decision
from mlcbench.report.blocks import Figure, Note, Table
from mlcbench.report.papers.label_specific import section
from mlcbench.report.sections import learned, resampling

TUNED = Decision("tuned", metric="jaccard")
# Each entry's method, resampler, decision rule and micro F1.
ENTRIES = {
    "ours": ("mlsmote_clml", "mlsmote", None, 0.6),
    "plain": ("clml", None, None, 0.5),
    "llsf": ("llsf", None, None, 0.2),
    "plain_cut": ("clml", None, TUNED, 0.51),
    "llsf_cut": ("llsf", None, TUNED, 0.45),
    **{f"k{k}": ("clml", {"method": "mlsmote", "k": k}, None, 0.5 + k / 100) for k in (10, 3, 5)},
}


def artefact(name, dataset, variant, method):
    """In three folds, feature 0 leads two labels and feature 1 one. Feature 2 leads in one fold only."""
    if method != "ours":
        return None
    if name == "solver":
        return pa.table(
            {"iterations": [30] * 3, "stop": ["cap"] * 3, "features": [9] * 3, "nonzero_share": [0.5] * 3}
        )
    return pa.table(
        {"feature": [0, 0, 1] * 3 + [2], "label": [0, 1, 2] * 3 + [3], "effect": [1.0, -2, 3] * 3 + [9]}
    )


@pytest.fixture(scope="module")
def blocks():
    cells = {
        (dataset, name): {"micro_f1": [entry[3] + fold / 100 for fold in (-1, 0, 1)]}
        for dataset in ("mild", "severe")
        for name, entry in ENTRIES.items()
    }
    cells |= {("severe", name): cells["severe", "k3"] for name in ("k5", "k10")}
    results = results_of(cells, artefact=artefact)
    for name, (method, resample, decision, _) in ENTRIES.items():
        change(
            results.methods,
            name,
            method=method,
            params={"resample": resample},
            ranked=name in list(ENTRIES)[:3],
        )
        change(results.methods, name, decision=decision or Decision("own"))
    for name, mean_ir in (("mild", 2), ("severe", 90)):
        results.datasets[name].profile.update(mean_ir=mean_ir, support=[5, 9, 3, 1])
    runs = [run | {"rows_added": 7, "rows_dropped": 0} for run in results.runs.to_pylist()]
    results = replace(results, runs=pa.Table.from_pylist(runs))
    return [
        block for made in (section, resampling.section, learned.section) for block in made(results).blocks
    ]


def values(blocks, name):
    (table,) = (block for block in blocks if isinstance(block, Table) and block.name == name)
    return [[round(cell.value, 6) if hasattr(cell, "value") else cell for cell in row] for row in table.rows]


def test_the_gain_is_over_the_same_method_without_resampling(blocks):
    assert values(blocks, "resampling_gain_ours") == [["severe", 90, 7, 0.1], ["mild", 2, 7, 0.1]]


def test_the_sweep_is_in_order_of_k_after_its_control(blocks):
    found = [(row[1], row[3]) for row in values(blocks, "mlsmote_sweep") if row[0] == "mild"]
    assert found == [("none", 0.5), ("3", 0.53), ("5", 0.55), ("10", 0.6)]


def test_a_sweep_in_which_k_changes_nothing_says_so(blocks):
    warnings = [block.text for block in blocks if isinstance(block, Note) and block.warning]
    assert [text.partition(",")[0] for text in warnings] == ["On severe every k gives the same results"]


def test_each_method_stands_beside_its_twin_under_the_common_rule(blocks):
    assert values(blocks, "one_rule") == [["plain", 0.5, 0.51], ["llsf", 0.2, 0.45]]


def test_only_features_that_lead_in_most_folds_count(blocks):
    assert values(blocks, "features_mild") == [
        ["feature 1", 2, "label 1", -2],
        ["feature 2", 1, "label 2", 3],
    ]
    assert values(blocks, "feature_counts")[0] == ["mild", "ours", 50, 1, 1, 30, "cap 3"]


def test_every_figure_draws_its_data(blocks):
    figures = [block for block in blocks if isinstance(block, Figure)]
    assert len(figures) == 4
    for figure in figures:
        figure.draw(canvas := Canvas())
        assert canvas.axes[0].has_data()


def test_other_studies_get_no_section():
    assert not section(results_of({("data", "forest"): {"micro_f1": [0.5, 0.6]}})).blocks
