import numpy as np
import pytest

from mlcbench.data.predictions import Predictions, TopK
from mlcbench.data.store import RowFile, write_rows

SCORES = np.random.default_rng(0).integers(-2, 3, (9, 6)).astype(np.float32)


@pytest.mark.parametrize("k", [1, 4, 6, 8])
def test_top_k_is_a_stable_sort_cut_short(k):
    best, order = TopK.of(SCORES, k), np.argsort(-SCORES, axis=1, kind="stable")[:, :k]
    np.testing.assert_array_equal(best.labels, order)
    np.testing.assert_array_equal(best.scores, np.take_along_axis(SCORES, order, axis=1))


@pytest.mark.parametrize(
    ("scores", "chosen"),
    [
        (SCORES, SCORES > 0),
        (TopK.of(SCORES, 4), None),
        ({"b": SCORES, "a": -SCORES}, None),
        (None, SCORES > 1),
    ],
)
def test_batches_come_back_from_the_store_as_they_went_in(scores, chosen, tmp_path):
    whole = Predictions.of(np.arange(9) * 2, scores, chosen)
    write_rows(tmp_path / "p.parquet", (whole[rows].blocks() for rows in (slice(4), np.arange(4, 9))))
    read = Predictions.stack([Predictions.from_blocks(b) for b in RowFile(tmp_path / "p.parquet").batches()])
    np.testing.assert_array_equal(read.ids, whole.ids)
    np.testing.assert_equal(
        getattr(read.scores, "__dict__", read.scores), getattr(scores, "__dict__", scores)
    )
    np.testing.assert_equal(None if read.chosen is None else read.chosen.toarray(), chosen)
