import hashlib
import io
import tarfile
import threading
import time
import zipfile
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from typing import NamedTuple

import pytest

import mlcbench
from mlcbench.data import catalogue, download, transfer
from mlcbench.data.catalogue import Entry
from mlcbench.errors import InputError

CONTENT = b"x,a\n" + b"1.5,1\n2.5,0\n1.5,0\n3.5,1\n" * 25
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Ranged(NamedTuple):
    """A file that is served in ranges, each cut after so many bytes."""

    content: bytes
    cut: int | None = None
    tag: str = '"first"'


def fetch(name, entry, folder):
    return download.fetch_entry(Entry(name=name, **entry), folder)


class Handler(BaseHTTPRequestHandler):
    """Gives the next of a path's replies, and then the last one again.

    A reply is bytes, a status, a status with its Retry-After, "cut", or a `Ranged`.
    """

    def do_GET(self):
        self.server.asked.append(self.path)
        replies = self.server.replies.get(self.path, [404])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if isinstance(reply, int):
            self.reply(reply, b"")
        elif isinstance(reply, Ranged):
            self.send_range(reply)
        elif isinstance(reply, tuple):
            self.reply(reply[0], b"", {"Retry-After": reply[1]})
        else:
            self.reply(200, *((CONTENT, {}, 100) if reply == "cut" else [reply]))

    def send_range(self, file):
        resumed = "Range" in self.headers and self.headers.get("If-Range", file.tag) == file.tag
        start, size = int(self.headers["Range"][6:-1]) if resumed else 0, len(file.content)
        self.server.starts.append(start)
        span = {"Content-Range": f"bytes {start}-{size - 1}/{size}"} if resumed else {}
        self.reply(206 if resumed else 200, file.content[start:], span | {"ETag": file.tag}, file.cut)

    def reply(self, status, content, headers=None, cut=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content[:cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLCBENCH_DATA", str(tmp_path / "mirror"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transfer, "PAUSES", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.replies, server.url = [], {}, f"http://127.0.0.1:{server.server_port}"
        server.starts = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def entry(server, *paths, **more):
    file = {"name": "toy.csv", "sha256": SHA256, "urls": [server.url + path for path in paths]}
    return {"files": {"path": file | more}}


def place(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


@pytest.mark.parametrize("sha256", [SHA256, None])
def test_a_cut_transfer_is_retried_and_the_finished_file_needs_no_network(server, tmp_path, sha256):
    server.replies["/a"] = ["cut", 503, CONTENT]
    for _ in range(2):
        assert (
            fetch("toy", entry(server, "/a", sha256=sha256), tmp_path / "out")["path"].read_bytes() == CONTENT
        )
    assert server.asked == ["/a"] * 3
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["toy.csv"]


def test_addresses_are_tried_in_order(server, tmp_path):
    server.replies |= {"/wrong": [b"other"], "/right": [CONTENT]}
    files = fetch("toy", entry(server, "/gone", "/wrong", "/right", "/spare"), tmp_path / "out")
    assert files["path"].read_bytes() == CONTENT
    assert list(dict.fromkeys(server.asked)) == ["/gone", "/wrong", "/right"]
    assert server.asked.count("/gone") == 1


def test_a_failure_says_what_was_tried_and_leaves_nothing(server, tmp_path):
    server.replies |= {"/wrong": [b"other"], "/cut": ["cut"]}
    place(tmp_path / "mirror/toy.csv", b"edited")
    with pytest.raises(InputError) as error:
        fetch("toy", entry(server, "/gone", "/wrong", "/cut"), tmp_path / "out")
    for part in (
        *(
            "cannot get toy.csv",
            "mirror/toy.csv: wrong checksum",
            "/gone: HTTP 404",
            "/wrong: wrong checksum",
        ),
        *("/cut: ", "./resources/toy/toy.csv", "MLCBENCH_DATA", SHA256),
    ):
        assert part in str(error.value)
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    "where", ["mirror/deep/er.csv", "mirror/toy/toy.csv", "mirror/toy.csv", "resources/toy/toy.csv"]
)
def test_a_mirror_comes_first_and_repairs_a_damaged_copy(server, tmp_path, where):
    place(tmp_path / where, CONTENT)
    place(tmp_path / "out/toy.csv", b"damaged")
    assert (
        fetch("toy", entry(server, "/a", mirror="deep/er.csv"), tmp_path / "out")["path"].read_bytes()
        == CONTENT
    )
    assert not server.asked


def test_a_users_file_without_a_checksum_is_taken_again_when_it_changes(server, tmp_path):
    for content in b"first", b"second":
        place(tmp_path / "resources/toy/toy.csv", content)
        assert fetch("toy", entry(server, sha256=None), tmp_path / "out")["path"].read_bytes() == content


def packed(kind, members):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            for name, content in members.items():
                info = tarfile.TarInfo(name)
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_only_the_named_members_leave_an_archive(server, tmp_path, kind):
    content = packed(kind, {"../../escaped": b"!", "inner/a.csv": CONTENT, "../b.csv": b"second"})
    server.replies[f"/all.{kind}"] = [content]
    archive = {"urls": [{"url": f"{server.url}/all.{kind}", "sha256": hashlib.sha256(content).hexdigest()}]}
    files = {
        "path": {"name": "a.csv", "sha256": SHA256, "archive": archive | {"member": "inner/a.csv"}},
        "test": {"name": "b.csv", "archive": archive | {"member": "../b.csv"}},
    }
    fetched = fetch("toy", {"files": files}, tmp_path / "deep/down/out")
    assert [path.read_bytes() for path in fetched.values()] == [CONTENT, b"second"]
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == set(fetched.values())
    assert len(server.asked) == 1

    place(tmp_path / f"resources/toy/all.{kind}", content)
    assert fetch("toy", {"files": files}, tmp_path / "again")["path"].read_bytes() == CONTENT
    assert len(server.asked) == 1
    files["path"]["archive"]["member"] = "absent"
    with pytest.raises(InputError, match="holds no file absent"):
        fetch("toy", {"files": files}, tmp_path / "failed")


TABLE = {"format": "table", "options": {"labels": "a"}, "shape": {"rows": 100}}


def test_loading_by_name_fetches_into_the_cache_once_and_checks_the_shape(server, tmp_path, monkeypatch):
    server.replies["/a"] = [CONTENT]
    monkeypatch.setattr(download, "user_cache_path", lambda name: tmp_path / "cache" / name)
    monkeypatch.setitem(catalogue.entries(), "toy", Entry(name="toy", **entry(server, "/a") | TABLE))
    assert mlcbench.load("toy").Y.sum() == 50
    catalogue.entries()["toy"] = Entry(name="toy", **entry(server, "/a") | TABLE | {"shape": {"rows": 101}})
    with pytest.raises(InputError, match=r"cache/mlcbench/toy/toy\.csv: 100 rows, but this data set should"):
        mlcbench.load("toy")
    assert server.asked == ["/a"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"\n<!DOCTYPE html><p>Sign in</p>", "a web page, not the file"),
        (b"Too many users\nTry later\n", "not kept; toy.csv"),
        (CONTENT[:-12], "not kept; toy.csv: 98 rows, but this data set should have 100"),
    ],
)
def test_a_file_without_a_checksum_is_kept_only_if_it_reads_as_expected(server, tmp_path, reply, cause):
    server.replies |= {"/bad": [reply], "/good": [CONTENT]}
    with pytest.raises(InputError, match=f"/bad: {cause}"):
        fetch("toy", entry(server, "/bad", sha256=None) | TABLE, tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())
    files = fetch("toy", entry(server, "/bad", "/good", sha256=None) | TABLE, tmp_path / "out")
    assert files["path"].read_bytes() == CONTENT


