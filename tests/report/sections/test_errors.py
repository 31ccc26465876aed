import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.synthetic_results import paper_of, random_cells, results_of
from mlcbench.data.features import Views, with_categories
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.evaluate.diagnosis import Diagnosis
from mlcbench.report import tested
from mlcbench.report.build import build_report
from mlcbench.report.sections.errors import section

SECRETS = ("zanzibar", "ticket-7", "Timbuktu")


def sample(dataset, method):
    Y = np.arange(60)[:, None] % 3 == np.arange(3)
    texts = ["=zanzibar <b>refund</b>" if first else "late parcel" for first in Y[:, 0]]
    table = with_categories(np.column_stack([Y[:, 1], np.where(Y[:, 2], 5, 1)]) * 1.0, {0: ["x", "Timbuktu"]})
    table[0] = np.nan
    scores = np.where(Y, 0.9, 0.1)
    chosen = Labels.from_matrix(Y).positives
    Y[6] = Y[7]
    diagnosis = Diagnosis(Labels.from_matrix(Y, LabelSpace(["money", "<i>", "other"])), scores, chosen)
    ids = [f"ticket-{row + 1}" for row in range(60)]
    return tested.Tested(diagnosis, ids, Views({"table": table, "text": texts}), ["city", "size"], Y.shape)


@pytest.fixture
def results():
    return replace(results_of(random_cells(["d"], ["a", "b"], ["micro_f1"])), tested=sample)


def text_under(folder):
    return "".join(path.read_text("utf-8", "ignore") for path in folder.rglob("*") if path.is_file())


def test_quoted_rows_are_announced_stay_text_and_never_reach_the_reference(results, tmp_path):
    build_report(results, folder := tmp_path / "results/s")
    page = (folder / "report.html").read_text()
    assert "This report quotes rows of the data" in page.partition("</header>")[0]
    assert all(secret in page for secret in SECRETS) and "<b>refund" not in page and "<i>" not in page
    mistakes = (folder / "tables/quoted_mistakes_d.csv").read_text("utf-8-sig").splitlines()
    assert "ticket-7,money,is missing,0.9,'=zanzibar <b>refund</b>" in mistakes

    for name in "metrics", "runs":
        (folder / f"{name}.parquet").touch()
    makefile = Path(__file__).parents[3] / "Makefile"
    subprocess.run(["make", "-s", "-f", makefile, "reference", "NAME=s"], cwd=tmp_path, check=True)
    copied = text_under(tmp_path / "results/reference")
    assert "Chosen instead" in copied and not any(secret in copied for secret in SECRETS)

    build_report(replace(results, study=replace(results.study, quote_rows=False)), folder)
    written = text_under(folder)
    assert "size (" in written and not any(secret in written for secret in (*SECRETS, "quotes rows"))


def test_the_focus_is_explained_and_a_study_of_claims_is_not(results):
    for focus in "a", "b":
        note = section(replace(results, study=replace(results.study, focus=focus))).blocks[0]
        assert note.text.startswith(f"The errors of {focus} on d, on 60 rows.")
    claim = {"id": "c", "says": "s", "test": "better", "method": "a", "than": ["b"], "metrics": ["micro_f1"]}
    assert section(replace(results, claims=[paper_of(claim)])) is None
