import numpy as np
from scipy.io import savemat

import mlcbench
from mlcbench.data.readers.rcv1_subsets import CORPORATE


def test_topics_that_slid_into_the_words_return_to_their_columns(tmp_path):
    X, Y = np.zeros((6, 4)), np.random.default_rng(0).integers(0, 2, (6, CORPORATE + 3))
    X[:, 0], X[5, 3] = np.arange(6), 1
    Y[:, CORPORATE], Y[5, : CORPORATE + 1] = 1, 0
    saved_X, saved_Y = X.copy(), Y.copy()
    saved_Y[3:] = np.pad(Y[3:, 2:], ((0, 0), (0, 2)))
    saved_X[3:5, 3] = Y[3:5, 0]
    savemat(tmp_path / "a.mat", {"data": saved_X, "target": saved_Y.T})
    data = mlcbench.load(tmp_path / "a.mat", format="rcv1_subset", spilled_into=[3, None])
    Y[3:5, 1] = -1
    assert (data.X.tolist(), data.Y.tolist()) == (X.tolist(), Y.tolist())
