"""Opening plain, compressed and archived files, with a bound on what they unpack to, and decoding text."""

import bz2
import codecs
import gzip
import io
import lzma
import mmap
import re
import tarfile
import zipfile
import zlib
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING

from mlcbench.data.limits import check_unpacked
from mlcbench.errors import InputError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

UNPACKERS: dict[str, Callable[..., IO[bytes] | io.BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
# UTF-32 comes first, as one of its marks starts with one of UTF-16's.
_MARKS = {
    **dict.fromkeys((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    **dict.fromkeys((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    codecs.BOM_UTF8: "utf-8-sig",
}
_ENCODING_HINT = (
    "set `encoding` to the one that it was saved in: cp1252 (Western European Windows), gb18030 (Chinese), "
    "cp1251 (Cyrillic), cp932 (Japanese), ..."
)
_QUOTED_CHARACTERS = 20
_CHECKED_START = 200  # characters among which a few NULs show that a file is no text
_BLOCK = 2**20


def plain_name(path: Path) -> Path:
    """The file's name without its compression suffix."""
    return Path(path.stem if path.suffix.lower() in (*UNPACKERS, ".zip") else path.name)


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """A file's content, unpacked if it is a .gz, .bz2 or .xz file or a .zip of one file."""
    with _explained(path), path.open("rb") as raw:
        if path.suffix.lower() == ".zip":
            with open_zip(path) as archive:
                members = _files_in(archive)
                if len(members) != 1:
                    raise InputError(f"{path}: it holds {len(members)} files; unpack it and name one of them")
                with archive.open(members[0]) as stream:
                    yield stream
        elif unpack := UNPACKERS.get(path.suffix.lower()):
            yield _checked(path, unpack(raw), raw)
        else:
            check_unpacked(path, path.stat().st_size, path.stat().st_size)
            yield raw


def read_bytes(path: Path) -> bytes:
    """A file's whole content, unpacked."""
    with open_binary(path) as stream:
        return stream.read()


def encoding_of(start: bytes, encoding: str | None = None) -> str:
    """What the byte-order mark at a file's `start` says, else `encoding`, else UTF-8. Nothing is guessed."""
    return next((name for mark, name in _MARKS.items() if start.startswith(mark)), encoding or "utf-8")


def decode(raw: bytes, where: object, encoding: str | None = None) -> str:
    """`raw` as text, in its `encoding_of`. `where` names the file in an error."""
    encoding = encoding_of(raw, encoding)
    try:
        text = raw.decode(encoding)
    except LookupError:
        raise InputError(f"{where}: no encoding is named {encoding!r}; {_ENCODING_HINT}") from None
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        line = len(re.findall(r"\r\n?|\n", before)) + 1
        after = re.split(r"[\r\n]", before[-_QUOTED_CHARACTERS:])[-1]
        place = f"after {after!r}" if after else "at its start"
        raise InputError(
            f"{where}, line {line}: the byte 0x{error.object[error.start]:02X} {place} is not "
            f"{encoding.removesuffix('-sig').upper()}. "
            f"Save the file as UTF-8 (in Excel, 'CSV UTF-8'), or {_ENCODING_HINT}"
        ) from None
    if text.count("\0", 0, _CHECKED_START) > 3:  # valid in UTF-8, but no text starts so
        raise InputError(f"{where}: not text; if it is UTF-16 without a mark, set `encoding` to utf-16-le")
    return text


def read_text(path: Path, encoding: str | None = None) -> str:
    """A file's text, decoded as by `decode`, with every kind of line ending as a newline."""
    text = decode(read_bytes(path), path, encoding)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_utf8(path: Path, encoding: str | None = None) -> bytes:
    """The same text in UTF-8, for parsers that work on bytes."""
    raw = read_bytes(path)
    if encoding or b"\0" in raw[:_CHECKED_START] or not _is_utf8(raw):
        raw = decode(raw, path, encoding).encode(errors="replace")
    raw = raw.removeprefix(codecs.BOM_UTF8)
    return raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in raw else raw


def map_utf8(path: Path, encoding: str | None = None) -> bytes | mmap.mmap:
    """As `read_utf8`. A large file that needs no change is mapped, which saves a tenth of reading a table."""
    with open_binary(path) as stream, suppress(OSError):
        if not encoding and plain_name(path).name == path.name and path.stat().st_size > _BLOCK:
            raw = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            start = raw[:_CHECKED_START]
            if b"\0" not in start and encoding_of(start) == "utf-8" and raw.find(b"\r") < 0 and _is_utf8(raw):
                return raw
    return read_utf8(path, encoding)


def _is_utf8(raw: bytes | mmap.mmap) -> bool:
    """Checked in place, where decoding would take up to four times the file's size."""
    import pyarrow as pa

    buffers = [None, pa.py_buffer(array("q", [0, len(raw)])), pa.py_buffer(raw)]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


@contextmanager
def open_zip(path: Path, content: IO[bytes] | None = None) -> Iterator[zipfile.ZipFile]:
    """The zip archive at `path`, or in `content`. No member yields more than it declares."""
    with _explained(path), zipfile.ZipFile(content or path) as archive:
        members = archive.infolist()
        for member in members:
            if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{path}: {member.filename!r} is encrypted or not deflated; unpack it first")
            check_unpacked(path, member.file_size, member.compress_size)
        check_unpacked(path, sum(member.file_size for member in members), path.stat().st_size)
        yield archive


def archive_members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """The name and content of each regular file in a zip or tar archive. Nothing is written to disk."""
    with _explained(path):
        if zipfile.is_zipfile(path):
            with open_zip(path) as archive:
                for member in _files_in(archive):
                    with archive.open(member) as stream:
                        yield member.filename, _checked(path, stream)
            return
        with path.open("rb") as raw:
            unpack = UNPACKERS.get(path.suffix.lower().replace(".tgz", ".gz"), lambda stream: stream)
            with tarfile.open(fileobj=_checked(path, unpack(raw), raw), mode="r|") as tar:
                for entry in tar:
                    if entry.isfile() and (content := tar.extractfile(entry)):
                        check_unpacked(path, entry.size, path.stat().st_size)
                        yield str(PurePosixPath(entry.name)), _checked(path, content)


def _files_in(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = archive.infolist()
    return [member for member in members if not (member.is_dir() or member.filename.startswith("__MACOSX/"))]


def _checked(path: Path, stream: IO[bytes] | io.BufferedIOBase, packed: IO[bytes] | None = None) -> IO[bytes]:
    return io.BufferedReader(_Bounded(path, stream, packed), _BLOCK)


class _Bounded(io.RawIOBase):
    """Counts what a stream yields against how far its `packed` source has been read."""

    def __init__(self, path: Path, stream: IO[bytes] | io.BufferedIOBase, packed: IO[bytes] | None) -> None:
        self.path, self.stream, self.packed, self.size = path, stream, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        block = self._next(min(len(view), _BLOCK))
        view[: len(block)] = block
        return len(block)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._next(_BLOCK), b""))

    def _next(self, size: int) -> bytes:
        with _explained(self.path):
            block = self.stream.read(size)
        self.size += len(block)
        check_unpacked(self.path, self.size, self.packed.tell() if self.packed else self.size)
        return block


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError(f"{path}: the file is damaged or cut short ({error})") from None
    except (OSError, NotImplementedError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
