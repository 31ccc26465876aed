"""Past MANY_LABELS, only each row's best scores leave a method."""

import numpy as np
import pyarrow.parquet as pq
import pytest
from sklearn.datasets import dump_svmlight_file

from mlcbench import load, make_method
from mlcbench.data.predictions import LISTED_LABELS, MANY_LABELS, Predictions, TopK
from mlcbench.methods import output
from mlcbench.methods.standard.prior import Prior
from mlcbench.models.model import Model
from mlcbench.models.predictions import write_predictions
from mlcbench.protocol.predicting import predict


class DensePrior(Prior):
    finds_best_labels, cut = False, 0.01


@pytest.fixture(scope="module")
def data(topics, tmp_path_factory):
    path = tmp_path_factory.mktemp("many") / "rows.svm"
    dump_svmlight_file(*topics(150, 140), str(path), multilabel=True, zero_based=False)
    return path, load(path, labels=MANY_LABELS + 1)


@pytest.mark.parametrize("method", [make_method("label_tree"), Prior(), DensePrior()], ids=repr)
def test_the_lists_and_decisions_are_those_of_all_scores(data, method, monkeypatch):
    X, labels = data[1].X, data[1].labels
    scores, chosen = method.fit(X, labels).scores_and_decisions(method.transformed(X))
    monkeypatch.setattr(output, "TOP_K_CELLS", 5000)
    if method.finds_best_labels:
        monkeypatch.setattr(type(method), "scores", None)
    ids = np.arange(150) + 7
    listed = Predictions.stack([*predict(method, method.transformed(X), ids, labels.shape[1])])
    expected = TopK.of(scores, LISTED_LABELS)
    np.testing.assert_array_equal(listed.ids, ids)
    np.testing.assert_array_equal(listed.scores.labels, expected.labels)
    np.testing.assert_array_equal(listed.scores.scores, expected.scores)
    np.testing.assert_array_equal(listed.chosen.toarray(), chosen)
    np.testing.assert_array_equal(method.predict(X), chosen)
    assert method.predict(X[:0]).shape == (0, labels.shape[1])


def test_a_model_labels_a_file_without_a_column_for_each_label(data, tmp_path, monkeypatch):
    path, rows = data
    method, names = make_method("label_tree").fit(rows.X, rows.labels), np.array(rows.label_names)
    model = Model(method, rows.label_names, rows.layout, {"rule": "threshold", "value": 0.1})
    chosen = method.decision_function(rows.X) >= 0.1
    monkeypatch.setattr(type(method), "scores", None)
    write_predictions(model, path, tmp_path / "out.parquet")
    table, (best, scores) = pq.read_table(tmp_path / "out.parquet"), model.top_k(rows.X, LISTED_LABELS)
    assert table.to_pydict() == {
        "row": list(range(150)),
        "labels": [names[row].tolist() for row in chosen],
        "best_labels": names[best].tolist(),
        "best_scores": scores.tolist(),
    }
    np.testing.assert_array_equal(model.predict(rows.X), chosen)
    assert method.score(rows.X, rows.labels) > 0.9
