import gzip
import subprocess
import sys
import zipfile

import pytest

import mlcbench
from mlcbench.data.catalogue import catalogue
from mlcbench.data.files import read_text
from mlcbench.data.readers.registry import READERS
from mlcbench.data.sources import resolve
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
    assert resolve({"path": name}, tmp_path).format == format_


def test_every_file_that_the_reader_will_open_is_listed(tmp_path):
    for name in "Toy-train-sparse.arff", "Toy-test.arff", "Toy.xml", "other.xml", "a.csv", "b.csv", "v.mat":
        (tmp_path / name).touch()
    spec = {"path": "Toy-train-sparse.arff", "test": "Toy-test.arff"}
    assert resolve(spec, tmp_path).files == {
        role: tmp_path / name for role, name in (spec | {"xml": "Toy.xml"}).items()
    }
    assert "xml" not in resolve(spec | {"labels": 3}, tmp_path).files
    views = resolve({"views": {"text": "a.csv", "image": "b.csv"}}, tmp_path)
    assert (views.format, list(views.files), views.options) == ("two_views", ["view:text", "view:image"], {})
    variables = resolve({"path": "v.mat", "views": {"text": "T", "image": "I"}}, tmp_path)
    assert (variables.format, variables.options) == ("two_views", {"views": {"text": "T", "image": "I"}})


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"path": "tickts.csv"}, "no such file; did you mean 'tickets.csv'"),
        ({"path": "."}, "is a folder"),
        ({"path": 3}, "must be the path of a file"),
        ({"labels": "a"}, "needs 'path'"),
        ({"path": "tickets.csv", "lables": "a"}, "'lables'; did you mean 'labels'"),
        ({"path": "tickets.csv", "format": "tabel"}, "did you mean 'table'"),
        ({"path": "tickets.csv", "labels": {"a": 1}}, "`labels` must be"),
        ({"path": "tickets.csv", "labels": True}, "`labels` must be"),
        ({"path": "tickets.csv", "encoding": 8}, "`encoding` must be text"),
    ],
)
def test_a_mistake_in_an_entry_is_named(tmp_path, spec, message):
    (tmp_path / "tickets.csv").touch()
    with pytest.raises(InputError, match=message):
        resolve(spec, tmp_path)


def test_planning_imports_no_numerical_library(tmp_path):
    (tmp_path / "a.csv").touch()
    code = (
        "import sys, pathlib; from mlcbench.data import catalogue, sources; catalogue.catalogue();"
        "sources.resolve({'path': 'a.csv', 'labels': 'a'}, pathlib.Path());"
        "print({'numpy', 'pyarrow', 'pooch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "set()\n"


def test_catalogue_entries_are_complete():
    for name, entry in catalogue().items():
        assert entry["credit"] and entry.get("format", "arff") in READERS, name
        assert len({file["name"] for file in entry["files"].values()}) == len(entry["files"]), name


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


def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path):
    (tmp_path / "a.csv").write_text("t,l\n😀😀🎉 ©®±,x\n¿¡«»,y\n", "utf-8")
    assert "😀" in read_text(tmp_path / "a.csv")
    (tmp_path / "a.csv").write_text("привет", "cp1251")
    assert read_text(tmp_path / "a.csv", "windows-1251") == "привет"
