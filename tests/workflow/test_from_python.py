"""`mlcbench.run`, with data and classes that exist only in memory."""

import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mlcbench
from mlcbench.data.catalogue import mirror_folders
from mlcbench.data.readers.memory import read_memory, write_memory
from mlcbench.data.readers.options import MemoryOptions
from mlcbench.methods.standard.prior import Prior
from mlcbench.notebook.definitions import target_for
from mlcbench.notebook.study_file import write_study
from mlcbench.study.settings import read_study
from tests.workflow.workspace import ROOT, Workspace

CHECKS = """
assert len(rows) == len(frame) and len(suspects) > 10
assert [sorted(labels) for labels in rows["labels"]] == [sorted(set(labels)) for labels in rows["intents"]]
assert cost["Precision"][0] > 0.88 and cost["Recall given up"][0] > 0
assert ("ok", "Neighbours") in {*zip(*results.runs.select(["status", "method"]).to_pydict().values())}
"""
CELL = """
import numpy as np
from dataclasses import dataclass
WORDS, WEIGHTS = {"alpha", "beta", "gamma"}, np.ones(3)
def helper(X): return [x * WEIGHTS[0] for x in X if x not in WORDS and x not in {"a", "b", "c"}]
class Base:
    power = 1
@dataclass
class Mine(Base):
    depth: int = 2
    def fit(self, X, Y=0.5): return super().fit(helper(X)), Mine
"""


def target_after(source, folder, cell="<cell 1>"):
    names = {"__name__": "__main__"}
    exec(compile(source, cell, "exec"), names)
    return target_for(names["Mine"], folder)


@pytest.mark.parametrize(
    "old, new",
    [
        ('"beta"', '"delta"'),
        ("np.ones", "np.zeros"),
        ("x *", "x +"),
        ("power = 1", "power = 1.0"),
        ("int = 2", "int = 3"),
        ("0.5", "0.6"),
        ('"b"', '"d"'),
        ("helper(X))", "helper(Y))"),
    ],
)
def test_a_change_to_anything_that_a_class_uses_makes_another_method(tmp_path, old, new):
    assert target_after(CELL.replace(old, new), tmp_path) != target_after(CELL, tmp_path)