def test_only_the_unreadable_one_of_several_files_is_fetched_again(server, tmp_path):
    server.replies |= {"/train": [CONTENT], "/bad": [b"Gone\naway\n"], "/test": [CONTENT]}
    files = entry(server, "/train", "/spare", sha256=None)["files"]
    files["test"] = entry(server, "/bad", "/test", sha256=None, name="test.csv")["files"]["path"]
    fetch("toy", TABLE | {"files": files, "shape": {"rows": 200}}, tmp_path / "out")
    assert server.asked == ["/train", "/bad", "/test"]


def test_an_error_page_in_the_cache_is_replaced(server, tmp_path):
    server.replies["/a"] = [CONTENT]
    place(tmp_path / "out/toy.csv", b"<html>Not found</html>")
    assert fetch("toy", entry(server, "/a", sha256=None), tmp_path / "out")["path"].read_bytes() == CONTENT


LARGE = bytes(range(256)) * 2**11


def test_a_transfer_resumes_as_often_as_it_makes_progress(server, tmp_path):
    server.replies["/a"] = [Ranged(LARGE, cut=2**16)]
    transfer.transfer(f"{server.url}/a", tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == LARGE
    assert server.starts == list(range(0, len(LARGE), 2**16))


@pytest.mark.parametrize(
    "second", [Ranged(LARGE[::-1], tag='"second"'), LARGE[::-1]], ids=["changed", "whole"]
)
def test_two_versions_of_a_file_are_never_joined(server, tmp_path, second):
    server.replies["/a"] = [Ranged(LARGE, cut=2**17), second]
    transfer.transfer(f"{server.url}/a", tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == LARGE[::-1]


def test_retry_after_is_honoured_as_seconds_or_as_a_date_up_to_a_limit(server, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr(transfer, "time", SimpleNamespace(sleep=waits.append))
    server.replies["/a"] = [(429, 7), (503, formatdate(time.time() + 100, usegmt=True)), CONTENT]
    server.replies["/tomorrow"] = [(429, 9000)]
    files = fetch("toy", entry(server, "/tomorrow", "/a"), tmp_path / "out")
    assert files["path"].read_bytes() == CONTENT
    assert waits == [7, pytest.approx(100, abs=30)]
    assert server.asked.count("/tomorrow") == 1
