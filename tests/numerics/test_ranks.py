import numpy as np
import pytest

from mlcbench import score
from mlcbench.numerics.overlap import micro_and_macro_f1
from mlcbench.numerics.ranks import mean_average_precision, mean_ndcg


def test_what_methods_stop_on_equals_the_metric_of_that_name():
    rng = np.random.default_rng(0)
    Y, scores = rng.integers(-1, 2, (200, 7)), rng.integers(0, 5, (200, 7)) / 4
    Y[0], Y[1] = 0, -1
    expected = score(Y, scores, scores > 0.5, ["average_precision", "ndcg@5", "micro_f1", "macro_f1"])
    found = mean_average_precision(Y, scores), mean_ndcg(Y, scores, 5), *micro_and_macro_f1(Y, scores > 0.5)
    assert found == pytest.approx(tuple(expected.values()))
    assert mean_average_precision(Y[:2], scores[:2]) is None
    assert mean_ndcg(Y[1:2], scores[1:2], 5) is None
