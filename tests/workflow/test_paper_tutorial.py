"""Runs the commands of docs/paper.md as they stand there."""

import re
import shutil
import zipfile

import pytest

from tests.workflow.workspace import ROOT, Workspace

COMMANDS = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/paper.md").read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("paper"))
    return space, "".join(space.shell(command) for command in COMMANDS if "pdflatex" not in command)


def test_the_tutorial_gives_a_papers_tables_curves_and_archive(followed):
    space, output = followed
    assert re.search(r"By micro_f1, Blend is significantly ahead in \d of 2 comparisons", output)
    written = {path.name for path in (space.folder / "manuscript").rglob("*")}
    assert {"micro_f1.tex", "ablation_Blend.tex", "sensitivity_Blend_share_yeast.pdf"} < written
    assert {"label_noise_yeast.pdf", "learning_curve_yeast.pdf"} < written
    assert "elisseeff2001" in (space.folder / "manuscript/references.bib").read_text()
    assert "study/blend.py" in zipfile.ZipFile(space.folder / "supplement.zip").namelist()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_its_manuscript_compiles_and_fits_the_page(followed):
    space, _ = followed
    space.shell("exec < /dev/null\n" + next(command for command in COMMANDS if "pdflatex" in command))
    log = (space.folder / "manuscript/main.log").read_text(errors="replace")
    assert "main.pdf" in log and not re.findall(r".*(?:Overfull|too large|undefined).*", log)
