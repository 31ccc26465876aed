import csv
import io
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pytest
from PIL import Image

from benchmarks.synthetic_results import change, paper_of, random_cells, results_of
from mlcbench.report.blocks import Cell, Figure, Table
from mlcbench.report.build import build_report
from mlcbench.report.facts import Share, Slice, StudyFacts
from mlcbench.report.generic import Point, sweep_figure
from mlcbench.report.output.figures import render
from mlcbench.report.output.latex import as_latex
from mlcbench.report.output.tables import as_csv, as_markdown
from mlcbench.report.summary import Summary

MARKUP = "<i id=injected>x</i>"
AWKWARD = [MARKUP, "=1+1", "$5 & $6_{ 100%", "../up/中文", "_a|b\x1b[31m"]
METRICS = ["average_precision", "micro_f1"]


def rows_of(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def page_of(folder):
    return (folder / "report.html").read_text("utf-8")


def awkward_results():
    values = random_cells([*AWKWARD, "fake"], [*AWKWARD, "rebuilt"], METRICS) | {("fake", "hung"): "timeout"}
    claim = {"id": MARKUP, "says": MARKUP, "test": "better", "method": MARKUP, "than": ["rebuilt"]}
    claims = [paper_of(claim | {"metrics": METRICS}, name=MARKUP)]
    results = results_of(values, claims=claims, study=StudyFacts("made_up", title=MARKUP))
    change(results.datasets, "fake", nature="synthetic")
    change(results.methods, "rebuilt", basis="reconstructed")
    return results


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outer") / "study"
    return folder, build_report(awkward_results(), folder).summary


def test_holes_come_first_and_then_the_ranking(built):
    folder, terminal = built
    assert re.findall("<h2>(.*)</h2>", page_of(folder))[:3] == ["Failures and gaps", "Ranking", "Claims"]
    assert terminal.startswith("timeout: hung on fake (synthetic) (5 runs): it broke")
    assert "lack a complete result on some of these data sets: hung" in terminal
    assert pq.read_table(folder / "claims.parquet").num_rows == 12


def test_the_ranking_holds_the_measured_means(built):
    heading, *rows = rows_of(built[0] / "tables" / "ranking_average_precision.csv")
    folds = random_cells([*AWKWARD, "fake"], [*AWKWARD, "rebuilt"], METRICS)["fake", "rebuilt"][METRICS[0]]
    (row,) = (dict(zip(heading, row, strict=True)) for row in rows if row[1].startswith("rebuilt"))
    assert float(row["fake (synthetic)"]) == pytest.approx(folds.mean(), rel=1e-5)
    assert float(row["fake (synthetic) sd"]) == pytest.approx(folds.std(ddof=1), rel=1e-5)
    ranks = [float(row[2]) for row in rows]
    assert ranks == sorted(ranks)


def test_marks_follow_results_into_every_file(built):
    folder, terminal = built
    texts = {
        name: data.decode() for name, data in files_in(folder).items() if name.endswith((".csv", ".svg"))
    }
    for name, text in (texts | {"terminal": terminal}).items():
        assert "rebuilt" not in text or "reconstructed" in text, name
        assert "fake" not in text or "synthetic" in text or "checksums" in name, name
    for name in ("ranking", "critical_difference", "quality_against_time"):
        assert "synthetic" in texts[f"figures/{name}_average_precision.svg"]


def test_names_stay_text(built):
    folder, terminal = built
    assert MARKUP not in page_of(folder) and "\x1b" not in terminal
    assert list(folder.parent.iterdir()) == [folder]
    assert len(list(folder.glob("tables/scores_*.csv"))) == 6
    fields = [field for path in folder.glob("tables/*.csv") for row in rows_of(path) for field in row]
    assert "'=1+1" in fields and not any(field.startswith("=") for field in fields)
    drawn = list(
        ElementTree.parse(folder / "figures" / "quality_against_time_average_precision.svg")
        .getroot()
        .itertext()
    )
    assert set(AWKWARD[:4]) | {"_a|b[31m"} <= set(drawn)
    assert not any("mathdefault" in text for text in drawn)


def test_a_rebuild_gives_the_same_bytes_and_removes_what_is_stale(built, tmp_path):
    for stale in ("tables/former.csv", "figures/former.png"):
        (tmp_path / stale).parent.mkdir()
        (tmp_path / stale).write_text("stale")
    written = build_report(awkward_results(), tmp_path).files
    assert {str(path.relative_to(tmp_path)) for path in written} == set(files_in(tmp_path))
    assert files_in(tmp_path) == files_in(built[0])


def test_each_format_escapes_its_own_signs():
    table = Table(
        "t", "50% of #1", ["[a]_b", "n"], [["x|y\n*z* \\input{f} <b>", Cell(-0.5, 0.25, best=True)]]
    )
    assert r"| x\|y \*z\* \\input{f} \<b\> | **-0.500** ± 0.250 |" in as_markdown(table)
    latex = as_latex(table)
    assert r"\caption{50\% of \#1}" in latex and r"{[}a{]}\_b & n \\" in latex
    assert r"\textbackslash{}input\{f\}" in latex and r"\textbf{$-$0.500} $\pm$ 0.250" in latex
    assert list(csv.reader(io.StringIO(as_csv(table))))[1] == ["x|y\n*z* \\input{f} <b>", "-0.5", "0.25"]


@pytest.mark.parametrize(
    "values, expected",
    [
        (random_cells(["d"], ["m"], folds=1), "is the only method"),
        (random_cells(["d"], ["a", "b"], folds=1), "A single split gives no interval"),
        (random_cells(["d", "e"], ["a", "b"]), "no critical-difference diagram"),
        ({("d", "a"): "failed", ("d", "b"): "killed"}, "There is no ranking"),
        (random_cells(["d"], ["a"]) | random_cells(["views"], ["b"], ["map"]), "by map on views"),
        (
            random_cells(["d"], ["a"]) | random_cells(["d"], ["b"], ["micro_f1"]),
            "give no scores, which average_precision needs: b.",
        ),
    ],
    ids=["one of each", "one fold", "two data sets", "all failed", "two views too", "no scores"],
)
def test_the_smallest_studies(values, expected, tmp_path):
    build_report(results_of(values), tmp_path)
    assert expected in page_of(tmp_path)
    assert not list(tmp_path.glob("figures/critical*"))
    assert not re.search(r">(nan|None)\b", page_of(tmp_path))


def test_a_ranking_too_wide_for_the_page_continues_below(tmp_path):
    datasets = [f"collection_{number}" for number in range(13)]
    build_report(results_of(random_cells(datasets, ["a", "b"], METRICS[:1])), tmp_path)
    ranking = page_of(tmp_path).split("<h2>Ranking</h2>")[1].split("</figure>")[0]
    headings = [re.findall("<th(?: [^>]*)?>(.*?)</th>", table) for table in ranking.split("</table>")[:-1]]
    assert len(headings) > 1 and all(heading[:2] == ["#", "Method"] for heading in headings)
    assert [name for heading in headings for name in heading if name in datasets] == datasets


def test_a_slice_says_first_what_part_it_is(tmp_path):
    part = Slice(datasets=Share(1, 7), methods=Share(1, 1), variants=Share(1, 1), folds=Share(1, 5))
    results = results_of(random_cells(["d"], ["a"], METRICS, folds=1), study=StudyFacts("whole", slice=part))
    notice = "This is a slice of the study whole: 1 of 7 data sets, 1 of 5 folds."
    assert build_report(results, tmp_path).summary.startswith(notice)
    assert notice in page_of(tmp_path).partition("</header>")[0]


def test_4000_labels_all_reach_the_csv_file_and_keep_the_page_small(tmp_path):
    results = results_of(random_cells(["d"], ["a"], METRICS), labels=4000)
    build_report(results, tmp_path)
    _, *rows = rows_of(tmp_path / "tables" / "labels_d.csv")
    counts = results.labels.to_pylist()
    assert len(rows) == 4000 and len(page_of(tmp_path)) < 50_000
    assert rows[0][:3] == ["label 0", "401", "0.5"]
    assert float(rows[0][3]) == pytest.approx(counts[0]["correct"] / 401, abs=1e-3)
    never = sum(row["predicted"] == 0 for row in counts)
    assert rows_of(tmp_path / "tables" / "never_predicted.csv")[1] == ["a", str(never)]


def test_a_sweep_names_its_lines_and_its_data():
    results = results_of({("d", "a", f"k={k}"): {"map": [0.1 * k, 0.2 * k]} for k in (1, 2)})
    change(results.datasets, "d", nature="substitute")
    change(results.methods, "a", basis="stand-in")
    lines = {"a": [Point(k, "a", f"k={k}") for k in (1, 2, 3)]}
    svg, _ = render(sweep_figure(Summary(results), "s", "", "d", lines, ["map"], "k"))
    assert b"d (substitute)" in svg and b"a (stand-in)" in svg


def test_a_png_is_on_white_paper():
    _, png = render(Figure("f", "", lambda canvas: canvas.add_subplot().plot([0, 1]), (2, 2)))
    assert Image.open(io.BytesIO(png)).convert("RGB").getpixel((0, 0)) == (255, 255, 255)


PROBE = """<iframe src="report.html" width="1280" height="900" onload="
  const page = this.contentDocument, root = page.documentElement;
  page.querySelectorAll('details').forEach(part => part.open = true);
  document.title = [
    'drawn=' + [...page.images].filter(image => image.naturalWidth > 0).length,
    'injected=' + page.querySelectorAll('#injected').length,
    'dead links=' + [...page.links].filter(link => !page.querySelector(link.hash)).length,
    'cut=' + [...page.querySelectorAll('section > figure .scroll')].filter(
      part => /ranking_|leads_/.test(part.parentNode.textContent) && part.scrollWidth > part.clientWidth
    ).length,
    'overflow=' + (root.scrollWidth > root.clientWidth),
    'fetched=' + this.contentWindow.performance.getEntriesByType('resource').length,
  ].join(';')"></iframe>"""


def test_the_page_stands_alone_in_a_browser(built, tmp_path):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not browser:
        pytest.skip("needs Chromium on PATH")
    shutil.copy(built[0] / "report.html", tmp_path)
    (tmp_path / "probe.html").write_text(PROBE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    shown = subprocess.run(
        [*command, (tmp_path / "probe.html").as_uri()], capture_output=True, text=True, timeout=300
    )
    figures = len(list(built[0].glob("figures/*.svg")))
    assert f"<title>drawn={figures};injected=0;dead links=0;cut=0;overflow=false;fetched=0<" in shown.stdout
