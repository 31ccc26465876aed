import gzip
import json
import subprocess
import sys
import zipfile

import pytest

import mlcbench
from mlcbench.data.catalogue import entries
from mlcbench.data.files import read_text, read_utf8
from mlcbench.data.sources import find_source, options_for, sibling_parts
from mlcbench.errors import InputError


@pytest.mark.parametrize(
    ("name", "content", "format_"),
    [
        ("a.ARFF", "", "arff"),
        ("a.txt", "% about\n@RELATION r\n", "arff"),
        ("a.txt", "2 5 3\n0,1 0:1\n", "libsvm"),
        ("a.dat", " 1:0.5 3:1e-3 # first\n", "libsvm"),
        ("a.txt", "time\ta\n12:30\t1\n", "table"),
        ("a.jsonl", "", "table"),
    ],
)
def test_the_format_comes_from_the_suffix_or_else_the_first_lines(tmp_path, name, content, format_):
    (tmp_path / name).write_text(content)
    assert find_source({"path": name}, tmp_path).format == format_


def test_every_file_that_the_reader_will_open_is_listed(tmp_path):
    for name in "Toy-train-sparse.arff", "Toy-test.arff", "Toy.xml", "other.xml", "a.csv", "b.csv", "v.mat":
        (tmp_path / name).touch()
    spec = {"path": "Toy-train-sparse.arff", "test": "Toy-test.arff"}
    assert find_source(spec, tmp_path).files == {
        role: tmp_path / name for role, name in (spec | {"xml": "Toy.xml"}).items()
    }
    assert "xml" not in find_source(spec | {"labels": 3}, tmp_path).files
    views = find_source({"views": {"text": "a.csv", "image": "b.csv"}}, tmp_path)
    assert (views.format, list(views.files)) == ("two_views", ["view:text", "view:image"])


def test_the_label_list_with_the_longest_name_is_taken(tmp_path):
    for name in "tmc2007-500-test.arff", "tmc2007-test.arff", "tmc2007-500.xml", "tmc2007.xml":
        (tmp_path / name).touch()
    for stem in "tmc2007-500", "tmc2007":
        assert find_source({"path": f"{stem}-test.arff"}, tmp_path).files["xml"].stem == stem


@pytest.mark.parametrize(
    ("training", "others"),
    [
        ("a-train.arff", {"test": "a-test.arff"}),
        ("A_Train-sparse.arff.gz", {"test": "A_Test-sparse.arff.gz"}),
        ("a.train.arff", {"validation": "a.valid.arff", "test": "a.test.arff"}),
        ("train.csv", {"validation": "dev.csv", "test": "test.csv"}),
    ],
)
def test_the_other_parts_are_found_beside_a_training_file(tmp_path, training, others):
    for name in training, *others.values(), "b-test.arff", "a-test.xml", "stest.csv":
        (tmp_path / name).touch()
    assert sibling_parts(tmp_path / training) == {role: tmp_path / name for role, name in others.items()}
    assert sibling_parts(tmp_path / "strain.csv") == {}


def test_the_order_of_the_views_outlasts_sorted_keys(tmp_path):
    (tmp_path / "v.mat").touch()
    orders = {"text": "T", "image": "I"}, {"image": "I", "text": "T"}
    first, second = (find_source({"path": "v.mat", "views": views}, tmp_path) for views in orders)
    stored = json.dumps(first.options.given(), sort_keys=True)
    assert stored != json.dumps(second.options.given(), sort_keys=True)
    assert options_for(first.format, json.loads(stored)) == first.options


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"path": "tickts.csv"}, "no such file; did you mean 'tickets.csv'"),
        ({"path": "."}, "is a folder"),
        ({"path": 3}, "must be the path of a file"),
        ({"labels": "a"}, "needs 'path'"),
        ({"path": "tickets.csv", "lables": "a"}, "'lables'; did you mean 'labels'"),
        ({"path": "tickets.csv", "format": "tabel"}, "did you mean 'table'"),
        ({"path": "tickets.csv", "labels": {"a": 1}}, "labels: expected a whole number or text"),
        ({"path": "tickets.csv", "labels": True}, "labels: expected a whole number or text"),
        ({"path": "tickets.csv", "encoding": 8}, "encoding: expected text"),
    ],
)
def test_a_mistake_in_an_entry_is_named(tmp_path, spec, message):
    (tmp_path / "tickets.csv").touch()
    with pytest.raises(InputError, match=message):
        find_source(spec, tmp_path)


def test_planning_imports_no_numerical_library(tmp_path):
    (tmp_path / "a.csv").touch()
    code = (
        "import sys, pathlib; from mlcbench.data import catalogue, sources; catalogue.entries();"
        "sources.find_source({'path': 'a.csv', 'labels': 'a'}, pathlib.Path());"
        "print({'numpy', 'pyarrow', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "set()\n"


def test_catalogue_entries_are_complete():
    for name, entry in entries().items():
        assert entry.credit and (entry.kind == "vectors" or entry.source({}).reader), name
        by_name = {file.name: file for file in entry.files.values()}
        assert all(by_name[file.name] == file for file in entry.files.values()), name


def test_the_demo_set_is_shipped_and_a_misspelt_name_is_corrected(monkeypatch):
    monkeypatch.delenv("MLCBENCH_DATA", raising=False)
    data = mlcbench.load("yeast_demo")
    assert (data.X.shape, data.Y.shape, data.Y.sum()) == ((2417, 103), (2417, 14), 10241)
    with pytest.raises(InputError, match="did you mean 'medical'"):
        mlcbench.load("medicl")


def test_packed_files_are_read_or_explained(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.csv.zip", "w") as archive:
        archive.writestr("a.csv", "é\r\n")
    assert read_text(tmp_path / "a.csv.zip") == "é\n"
    for content in gzip.compress(b"text" * 100)[:-12], b"not gzip":
        (tmp_path / "a.gz").write_bytes(content)
        with pytest.raises(InputError, match=r"a\.gz: "):
            read_text(tmp_path / "a.gz")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(tmp_path, encoding):
    (tmp_path / "a.csv").write_bytes("\ufeff😀 é\r\n中\r".encode(encoding))
    for given in None, "cp1252":
        assert read_text(tmp_path / "a.csv", given) == "😀 é\n中\n"
        assert read_utf8(tmp_path / "a.csv", given) == "😀 é\n中\n".encode()


@pytest.mark.parametrize("read", [read_text, read_utf8])
@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (
            "a\r\nb\r\nпривет".encode("cp1251"),
            None,
            "line 3: the byte 0xEF at its start is not UTF-8.*`encoding`",
        ),
        ("\ufeffé\nné ".encode() + b"\x92", None, "line 2: the byte 0x92 after 'né ' is not UTF-8"),
        ("text".encode("utf-16-le"), None, "set `encoding` to utf-16-le"),
        (b"text", "klingon", "no encoding is named 'klingon'"),
        (b"text", "base64", "no encoding is named 'base64'"),
    ],
)
def test_no_encoding_is_guessed(tmp_path, read, content, encoding, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.csv", encoding)


def test_a_named_encoding_is_obeyed(tmp_path):
    (tmp_path / "a.csv").write_text("привет", "cp1251")
    assert read_text(tmp_path / "a.csv", "windows-1251") == "привет"
