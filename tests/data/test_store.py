import numpy as np
import pytest
from scipy import sparse

from mlcbench.data import store
from mlcbench.data.features import Tokens, Views, take_rows, with_categories
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.errors import InputError

rng = np.random.default_rng(0)
DENSE = np.where(rng.random((11, 3)) < 0.2, np.nan, rng.random((11, 3)))
TEXTS = [f"文本 {row}" * row for row in range(11)]
BLOCKS = {
    "dense": DENSE,
    "coded": with_categories(DENSE.round(), {1: ["a", "b"]}),
    "sparse": sparse.random(11, 500_000, 1e-5, "csr", random_state=0),
    "labels": Labels.from_matrix(DENSE.round(), LabelSpace(list("abc"), parents=[[], [0], [0, 1]])),
    "text": TEXTS,
    "views": Views({"text": TEXTS, "table": DENSE}),
    "tokens": Tokens(
        np.arange(55, dtype=np.int32) % 3, np.r_[0, np.arange(11).cumsum()], list("abc"), DENSE[:3]
    ),
}


def plain(block):
    if isinstance(block, Views):
        return {name: plain(view) for name, view in block.named.items()}
    if isinstance(block, Labels):
        return block.dense(), block.space
    if sparse.issparse(block):
        return block.shape, block.data, block.indices, block.indptr
    return vars(block) if isinstance(block, Tokens) else (block, getattr(block, "categories", {}))


@pytest.mark.parametrize("form", BLOCKS)
@pytest.mark.parametrize("rows", [np.arange(11), np.array([0, 5, 6, 10]), np.array([], dtype=int)])
def test_rows_come_back_as_written_across_batches(form, rows, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "BATCH_ROWS", 4)
    block = BLOCKS[form]
    batches = [{"X": take_rows(block, part)} for part in (slice(6), slice(6, None))]
    store.write_rows(tmp_path / "x.parquet", batches, colour="red")
    file = store.RowFile(tmp_path / "x.parquet")
    np.testing.assert_equal(plain(file.read(rows)["X"]), plain(take_rows(block, rows)))
    assert file.notes["colour"] == "red"


def test_wide_rows_come_in_smaller_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "BATCH_CELLS", 12)
    store.write_rows(tmp_path / "x.parquet", [{"X": DENSE}])
    file = store.RowFile(tmp_path / "x.parquet")
    assert [len(batch["X"]) for batch in file.batches()] == [4, 4, 3]
    assert [len(batch["X"]) for batch in file.batches(width=6)] == [2, 2, 2, 2, 2, 1]


def test_a_write_that_breaks_off_leaves_the_old_file(tmp_path):
    def batches():
        yield {"X": DENSE * 2}
        raise OSError

    store.write_rows(tmp_path / "x.parquet", [{"X": DENSE}])
    with pytest.raises(OSError):
        store.write_rows(tmp_path / "x.parquet", batches())
    assert [path.name for path in tmp_path.iterdir()] == ["x.parquet"]
    np.testing.assert_equal(store.RowFile(tmp_path / "x.parquet").read()["X"], DENSE)


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(store, "FORMAT_VERSION", store.FORMAT_VERSION + 1)
        store.write_table(tmp_path / "x.parquet", {"a": [1]})
    with pytest.raises(InputError, match="upgrade"):
        store.read_table(tmp_path / "x.parquet")
