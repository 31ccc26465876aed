import csv

import numpy as np
import pytest

import mlcbench
from mlcbench.data.features import Views
from mlcbench.errors import InputError
from mlcbench.methods.auto.auto import Auto
from mlcbench.models.predictions import write_predictions

rng = np.random.default_rng(0)
ROWS = 120
CLASSES = np.arange(ROWS) % 3
Y = np.eye(3, dtype=np.int8)[CLASSES]
NUMBERS = 3 * Y + rng.normal(size=Y.shape)
CAPTIONS = [
    f"{('boat', 'tree', 'road')[c]} w{a} w{b}"
    for c, (a, b) in zip(CLASSES, rng.integers(500, size=(ROWS, 2)), strict=True)
]


def test_each_view_is_scored_as_it_would_be_alone():
    labels = np.column_stack([Y, CLASSES > 0])
    model = Auto(**Auto.quick).fit(Views({"text": CAPTIONS, "image": NUMBERS}, paired=True), labels)
    alone = Auto(**Auto.quick).fit(NUMBERS, labels)
    np.testing.assert_allclose(model.predict_proba({"image": NUMBERS})["image"], alone.predict_proba(NUMBERS))
    np.testing.assert_array_equal(model.predict({"image": NUMBERS})["image"], alone.predict(NUMBERS))
    assert (model.predict({"text": CAPTIONS})["text"] == labels).mean() > 0.95
    assert model.top_k({"text": CAPTIONS}, 2)[0]["text"].shape == (ROWS, 2)


def test_text_beside_numbers_is_still_one_model_that_needs_both():
    model = Auto(**Auto.quick).fit(Views({"text": CAPTIONS, "table": NUMBERS}), Y)
    with pytest.raises(InputError):
        model.predict({"table": NUMBERS})


def test_a_saved_model_of_classes_retrieves_and_labels_a_file_of_one_view(tmp_path):
    for name, columns, values in ("a", "pqr", NUMBERS), ("b", "stu", -NUMBERS):
        rows = [[*row, f"c{c}"] for row, c in zip(values, CLASSES, strict=True)]
        with (tmp_path / f"{name}.csv").open("w", newline="") as stream:
            csv.writer(stream).writerows([[*columns, "kind"], *rows])
    data = mlcbench.load(views={name: tmp_path / f"{name}.csv" for name in "ab"}, labels="kind")
    method = Auto(**Auto.quick).fit(data.X, data.labels)
    assert method.score(data.X, data.labels) > 0.9
    np.testing.assert_allclose(method.predict_proba(data.X)["a"].sum(axis=1), 1)

    mlcbench.save_model(mlcbench.Model(method, data.label_names, data.layout), tmp_path / "model")
    model = mlcbench.load_model(tmp_path / "model")
    assert model.holds_training_rows
    write_predictions(model, tmp_path / "b.csv", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as stream:
        written = [row["b_labels"] for row in csv.DictReader(stream)]
    assert written == [f"c{c}" for c in method.predict(data.X)["b"].argmax(axis=1)]
