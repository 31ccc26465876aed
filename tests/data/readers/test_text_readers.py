import numpy as np
import pytest

from mlcbench.data.loading import load
from mlcbench.data.readers.aapd import read_aapd
from mlcbench.data.readers.goemotions import read_goemotions
from mlcbench.data.readers.labelled_lines import read_labelled_lines
from mlcbench.data.readers.reuters import read_reuters
from mlcbench.errors import InputError


@pytest.fixture
def files(tmp_path):
    def write(**contents):
        for role, content in contents.items():
            (tmp_path / role).write_bytes(content if isinstance(content, bytes) else content.encode())
        return {role: tmp_path / role for role in contents}

    return write


def test_labelled_lines(files):
    data = read_labelled_lines(
        files(
            test="007\tC12\tthird\ttext\n",
            path="\ufeff1\tC11 E2\t第一\u2028行\r\n\n2\t\t\n",
            names="parent: CCAT    child: C11     child-description: STRATEGY/PLANS\n",
        )
    )
    assert data.X == ["第一\u2028行", "", "third\ttext"]
    assert (data.ids, data.parts.tolist()) == (["1", "2", "007"], [0, 0, 2])
    assert data.Y.tolist() == [[1, 0, 1], [0, 0, 0], [0, 1, 0]]
    assert data.label_texts == ["STRATEGY/PLANS", "C12", "E2"]


def test_trailing_tabs_and_blank_lines_change_nothing(files):
    data = read_labelled_lines(files(path="a b\tone\t\n  \n\t\t\nb\ttwo\t\n"))
    assert (data.X, data.ids, data.label_names) == (["one", "two"], None, ["a", "b"])


def test_labelled_lines_without_ids(files):
    data = read_labelled_lines(files(path="a b\tone\nb\ttwo\tthree"))
    assert (data.X, data.ids, data.parts, data.Y.tolist()) == (
        ["one", "two\tthree"],
        None,
        None,
        [[1, 1], [0, 1]],
    )


@pytest.mark.parametrize(
    ("reader", "contents", "message"),
    [
        (read_labelled_lines, {"path": "a\tone\nno tab\n"}, "line 2: expected labels and text"),
        (read_labelled_lines, {"path": b"a\t\xe9\n"}, "not UTF-8"),
        (read_aapd, {"path": "one\ntwo\n", "path_labels": "cs.AI\n"}, "has 2 lines, but .* has 1"),
        (read_labelled_lines, {"path": "a\tone\rb\ttwo\r"}, "carriage return"),
        (read_aapd, {"path": "one\n"}, "second file"),
        (read_goemotions, {"path": "text\t5\tid\n", "names": "joy\n"}, "line 1: expected"),
        (read_goemotions, {"path": "text\t0\tid\n"}, "catalogue"),
    ],
)
def test_bad_files_are_named(files, reader, contents, message):
    with pytest.raises(InputError, match=message):
        reader(files(**contents))


def test_reuters_keeps_modapte_and_the_topics_of_both_parts(files):
    def story(number, split, topics, text, used="YES"):
        tags = "".join(f"<D>{topic}</D>" for topic in topics.split())
        header = f'<REUTERS TOPICS="{used}" LEWISSPLIT="{split}" OLDID="9" NEWID="{number}">'
        return f"{header}<TOPICS>{tags}</TOPICS><PLACES><D>usa</D></PLACES>{text}</REUTERS>\n"

    stories = [
        story(1, "TEST", "acq tin", '<TEXT TYPE="UNPROC">&#2;plain</TEXT>'),
        story(2, "TRAIN", "acq", "<TEXT><TITLE>A &lt;B></TITLE><BODY>buys</BODY></TEXT>"),
        story(3, "TRAIN", "zinc", "<TEXT><BODY>only in training</BODY></TEXT>"),
        story(4, "TRAIN", "tin", "<TEXT><BODY>not indexed</BODY></TEXT>", used="NO"),
    ]
    data = read_reuters(files(part0="".join(stories), names="Mergers/Acquisitions (ACQ)\n"))
    assert (data.X, data.ids, data.parts.tolist()) == (["A <B>\nbuys", "plain"], ["2", "1"], [0, 2])
    assert (data.label_names, data.label_texts) == (["acq"], ["Mergers/Acquisitions"])


@pytest.mark.parametrize(
    ("name", "parts", "commonest"),
    [
        ("reuters", [7770, 0, 3019], "earn"),
        ("goemotions", [43410, 5426, 5427], "neutral"),
        ("aapd_small", [1000, 0, 1000], "cs.IT"),
    ],
)
def test_real_collections(real_data, monkeypatch, name, parts, commonest):
    monkeypatch.setattr(
        "mlcbench.data.download._obtain", lambda *_: pytest.fail("a file is not in the mirror")
    )
    data = load(name)
    assert np.bincount(data.parts).tolist() == parts
    assert data.label_names[data.Y.sum(axis=0).argmax()] == commonest
    assert data.Y.any(axis=1).all()
    assert all(data.X)


def test_all_rcv1_topics_have_names(real_data, files):
    hierarchy = real_data / "text/rcv1_topics/rcv1.topics.hier.orig"
    codes = [line.split()[3] for line in hierarchy.read_text().splitlines()[1:]]
    data = read_labelled_lines(files(path=f"{' '.join(codes)}\ttext") | {"names": hierarchy})
    assert len(data.label_names) == 103
    assert set(data.label_names).isdisjoint(data.label_texts)
