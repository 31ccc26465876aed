"""`focus`, ablations and curves, and the paper/ folder that holds them."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.synthetic_results import change, random_cells, results_of
from mlcbench.data.catalogue import entries
from mlcbench.report.blocks import Cell, Table
from mlcbench.report.facts import StudyFacts, SweepPoint
from mlcbench.report.leads import leads_over
from mlcbench.report.manuscript.build import manuscript
from mlcbench.report.manuscript.protocol import protocol
from mlcbench.report.manuscript.references import LIBRARY, References
from mlcbench.report.manuscript.results_table import results_table
from mlcbench.report.output.latex import as_latex
from mlcbench.report.sections import focus
from mlcbench.report.sections.ablations import ablation_tables
from mlcbench.report.summary import Summary

METRICS = ["average_precision", "hamming_loss"]
OURS = "Müller-Ñandú"
DATASETS = ["Señales", "Łódź & Co_1", "中文", r"$5 \input{x} 100%", "e" * 80, *(f"set {n}" for n in range(9))]
WOBBLE = np.array([0.01, -0.01, 0.005, -0.005, 0.0])


def leads_of(gaps, metric="average_precision", **study):
    """`ours` scores 0.7 on every fold, and each rival less by its gap, give or take."""
    cells = {("d", "ours"): {metric: np.full(5, 0.7)}}
    cells |= {("d", name): {metric: 0.7 - gap + WOBBLE} for name, gap in gaps.items()}
    return results_of(cells, study=StudyFacts("s", rank_by=metric, **study))


def test_holm_corrects_over_the_focus_methods_comparisons_only():
    gaps = {"a": 0.03, "b": 0.02, "c": -0.05}
    leads = leads_over(Summary(leads_of(gaps)), "d", "ours", [*gaps], "average_precision")
    error = np.sqrt((1 / 5 + 20 / 80) * WOBBLE.var(ddof=1))
    raw = {name: 2 * stats.t.sf(abs(gap) / error, 4) for name, gap in gaps.items()}
    assert [leads[name].p for name in "cab"] == pytest.approx([3 * raw["c"], 2 * raw["a"], raw["b"]])
    assert [leads[name].sign for name in "abc"] == [1, 1, -1]


def test_a_winner_that_no_one_named_is_corrected_over_all_pairs():
    def marks(**study):
        table = results_table(Summary(leads_of({"a": 0.03, "b": 0.017}, **study)), "average_precision")
        return {row[0]: (row[1].mark, row[2].value) for row in table.rows}

    assert marks(focus="ours") == {"ours": ("", 1), "b": ("•", 2), "a": ("•", 3)}
    assert marks() == {"ours": ("", 1), "b": ("", 2), "a": ("•", 3)}


def test_the_headline_names_who_is_ahead_and_ablations_are_no_rivals():
    results = leads_of({"a": 0.03, "c": -0.05, "part": 0.04}, focus="ours")
    change(results.methods, "part", ranked=False, ablates="ours")
    headline = focus.section(results).blocks[0].text
    assert "ahead in 1 of 2 comparisons" in headline and "behind in 1 (against c)" in headline


def test_an_ablations_difference_is_on_the_metrics_own_scale():
    results = leads_of({"part": -0.04}, "hamming_loss")
    change(results.methods, "part", ranked=False, ablates="ours")
    (table,) = ablation_tables(Summary(results))
    assert table.rows[1][3].value == pytest.approx(0.04) and table.rows[1][3].mark == "•"


def test_the_protocol_names_the_pretrained_models():
    results = leads_of({"a": 0.03})
    results = replace(results, provenance=replace(results.provenance, pretrained=["org/tiny_model"]))
    assert r"the pretrained model org/tiny\_model." in protocol(
        Summary(results), References(Summary(results))
    )


def test_references_go_by_method_and_credit_and_name_what_is_unchecked():
    results = results_of(random_cells(["yeast", "mine"], ["ml_knn", "dmlan", "lift"], METRICS))
    change(results.datasets, "mine", credit=entries()["enron"].credit)
    change(results.methods, "dmlan", source="Tian @ al.")
    change(results.methods, "lift", method="my:Own", params={"resample": {"method": "mlsmote"}})
    bibtex = manuscript(Summary(results))["references.bib"].decode()
    statistics = {"sechidis2011", "nadeau2003"}
    assert set(re.findall(r"@\w*\{?(\w*)", bibtex)) - statistics == {
        "klimt2004",
        "zhang2007",
        "charte2015mlsmote",
    }
    assert "% No checked entry for dmlan: Tian" in bibtex and "entry for yeast: Made up" in bibtex

    library, credits = References(Summary(results)), " ".join(one.credit for one in entries().values())
    assert len(library.entries) == LIBRARY.read_text().count("\n@")
    assert [
        value for _, kind, value in library.uses if kind == "credit" and value.lower() not in credits.lower()
    ] == []


def wide_study():
    methods = [OURS, "ml_knn", "nn_ad_omega", "a--b `c' ~^", "Straße " * 10, "no graph", "k=1", "k=2"]
    cells = random_cells(DATASETS, methods, METRICS) | {("set 8", "ml_knn"): "timeout"}
    for key in "noise=0.1", "train_share=0.5":
        cells |= {
            (*place, key): one for place, one in random_cells(DATASETS[:1], methods[:3], METRICS).items()
        }
    cells = {place: one for place, one in cells.items() if place[1][:2] != "k=" or place[0] == DATASETS[1]}
    results = results_of(cells, study=StudyFacts("s", "Étude #1", metrics=METRICS, focus=OURS))
    change(results.methods, "no graph", ranked=False, ablates=OURS)
    for name, value in ("k=1", "a_b"), ("k=2", None):
        change(results.methods, name, ranked=False, swept=SweepPoint(OURS, "k_1", value))
    return results


def compiled(folder):
    """The log of the last of LaTeX's passes."""
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main"]
    for command in latex, ["bibtex", "main"], latex, latex:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-3000:]
    return done.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_main_compiles_with_every_reference_and_no_table_leaves_the_page(tmp_path):
    files = manuscript(Summary(wide_study()))
    assert {"tables/hamming_loss.tex", "tables/ablation_Muller_Nandu.tex"} < set(files)
    for figure in "critical_difference_hamming_loss", "label_noise_Senales", "learning_curve_Senales":
        assert files[f"figures/{figure}.pdf"].startswith(b"%PDF")
    assert any(name.startswith("figures/sensitivity_") for name in files)
    assert b"Average precision $\\uparrow$" in files["tables/average_precision.tex"]
    assert b"ML-kNN" in files["tables/average_precision.tex"]

    rows = [[f"row {n}", "f" * 64, "word " * n, *[Cell(0.5, 0.1)] * 20] for n in range(70)]
    files["long.tex"] = as_latex(
        Table("long", "As the report's are", ["a", "b", "c", *"d" * 20], rows)
    ).encode()
    files["references.bib"] = LIBRARY.read_bytes()
    files["main.tex"] = files["main.tex"].replace(
        b"\\bibliography{", b"\\input{long}\\nocite{*}\\bibliography{"
    )
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert not re.findall(r".*(?:Overfull|too large|undefined|multiply).*", compiled(tmp_path))
    assert "Warning" not in (tmp_path / "main.blg").read_text()
