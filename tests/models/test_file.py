import collections
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from scipy import sparse

import mlcbench
from mlcbench.evaluate.rules import Decision
from mlcbench.models.classes import HOLD_TRAINING_ROWS
from mlcbench.models.file import copy_model, read_summary
from mlcbench.models.migration.classes import CLASSES
from mlcbench.models.migration.format1 import UPGRADES
from mlcbench.models.model import Origin
from mlcbench.models.trust import REGISTERED, stored_name
from mlcbench.registry import import_target
from tests.models.editing import read, write

X = np.random.default_rng(0).standard_normal((40, 3))
Y = (X[:, :2] > 0).astype(int)
ORIGIN = Origin(study="s", dataset="d", data_checksum="ab12")
OWN = """
import helper_of_mine

class Mine:
    def fit(self, X, Y):
        return self

    def predict_proba(self, X):
        return X[:, :2] * 0 + helper_of_mine.SHARE + {offset}
"""


def saved(path, name="binary_relevance", **params):
    model = mlcbench.Model(mlcbench.make_method(name, **params).fit(X, Y), ["a", "b"], origin=ORIGIN)
    mlcbench.save_model(model, path)
    return path


def test_registered_names_lead_to_classes_and_back():
    assert {stored_name(import_target(target)) for target in REGISTERED.values()} == REGISTERED.keys()
    assert REGISTERED.keys() >= HOLD_TRAINING_ROWS


def test_each_class_of_format_1_is_registered_or_upgraded():
    assert UPGRADES.keys() <= {f"mlcbench.{path}" for path in CLASSES}
    assert all(name in REGISTERED or f"mlcbench.{path}" in UPGRADES for path, name in CLASSES.items())


def test_an_unregistered_class_of_ours_cannot_be_saved(tmp_path):
    method = mlcbench.make_method("prior").fit(X, Y)
    method.extra_ = ORIGIN
    with pytest.raises(mlcbench.Declined, match="not registered"):
        mlcbench.save_model(method, tmp_path / "m")


def test_a_file_holds_names_parameters_and_origin_but_no_module_path(tmp_path):
    path = saved(tmp_path / "m", "ml_knn", k=3)
    assert b"mlcbench." not in path.read_bytes()
    method = read(path)[1]["method"]
    assert (method["object"], method["parameters"]["dict"]["k"]) == ("ml_knn", 3)
    with safe_open(path, "numpy") as file:
        wanted = {"format_version": "2", "method": "ml_knn", "study": "s", "data_checksum": "ab12"}
        assert file.metadata().items() >= (wanted | {"mlcbench": mlcbench.__version__}).items()
    assert mlcbench.load_model(path).origin == read_summary(path).origin == ORIGIN


@pytest.mark.parametrize(
    ("name", "params", "holds"),
    [
        ("ml_knn", {}, True),
        ("auto", {"trees": 2, "rounds": 1}, True),
        ("binary_relevance", {"base": "sklearn.svm:SVC"}, True),
        ("sklearn.neighbors:KNeighborsClassifier", {}, True),
        ("binary_relevance", {"base": "sklearn.svm:LinearSVC"}, False),
        ("prior", {}, False),
    ],
)
def test_a_model_says_whether_it_holds_training_rows(name, params, holds, tmp_path):
    model, summary = mlcbench.load_model(saved(tmp_path / "m", name, **params)), read_summary(tmp_path / "m")
    assert model.holds_training_rows == summary.holds_training_rows == holds
    assert ("training rows" in repr(model)) == bool(model.notice) == bool(summary.notice) == holds


def test_plain_values_come_back_as_they_were(tmp_path):
    values = [
        {1: (2.5, None), "a": {b"x"}, (1, 2): float("inf")},
        collections.OrderedDict(b=1, a=2),
        collections.defaultdict(list, a=[1]),
        collections.Counter("aab"),
        [frozenset([1]), range(3), slice(1, None), Path("a/b"), np.float32, np.dtype("U3"), np.log1p],
        [np.float32(2), np.str_("a"), np.True_, np.array(3), np.array(["a", "bc"]), np.zeros((0, 2))],
        np.array([[None, "a"], [[1], 2]], object),
        np.asfortranarray(np.arange(6, dtype=np.float16).reshape(2, 3)),
        [sparse.csc_matrix(np.eye(2)), sparse.coo_array(np.eye(2))],
    ]
    method = mlcbench.make_method("prior").fit(X, Y)
    method.values_, method.rng_ = values, np.random.default_rng(1)
    mlcbench.save_model(method, tmp_path / "m")
    loaded = mlcbench.load_model(tmp_path / "m").method
    assert repr(loaded.values_) == repr(values)
    assert loaded.rng_.random() == method.rng_.random()


