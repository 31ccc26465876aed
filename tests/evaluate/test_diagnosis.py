import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score, f1_score

from mlcbench.data.labels import Labels
from mlcbench.evaluate.diagnosis import Diagnosis


def diagnosis_of(Y, scores, cut=0.5):
    return Diagnosis(Labels.from_matrix(Y), scores, Labels.from_matrix(scores >= cut).positives)


@pytest.fixture
def noisy():
    """True labels, and margins that tell them well."""
    rng = np.random.default_rng(0)
    Y = (rng.random((800, 6)) < 0.3).astype(np.int8)
    return Y, 4 * Y - 2 + rng.standard_normal(Y.shape)


def test_each_label_and_the_calibration_agree_with_scikit_learn_on_the_known_cells(noisy):
    Y, scores = noisy[0], expit(noisy[1]).round(2) * 0.999
    Y[::7, 0] = -1
    found, known = diagnosis_of(Y, scores), Y >= 0
    for label, rows in enumerate(known.T):
        truth, own = Y[rows, label], scores[rows, label]
        assert found.by_label()["F1"][label] == pytest.approx(f1_score(truth, own >= 0.5))
        assert found.by_label()["Average precision"][label] == pytest.approx(
            average_precision_score(truth, own)
        )
    means, shares, _ = zip(*found.calibration(), strict=True)
    np.testing.assert_allclose((shares, means), calibration_curve(Y[known], scores[known], n_bins=10))


@pytest.mark.parametrize("as_scores", [expit, lambda margins: margins * [1, 10, 100, 1, 10, 100]])
def test_flipped_labels_are_suspected_whatever_the_scale_of_the_scores(noisy, as_scores):
    Y, margins = noisy
    is_flipped = np.random.default_rng(1).random(Y.shape) < 0.05
    suspects = diagnosis_of(Y ^ is_flipped, as_scores(margins)).suspects(100)
    assert sum(is_flipped[row, label] for row, label, _ in suspects) >= 90


def test_unknown_cells_and_labels_that_the_scores_do_not_predict_are_not_suspected(noisy):
    Y, scores = noisy[0], expit(noisy[1])
    Y[:, 0], Y[:400, 1] = np.roll(Y[:, 0], 1), -1
    Y[:20, 2] ^= 1
    suspects = diagnosis_of(Y, scores).suspects(1000)
    assert suspects and all(label != 0 and Y[row, label] >= 0 for row, label, _ in suspects)


def test_confusions_and_worst_rows():
    Y = np.array([[1, 0, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0], [1, 0, -1]])
    scores = np.array([[0.4, 0.6, 0], [0.1, 0.9, 0], [0, 0, 0.2], [0, 1, 0], [1, 0, 1]])
    found = diagnosis_of(Y, scores)
    assert found.confusions(5) == [(0, 1, 2)]
    assert found.worst_rows(5) == [1, 0, 2]
    without_scores = Diagnosis(found.truth, None, found.chosen)
    assert without_scores.worst_rows(5) == [0, 1, 2]
    assert without_scores.suspects(5) == without_scores.calibration() == []


def test_associations_are_correlations(noisy):
    Y, margins = noisy
    X = np.column_stack([np.ones(len(Y)), -margins[:, 2], margins[:, 0]])
    strongest = diagnosis_of(Y, expit(margins)).associations(sparse.csr_matrix(X), 1)
    assert strongest[2] == [(1, pytest.approx(np.corrcoef(X[:, 1], expit(margins[:, 2]))[0, 1]))]
    assert strongest[0][0][0] == 2
