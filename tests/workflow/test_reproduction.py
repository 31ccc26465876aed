"""The reproduction check passes on the committed reference, and fails when a method is broken."""

import sys

from tests.workflow.workspace import ROOT, Workspace

SLICE = "only={datasets: [yeast_demo], methods: [binary_relevance, prior], folds: 2}"


def test_a_broken_method_is_named(tmp_path):
    space = Workspace(tmp_path, checkout=True)
    run = [sys.executable, "-m", "snakemake", "--cores", "1", "--config", SLICE]
    space.execute(run)
    assert "reproduces" in space.mlcbench("compare", "results/demo", ROOT / "results/reference/demo")

    method = tmp_path / "src/mlcbench/methods/standard/binary_relevance.py"
    method.write_text(method.read_text().replace("expit(self.linear_", "expit(-self.linear_"))
    space.execute(run)
    moved = space.mlcbench("compare", "results/demo", ROOT / "results/reference/demo", status=1)
    assert "yeast_demo / binary_relevance / average_precision" in moved
    assert "prior" not in moved
