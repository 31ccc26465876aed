"""Every real tabular file loads with the figures recorded beside it."""

import csv

import numpy as np
import pytest

import mlcbench
from mlcbench.data.catalogue import entries
from mlcbench.data.labels import UNKNOWN
from mlcbench.data.profile import profile
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import to_dense


@pytest.fixture(scope="module")
def tabular(real_data):
    return real_data / "tabular"


@pytest.fixture(scope="module")
def sources(tabular):
    with (tabular / "SOURCES.tsv").open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_every_file_has_its_recorded_shape_and_imbalance(tabular, sources):
    files = [source for source in sources if source["cardinality"]]
    assert len(files) > 45
    for source in files:
        found = profile(mlcbench.load(tabular / source["file"], keep="*"))
        found["features"] += source["file"] == "genbase/genbase.arff"  # its identifier is no feature
        for key in "rows", "features", "labels", "cardinality", "mean_ir", "max_ir":
            assert found[key] == pytest.approx(float(source[key]), abs=6e-4), (source["file"], key)


def test_the_catalogue_pins_the_recorded_checksums(sources):
    recorded = {f"tabular/{source['file']}": source["sha256"] for source in sources}
    files = [file for entry in entries().values() for file in entry.files.values()]
    pinned = {
        file.mirror: file.sha256 for file in files if file.sha256 and str(file.mirror).startswith("tabular/")
    }
    assert len(pinned) > 25
    assert pinned.items() <= recorded.items()


@pytest.mark.parametrize(("name", "scumble"), [("cal500", 0.337), ("medical", 0.047), ("enron", 0.303)])
def test_sets_load_by_name_with_their_published_scumble(real_data, name, scumble):
    assert profile(mlcbench.load(name))["scumble"] == pytest.approx(scumble, abs=6e-4)


@pytest.mark.parametrize(("name", "unknown"), [("rcv1subset1", 0), ("rcv1subset2", 1312)])
def test_both_halves_of_the_rcv1_subsets_mean_the_same(real_data, name, unknown):
    data = mlcbench.load(name)
    for matrix in data.X, data.Y == 1:  # each word and each topic is about as common in one as in the other
        first, second = (half.sum(axis=0) for half in np.split(matrix, 2))
        assert (abs(first - second) <= 5 * np.sqrt(first + second)).all()
    assert (data.Y == UNKNOWN).sum() == unknown
    for topic, parent in (
        (5, 4),
        (6, 5),
        (7, 4),
        (10, 9),
        (11, 9),
    ):  # C151 and C152 are kinds of C15, and so on
        assert data.Y[data.Y[:, topic] == 1, parent].all()


@pytest.mark.parametrize(("name", "training"), [("aapd_rebuilt", 40_366), ("tib_sid", 41_333)])
def test_supplied_text_sets_load_with_their_labels_in_words(real_data, name, training):
    data = mlcbench.load(name)
    assert (data.parts == 0).sum() == training and isinstance(data.X, list)
    assert not set(data.label_texts) & set(data.label_names)


def test_yeast_is_the_same_in_every_format(tabular):
    mulan = mlcbench.load(tabular / "yeast/yeast.arff")
    assert mulan.label_names == [f"Class{number}" for number in range(1, 15)]  # not the XML's order
    meka, shipped = mlcbench.load(tabular / "yeast/Yeast.arff.bz2"), mlcbench.load("yeast_demo")
    libsvm = mlcbench.load(tabular / "yeast/yeast_train.txt", test=tabular / "yeast/yeast_test.txt")

    def rows(data):
        return np.unique(np.hstack([to_dense(data.X), data.Y]), axis=0)

    for other in meka, shipped, libsvm:
        np.testing.assert_array_equal(rows(other), rows(mulan))


def test_genbase_loses_its_identifier_and_yes_is_one(tabular):
    data = mlcbench.load(tabular / "genbase/genbase.arff")
    assert data.ids[:2] == ["O00060", "O00139"]
    assert data.feature_names[0] == "PS00010"
    assert data.X[1, :5].tolist() == [0, 0, 0, 0, 1]


def test_flags_keeps_a_column_for_each_nominal(tabular):
    data = mlcbench.load(tabular / "flags/flags.arff")
    assert data.X.categories[0] == list("123456")
    assert data.X[0, :3].tolist() == [4, 0, 648]


def test_question_marks_are_unknown_labels(tabular):
    assert (mlcbench.load(tabular / "emotions/Music_missing_classes.arff").Y == UNKNOWN).all()


def test_targets_with_many_values_are_refused_by_name(tabular):
    with pytest.raises(InputError, match="'class_hyperthyroid' has the values 'A, B, C, D, NEG'"):
        mlcbench.load(tabular / "thyroid/thyroid-L7.arff")
