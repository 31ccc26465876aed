import pyarrow as pa
import pytest
from matplotlib.figure import Figure as Canvas

from benchmarks.synthetic_results import change, random_cells, results_of
from mlcbench.report.blocks import Figure
from mlcbench.report.papers.joint_embedding import section


def values(lost, f1):
    return {"lost_labels": lost, "hamming_loss": [0.1, 0.2], "micro_f1": f1, "jaccard": f1, "macro_f1": f1}


@pytest.fixture
def blocks():
    cells = {("d", "mine", key): values([0, 1], [0.7, 0.8]) for key in ("", "labels=8")}
    cells |= {("d", "ml_elm", key): values([2, 4], [0.5, 0.6]) for key in ("", "labels=8")}
    cells |= {("d", name): values([1, 1], [0.6, 0.72]) for name in ("plain", "two_changes")}
    cells |= {("d", "rakel_correlated", "labels=8"): "declined"}
    history = pa.table({"repeat": [0, 0], "fold": [0, 0], "objective": [4.0, 3.0]})
    results = results_of(cells, artefact=lambda *key: history)
    for name, alpha, mapping in (
        ("mine", 2, "implicit"),
        ("plain", 0, "implicit"),
        ("two_changes", 1, "none"),
    ):
        change(results.methods, name, method="joint_embedding", params={"alpha": alpha, "mapping": mapping})
    return {getattr(block, "name", "note"): block for block in section(results).blocks}


def test_the_table_shows_errors_and_says_that_the_protocol_is_a_substitute(blocks):
    table = blocks["joint_embedding_labels_8_errors"]
    mine, _, declined = table.rows
    assert [cell.value for cell in mine[2:]] == pytest.approx([0.5, 0.15, 0.25, 0.25])
    assert mine[4].best
    assert declined[2:] == ["declined"] * 4
    assert "substitute" in table.caption and "not run" in blocks["note"].text


def test_an_ablation_is_an_entry_with_one_change_whatever_its_name(blocks):
    (row,) = blocks["joint_embedding_ablations"].rows
    assert row[:3] == ["d", "mine", "plain"]
    assert row[5].value == pytest.approx(0.09)


def test_the_figures_draw_the_results(blocks):
    canvases = {name: Canvas(layout="constrained") for name, b in blocks.items() if isinstance(b, Figure)}
    for name, canvas in canvases.items():
        blocks[name].draw(canvas)
    lost = canvases["joint_embedding_labels_8_lost"]
    assert [bar.get_height() for bar in lost.axes[0].patches] == [0.5, 3]
    assert "substitute" in lost.legends[0].get_title().get_text()
    assert list(canvases["joint_embedding_objectives"].axes[0].lines[0].get_ydata()) == [1, 0.75]


def test_there_is_no_section_for_a_study_that_only_includes_the_method():
    assert section(results_of(random_cells(["d"], ["joint_embedding", "clml"]))) is None