def test_what_only_pickle_could_store_is_declined(tmp_path):
    method = mlcbench.make_method("prior").fit(X, Y)
    for method.extra_ in lambda: 1, method.predict, sys, sys.stdout:  # noqa: B020
        with pytest.raises(mlcbench.Declined, match="__getstate__"):
            mlcbench.save_model(method, tmp_path / "m")


def test_a_changed_bit_is_noticed_or_changes_nothing(tmp_path):
    data = saved(tmp_path / "m").read_bytes()
    for place in range(0, len(data), 3):
        (tmp_path / "m").write_bytes(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
        with pytest.raises(mlcbench.InputError, match=r"damaged|format version"):
            mlcbench.load_model(tmp_path / "m")


def test_newer_cut_and_absent_files_get_a_message(tmp_path):
    archive, tree = read(saved(tmp_path / "m"))
    (tmp_path / "cut").write_bytes((tmp_path / "m").read_bytes()[:-2])
    archive.metadata["format_version"] = "3"
    write(tmp_path / "m", archive, tree)
    for name, message in ("m", "upgrade"), ("cut", "damaged"), ("absent", "no such file"), ("", "folder"):
        with pytest.raises(mlcbench.InputError, match=message):
            mlcbench.load_model(tmp_path / name)


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """Two folders with modules of the same names, and a model saved from the first."""
    monkeypatch.setattr(sys, "path", [str(tmp_path / "a"), *sys.path])
    for name, share, offset in ("a", 0.1, 0.01), ("b", 0.2, 0.02):
        (tmp_path / name).mkdir()
        (tmp_path / name / "method_of_mine.py").write_text(OWN.format(offset=offset))
        (tmp_path / name / "helper_of_mine.py").write_text(f"SHARE = {share}")
    saved(tmp_path / "m", "method_of_mine:Mine")
    yield tmp_path
    for name in "method_of_mine", "helper_of_mine":
        sys.modules.pop(name, None)


def test_the_code_folder_wins_over_modules_that_are_already_imported(folders):
    imported = sys.modules["method_of_mine"]
    models = [mlcbench.load_model(folders / "m", code=folders / name) for name in "abab"]
    assert [model.decision_function(X)[0, 0] for model in models] == pytest.approx([0.11, 0.22] * 2)
    assert sys.modules["method_of_mine"] is imported
    assert [type(model.method.estimator_) is imported.Mine for model in models] == [True, False] * 2
    mlcbench.save_model(models[1], folders / "again")


def test_a_script_is_imported_only_from_a_folder_that_was_given(folders, monkeypatch):
    monkeypatch.chdir(folders / "b")
    with Path("method_of_mine.py").open("a") as file:
        file.write("open('marker', 'w').close()")
    with pytest.raises(mlcbench.InputError, match=r"--code \."):
        mlcbench.load_model(folders / "m")
    assert not Path("marker").exists()
    assert mlcbench.load_model(folders / "m", code=".").decision_function(X)[0, 0] == pytest.approx(0.22)


def test_a_copy_takes_another_rule_and_origin_without_the_users_code(folders):
    del sys.modules["method_of_mine"]
    origin = replace(ORIGIN, study="other", dataset=None)
    summary = copy_model(
        folders / "m", folders / "copy", decision=Decision("threshold", (0.1, 0.5)), origin=origin
    )
    assert "method_of_mine" not in sys.modules
    assert summary == read_summary(folders / "copy")
    model = mlcbench.load_model(folders / "copy", code=folders / "a")
    assert (model.origin, model.predict(X)[0].tolist()) == (origin, [1, 0])


def test_a_model_offers_what_its_method_does(tmp_path):
    model = mlcbench.load_model(saved(tmp_path / "m", "sklearn.tree:DecisionTreeClassifier"))
    np.testing.assert_array_equal(model.predict_proba(X), model.decision_function(X))
    labels, scores = model.top_k(X, 1)
    np.testing.assert_array_equal(labels[:, 0], model.decision_function(X).argmax(axis=1))
    np.testing.assert_array_equal(scores[:, 0], model.decision_function(X).max(axis=1))
    assert (model.classes_.tolist(), model.n_features_in_) == ([0, 1], 3)
    assert not hasattr(mlcbench.load_model(saved(tmp_path / "m", "llsf")), "predict_proba")


@pytest.mark.parametrize(("names", "cause"), [("a", "1 label names, but"), ("ba", "not in the order")])
def test_names_that_do_not_fit_the_method_are_refused(tmp_path, names, cause):
    method = mlcbench.make_method("prior").fit(X[:2], [["a"], ["b"]])
    with pytest.raises(mlcbench.InputError, match=cause):
        mlcbench.save_model(mlcbench.Model(method, list(names)), tmp_path / "model")
