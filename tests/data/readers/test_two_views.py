import numpy as np
import pytest

from mlcbench.data.loading import load
from mlcbench.errors import InputError

TEXT = "doc,a,b,topic,author\nx,1.5,2,art,Ann\ny,3.5,4,sport,ann\nz,5.5,6,art,Bo\n"
IMAGE = "doc,c,topic\nz,30.5,art\nx,10.5,art\ny,20.5,sport\n"


def tables(folder, text=TEXT, image=IMAGE, **options):
    (folder / "t.csv").write_text(text)
    (folder / "i.csv").write_text(image)
    return load(views={"text": folder / "t.csv", "image": folder / "i.csv"}, **{"labels": "topic"} | options)


def test_tables_are_joined_by_id_and_repeated_labels_are_no_features(tmp_path):
    data = tables(tmp_path, id="doc", group="author")
    assert data.X["text"].tolist() == [[1.5, 2], [3.5, 4], [5.5, 6]]
    assert data.X["image"].tolist() == [[10.5], [20.5], [30.5]]
    assert (data.label_names, data.Y.tolist()) == (["art", "sport"], [[1, 0], [0, 1], [1, 0]])
    assert (data.ids, data.groups) == (["x", "y", "z"], ["ann", "ann", "Bo"])


def test_without_id_rows_pair_in_order_and_labels_may_be_in_either_table_or_a_third(tmp_path):
    text = "a,b\n1.5,2\n3.5,4\n"
    data = tables(tmp_path, text, "c,p,q\n7.5,1,0\n8.5,1,1\n", labels=["p", "q"])
    assert (data.X["image"].tolist(), data.Y.tolist()) == ([[7.5], [8.5]], [[1, 0], [1, 1]])
    (tmp_path / "l.csv").write_text("p,q\n0,1\n1,0\n")
    assert tables(tmp_path, text, text, labels=["p", "q"], path=tmp_path / "l.csv").Y.tolist() == [
        [0, 1],
        [1, 0],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"image": "c\n1.5\n2.5\n"}, "2 rows, but t.csv has 3"),
        ({"id": "doc", "image": IMAGE.replace("z,", "w,")}, "'w' is not in both"),
        ({"id": "doc", "image": IMAGE.replace("z,", "x,")}, "'x' is on several rows"),
        (
            {"text": TEXT.replace("doc", "id"), "image": IMAGE.replace("doc", "id")},
            "different orders; set `id`",
        ),
        ({"labels": "topik"}, "did you mean 'topic'"),
        ({"labels": None}, "set `labels`"),
    ],
)
def test_tables_that_do_not_pair_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        tables(tmp_path, **options)


def test_digits_are_cut_into_halves():
    data = load("digits_views")
    assert [view.shape for view in data.X.named.values()] == [(1797, 32)] * 2
    assert data.Y[:10].tolist() == np.eye(10).tolist()
