"""Opening plain, compressed and archived files, with a bound on what they unpack to."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from mlcbench.data.limits import check_unpacked
from mlcbench.errors import InputError

UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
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
    with open_binary(path) as stream:
        return stream.read()


def decode(raw: bytes, where: object, encoding: str | None = None) -> str:
    """Bytes as text, without a byte-order mark."""
    from charset_normalizer import from_bytes

    encodings = [encoding] if encoding else ENCODINGS
    matches = from_bytes(raw, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    # They come likeliest first, but nothing is valid UTF-8 by chance.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or str(match).count("\0", 0, 200) > 3:
        raise InputError(f"{where}: not text in {', '.join(encodings)}; save it as UTF-8 or set `encoding`")
    return str(match)


def read_text(path: Path, encoding: str | None = None) -> str:
    """A file's text, with every kind of line ending as a newline."""
    text = decode(read_bytes(path), path, encoding)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def open_zip(path: Path, content: IO[bytes] | None = None) -> Iterator[zipfile.ZipFile]:
    """A zip archive of bounded size. No member yields more than the size that it declares."""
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


def _checked(path: Path, stream: IO[bytes], packed: IO[bytes] | None = None) -> IO[bytes]:
    return io.BufferedReader(_Bounded(path, stream, packed), _BLOCK)


class _Bounded(io.RawIOBase):
    """Counts what a stream yields against how far its `packed` source has been read."""

    def __init__(self, path: Path, stream: IO[bytes], packed: IO[bytes] | None) -> None:
        self.path, self.stream, self.packed, self.size = path, stream, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._next(min(len(buffer), _BLOCK))
        buffer[: len(block)] = block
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
