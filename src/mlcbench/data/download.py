"""Getting a catalogue entry's files: from a mirror folder, else from the network, always verified."""

import hashlib
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import urlsplit

from mlcbench.data.catalogue import Entry, catalogue, dataset_entry, local_copies
from mlcbench.data.files import archive_members
from mlcbench.data.sources import Source
from mlcbench.errors import InputError
from mlcbench.paths import atomic, sha256_of

PAUSES = (1.0, 4.0)  # seconds before the second and third attempt at an address
TIMEOUT = 30  # seconds of silence

File = dict[str, Any]


def fetch(name: str, entry: dict[str, Any], folder: Path) -> dict[str, Path]:
    """Put a verified copy of each of the entry's files at folder/<file name>, and return them by role."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        files = entry.get("files") or {}
        return {
            role: _obtain(file | {"dataset": name}, folder, Path(scratch)) for role, file in files.items()
        }


def locate(name: str, entry: dict[str, Any]) -> dict[str, Path]:
    """Verified files by role: a mirror's where they are, the others fetched into the user's cache folder."""
    files = entry.get("files") or {}
    found = {role: next(_verified(file, []), None) for role, file in files.items()}
    paths = {role: path for role, path in found.items() if path}
    if absent := {role: file for role, file in files.items() if role not in paths}:
        import pooch

        paths |= fetch(name, {"files": absent}, pooch.os_cache("mlcbench") / name)
    return {role: paths[role] for role in files}


def _obtain(file: File, folder: Path, scratch: Path) -> Path:
    target = folder / file["name"]
    if PurePosixPath(file["name"]).is_absolute() or ".." in PurePosixPath(file["name"]).parts:
        raise InputError(f"{file['dataset']}: the file name {file['name']!r} leads out of its folder")
    finished = target.is_file() and _matches(target, file)
    if finished and file.get("sha256"):
        return target
    tried: list[str] = []
    for path in _verified(file, tried):  # without a checksum, the mirror's copy may be the newer one
        with path.open("rb") as stream:
            _write(stream, target)
        return target
    if finished:
        return target
    for path in _candidates(file, scratch, tried):
        target.parent.mkdir(parents=True, exist_ok=True)
        return path.replace(target)

    searched = "the mirror folders (MLCBENCH_DATA, ./resources): no usable copy"
    checksum = f" Its SHA-256 must be {file['sha256']}." if file.get("sha256") else ""
    raise InputError(
        f"cannot get {file['name']} for the data set {file['dataset']}. Tried:\n"
        + "".join(f"  {attempt}\n" for attempt in (searched, *tried))
        + f"Put it at ./resources/{file['dataset']}/{file['name']}, or in a folder that MLCBENCH_DATA lists."
        + checksum
    )


def _candidates(file: File, scratch: Path, tried: list[str]) -> Iterator[Path]:
    """Verified copies in `scratch`: out of a mirror's archive, downloaded, or out of a fetched archive."""
    archive = file.get("archive") or {}
    names = [archive["name"]] if "name" in archive else [_name_in(url) for url, _ in _addresses(archive)]
    for name in dict.fromkeys(names):
        for path in _verified(archive | {"name": name, "dataset": file["dataset"]}, tried):
            yield from _extracted(path, file, scratch, tried)
    yield from _downloads(file, scratch, tried)
    for path in _downloads(archive, scratch, tried):
        yield from _extracted(path, file, scratch, tried)


def _verified(file: File, tried: list[str]) -> Iterator[Path]:
    for path in local_copies(file):
        try:
            if _matches(path, file):
                yield path
            else:
                tried.append(f"{path}: wrong checksum")
        except OSError as error:
            tried.append(f"{path}: {error.strerror}")


def _downloads(file: File, scratch: Path, tried: list[str]) -> Iterator[Path]:
    for url, pinned in _addresses(file):
        import pooch
        import requests

        pooch.get_logger().setLevel("WARNING")
        # One folder for each address, so that an archive with several wanted members is fetched once.
        path = scratch / hashlib.sha256(url.encode()).hexdigest()[:16] / _name_in(url)
        downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), chunk_size=2**16, timeout=TIMEOUT)
        for pause in (0, *PAUSES):
            time.sleep(pause)
            try:
                pooch.retrieve(url, None, path.name, path.parent, downloader=downloader)
            except requests.RequestException as error:
                status = getattr(error.response, "status_code", 0)
                cause = f"HTTP {status}" if status >= 400 else _cause(error)
                if 400 <= status < 500 and status not in (408, 429):
                    break
                continue
            if _matches(path, pinned):
                yield path
                cause = "not usable"
                break
            path.unlink()
            cause = "wrong checksum"
        tried.append(f"{url}: {cause}")


def _extracted(archive: Path, file: File, scratch: Path, tried: list[str]) -> Iterator[Path]:
    """The wanted member. Its name in the archive is only compared, so it never decides where bytes go."""
    member, path = file["archive"]["member"], scratch / "member"
    try:
        for name, stream in archive_members(archive):
            if name == member:
                _write(stream, path)
                if _matches(path, file):
                    yield path
                tried.append(f"{member} in {archive.name}: wrong checksum")
                return
        tried.append(f"{archive.name}: it holds no file {member}")
    except InputError as error:
        tried.append(str(error).replace(str(archive), archive.name))


def _addresses(file: File) -> list[tuple[str, File]]:
    """Each address with the record that pins its checksum. One written {url, sha256} has its own."""
    return [(url["url"], url) if isinstance(url, dict) else (url, file) for url in file.get("urls", [])]


def _matches(path: Path, file: File) -> bool:
    pins = [record.get("sha256") or [] for record in (file, *(record for _, record in _addresses(file)))]
    accepted = {digest for pin in pins for digest in ([pin] if isinstance(pin, str) else pin)}
    return not accepted or sha256_of(path) in accepted


def _write(stream: IO[bytes], target: Path) -> None:
    with atomic(target) as partial, partial.open("wb") as copy:
        shutil.copyfileobj(stream, copy, 2**20)


def _name_in(url: str) -> str:
    return PurePosixPath(urlsplit(url).path).name or "download"


def _cause(error: BaseException) -> str:
    """The innermost of the errors that the HTTP libraries wrap around each other."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)


def fetch_entry(entry: Entry, folder: Path) -> dict[str, Path]:
    """Put a verified copy of each of the `entry`'s files at `folder`/<file name>, and return them by role."""
    return fetch(entry.name, catalogue()[entry.name], folder)


def catalogue_source(name: str, options: Mapping[str, object]) -> Source:
    """The data set of this `name`, to be read with `options`. Files that no mirror has are downloaded."""
    entry = dataset_entry(name, "file or data set")
    return replace(entry.source({}, options), files=locate(name, catalogue()[name]))