def test_another_cell_or_session_does_not(tmp_path):
    used = f"# a comment\nunused = 3\n{CELL}\nimport copy; copy.copy(Mine()); Base.__annotations__"
    target = target_after(CELL, tmp_path)
    assert target_after(used, tmp_path, "<cell 9>") == target
    script = f"{CELL}\nfrom mlcbench.notebook.definitions import *; print(target_for(Mine, Path('.')))"
    command = [sys.executable, "-c", script]
    first, second = (Workspace(tmp_path).execute(command, env={"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second


def test_a_subclass_of_method_arrives_with_its_parameters(tmp_path):
    @dataclass(kw_only=True, eq=False)
    class Mine(Prior):
        depth: int = 2

    script = "import sys, mlcbench; print(mlcbench.make_method(sys.argv[1], depth=3).get_params()['depth'])"
    assert Workspace(tmp_path).execute([sys.executable, "-c", script, target_for(Mine, tmp_path)]) == "3\n"
    assert target_for(Prior, tmp_path) == "mlcbench.methods.standard.prior:Prior"


def test_a_data_set_passes_through_its_file_whole(tmp_path):
    frame = pd.DataFrame({"key": [*"abcdef"], "body": ["=é"] * 6, "city": [*"xyxyxy"], "day": range(6)})
    frame = frame.assign(size=[1, 2, None, 5, 3, 9], who=[*"ppqqrr"], tags=[["a/b"], ["c"], []] * 2)
    options = {"id": "key", "group": "who", "time": "day", "hierarchy": {"separator": "/"}}
    data = mlcbench.load(frame, text="body", labels="tags", features=["city", "size"], **options)
    write_memory(tmp_path / "data", data)
    read = read_memory({"path": tmp_path / "data"}, MemoryOptions(kind="mixed", time="day"))
    assert (read.ids, read.groups, read.labels.space) == (data.ids, data.groups, data.labels.space)
    assert read.X["text"] == data.X["text"] and read.X["table"].categories == data.X["table"].categories
    np.testing.assert_equal([read.X["table"], read.Y, read.times], [data.X["table"], data.Y, data.times])
    with pytest.raises(mlcbench.InputError, match="loaded with time='size'"):
        read_memory({"path": tmp_path / "data"}, MemoryOptions(kind="mixed", time="size"))


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"study": "../up"}, "must be letters"),
        ({"datasets": [pd.DataFrame()]}, r"datasets\[0\]: expected a data set from mlcbench.load"),
        ({"methods": [mlcbench.make_method("prior")]}, r"methods\[0\]: .* give its class"),
        ({"methods": [{"name": "m", "params": {"kernel": lambda: 1}}]}, "params.kernel: .* this function"),
        ({"methods": [lambda: 1], "save_models": True}, "needs its class in a file"),
        ({"sead": 1}, "did you mean 'seed'"),
    ],
)
def test_mistakes_are_named_before_anything_runs(tmp_path, monkeypatch, keys, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(mlcbench.InputError, match=message):
        write_study({"study": "s", "datasets": ["yeast"], "methods": ["prior"]} | keys, Path("file"))


def test_text_stays_text_and_numpy_keys_become_numbers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    params = {"tag": "1e5", "rate": 1e-5, "weights": {np.int64(0): 2}}
    write_study({"study": "s", "datasets": ["d"], "methods": [{"name": "2e3", "params": params}]}, Path("f"))
    (entry,) = read_study([Path("f")]).methods
    assert (entry.name, entry.params) == ("2e3", params)


def test_a_run_follows_a_redefined_value_and_repeats_nothing_else(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Y = np.random.default_rng(0).random((40, 2)) < 0.5
    data = mlcbench.Dataset(Y * 2 - 1, Y, ["<a>", "b"], ids=[f"row {n}" for n in range(40)])

    class Mine:
        def fit(self, X, Y):
            return self

        def decision_function(self, X):
            return sign * X

    study = {"study": "s", "datasets": [data], "methods": [{"name": "<b>", "method": Mine}, "prior"]}
    study |= {"split": {"folds": np.int64(2)}, "decision": {"rule": "own"}}
    sign = 1
    right = mlcbench.run(study, "--cores=1")
    capsys.readouterr()
    mlcbench.run(study | {"datasets": [replace(data)]})
    assert "Nothing to be done" in capsys.readouterr().out
    sign = -1
    wrong = mlcbench.run(study, "--cores=1")
    assert "with 2 fits" in capsys.readouterr().out

    for results, f1 in (right, 1), (wrong, 0):
        rows = results.predictions.to_pandas().query("method == '<b>'").sort_values("row")
        assert [*rows["id"]] == data.ids
        assert [[*row] for row in rows["labels"]] == [[*np.array(data.label_names)[row]] for row in Y]
        assert {set(a) == set(b) for a, b in zip(rows["labels"], rows["predicted"], strict=True)} == {
            bool(f1)
        }
        assert {*results.metrics.to_pandas().query("method == '<b>' and metric == 'micro_f1'")["value"]} == {
            f1
        }
    assert repr(right) == "Results(fits: 4 ok; report: results/s/report.html)"
    assert "<td>&lt;b&gt;</td>" in right._repr_html_()
    assert [path.name for path in tmp_path.glob("*.yaml")] == []


def test_the_notebook_runs_on_real_data(tmp_path):
    if not (found := [folder for folder in mirror_folders() if (folder / "text/nlupp").is_dir()]):
        pytest.skip("text/nlupp is in no folder of MLCBENCH_DATA")
    cells = json.loads((ROOT / "docs/notebook.ipynb").read_text())["cells"]
    script = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    (tmp_path / "banking.jsonl").symlink_to(found[0] / "text/nlupp/banking.jsonl")
    Workspace(tmp_path).execute([sys.executable, "-c", f"{script}\n{CHECKS}"])
