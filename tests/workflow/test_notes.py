"""A study says where a fit was approximate."""

from tests.workflow.workspace import Workspace, own_method

FIT = [
    "from mlcbench.numerics import neighbours",
    "neighbours.EXACT_ROWS = 20",
    "neighbours.nearest_neighbours(X, 3)",
]


def test_approximate_neighbours_are_noted_in_the_report(tmp_path):
    space = Workspace(tmp_path)
    (tmp_path / "mine.py").write_text(own_method(*FIT))
    space.study(methods=["prior", {"name": "mine", "method": "mine:Own"}], decision={"rule": "own"})
    space.run()
    noted = [row for row in space.table("notes") if "approximate" in row["note"]]
    assert [(row["method"], row["fold"]) for row in noted] == [("mine", 0), ("mine", 1)]
    assert "neighbours are approximate" in (tmp_path / "results/s/report.html").read_text()
