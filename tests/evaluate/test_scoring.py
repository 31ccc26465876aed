import numpy as np
import pytest
from scipy import sparse

from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.predictions import Predictions, TopK
from mlcbench.errors import InputError
from mlcbench.evaluate.left_out import left_out
from mlcbench.evaluate.registry import METRICS
from mlcbench.evaluate.scoring import score

Y = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 0], [1, -1, 0]], np.int8)
SCORES = np.array([[0.9, 0.1, 0.2], [0.6, 0.5, 0.1], [0.2, 0.3, 0.1], [0.7, 0.9, 0.1]])


def test_every_registered_metric_is_computed_for_one_kind_of_output():
    labels = Labels.from_matrix(np.eye(4, 3), LabelSpace(["a", "b", "c"], parents=[[], [], [0]]))
    tabular = score(labels, SCORES, SCORES > 0.15, training=np.tril(np.ones((3, 3))))
    views = score(Y, {"text": SCORES, "image": SCORES})
    assert [*tabular, *views] == list(METRICS)
    assert all(type(value) is float and np.isfinite(value) for value in (tabular | views).values())


def test_a_metric_without_its_input_is_absent():
    assert list(score(Y, chosen=SCORES > 0.5, metrics=["average_precision", "micro_f1"])) == ["micro_f1"]


def test_lists_sparse_matrices_and_nan_labels_are_taken():
    as_floats = np.where(Y < 0, np.nan, Y).tolist()
    assert score(as_floats, SCORES.tolist(), sparse.csr_matrix(SCORES > 0.5)) == score(
        Y, SCORES, SCORES > 0.5
    )


def test_labels_and_predictions_are_taken():
    predictions = Predictions.of(np.arange(4), SCORES, SCORES > 0.5)
    assert score(Labels.from_matrix(Y), predictions) == score(Y, SCORES, SCORES > 0.5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to score"),
        ({"scores": SCORES.T}, r"shape \(4, 3\)"),
        ({"scores": SCORES * np.nan}, "NaN"),
        (
            {"scores": TopK.of(SCORES, 2), "metrics": ["coverage"]},
            "coverage is unavailable: it needs the scores of all",
        ),
        ({"scores": TopK(np.zeros((4, 2), int), SCORES[:, :2], 3)}, "distinct labels"),
        ({"scores": TopK([["a"]] * 4, SCORES[:, :1], 3)}, "as positions"),
        ({"scores": SCORES, "training": Y.T}, "training: Y has 4 labels"),
        ({"chosen": SCORES}, "only 0 and 1"),
        ({"scores": SCORES, "metrics": ["micro_f"]}, "did you mean 'micro_f1'"),
        ({"scores": {"text": SCORES}}, "exactly two views"),
        ({"scores": {"a": SCORES, "b": SCORES}, "retrieval": "cosin"}, "did you mean 'cosine'"),
        ({"scores": {"a": SCORES, "b": -SCORES}, "retrieval": "shared_class"}, "probabilities"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        score(Y, **arguments)


def test_what_is_left_out_is_counted():
    counts = {
        sentence.partition(":")[0]: count for sentence, count in left_out(Labels.from_matrix(Y)).items()
    }
    assert counts == {
        "rows with no true label": 1,
        "labels with no test positives": 1,
        "unknown test labels": 1,
    }


def test_frames_are_matched_by_column_name():
    pd = pytest.importorskip("pandas")
    truth, scores = pd.DataFrame(Y > 0, columns=list("abc")), pd.DataFrame(SCORES, columns=list("abc"))
    expected, moved = score(Y > 0, SCORES, SCORES > 0.5, training=Y > 0), scores[list("cab")]
    assert score(truth, moved, moved > 0.5, training=truth[list("bca")]) == expected
    assert score(truth, scores.add_prefix("p_"), SCORES > 0.5, training=Y > 0) == expected
    assert score([["a"], ["b"], [], ["a"]], moved) == pytest.approx(score(Y > 0, SCORES))
    with pytest.raises(InputError, match="only one side has the label 'c'"):
        score(truth, scores.rename(columns={"c": "d"}))


def test_top_k_scores_may_be_plain_lists():
    best = TopK.of(SCORES, 3)
    assert score(Y, TopK(best.labels.tolist(), best.scores.tolist(), 3)) == score(Y, best)
