"""Getting a catalogue entry's files: from a mirror folder, else from the network, always verified."""

import hashlib
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO

from platformdirs import user_cache_path

from mlcbench.data.catalogue import Archive, Download, Entry, File, dataset_entry
from mlcbench.data.files import archive_members
from mlcbench.data.sources import Source
from mlcbench.errors import InputError
from mlcbench.paths import atomic, sha256_of

_WEB_PAGE = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype\s+html|html|head|body)\b")


def fetch_entry(entry: Entry, folder: Path) -> dict[str, Path]:
    """Put a verified copy of each of the `entry`'s files at `folder`/<file name>, and return them by role."""
    paths = {}
    for role, path in locate_files(entry, folder).items():
        paths[role] = folder / entry.files[role].name
        if path.is_dir():
            with atomic(paths[role]) as partial, zipfile.ZipFile(partial, "w") as packed:
                for file in sorted(filter(Path.is_file, path.rglob("*"))):
                    packed.writestr(zipfile.ZipInfo(file.relative_to(path).as_posix()), file.read_bytes())
        elif path != paths[role]:
            with path.open("rb") as stream:
                _write(stream, paths[role])
    return paths


def catalogue_source(name: str, options: Mapping[str, object]) -> Source:
    """The data set of this `name`, to be read with `options`. Downloads go to the user's cache folder."""
    entry = dataset_entry(name, "file or data set")
    checked = entry.source({}, options)  # a mistake in the options must not wait for a download
    return replace(checked, files=locate_files(entry, user_cache_path("mlcbench") / name))


def locate_files(entry: Entry, folder: Path) -> dict[str, Path]:
    """The `entry`'s verified files by role: a mirror's where they lie, and the others in `folder`.

    A download with no known checksum is kept only once the data set has been read, with its expected shape.
    """
    searches = {file.name: _Search(entry, file, folder) for file in entry.files.values()}
    paths = {name: path for name, search in searches.items() if (path := search.at_hand())}
    if len(paths) < len(searches):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
            absent = {name: search for name, search in searches.items() if name not in paths}
            paths |= _obtain(entry, absent, paths, Path(scratch))
    return {role: paths[file.name] for role, file in entry.files.items()}


def _obtain(
    entry: Entry, absent: dict[str, "_Search"], at_hand: dict[str, Path], scratch: Path
) -> dict[str, Path]:
    """The absent files by name. Where those without a checksum cannot be read, try their other addresses."""
    copies = {name: search.copies(scratch) for name, search in absent.items()}
    kept: dict[str, Path] = {}
    on_trial: dict[str, Path] = {}
    for name, search in absent.items():
        if (path := next(copies[name], None)) is None:
            raise search.failure()
        if search.is_pinned or not entry.format:
            kept[name] = search.keep(path)
        else:
            on_trial[name] = path
    while on_trial:
        try:
            paths = at_hand | kept | on_trial
            entry.source({role: paths[file.name] for role, file in entry.files.items()}).read()
            break
        except InputError as error:
            # The error names the file that could not be read; a wrong shape may be any file's fault.
            named = [name for name, path in on_trial.items() if str(path) in str(error)]
            suspects = list(dict.fromkeys([*named, *on_trial]))
            for name in suspects:
                absent[name].verdict = f"not kept; {error}".replace(f"{on_trial[name].parent}/", "")
                if path := next(copies[name], None):
                    on_trial[name] = path
                    break
            else:
                raise absent[suspects[0]].failure() from None
    return kept | {name: absent[name].keep(path) for name, path in on_trial.items()}


@dataclass
class _Search:
    """The search for one file, with a record of what was tried."""

    entry: Entry
    file: File
    folder: Path
    tried: list[str] = field(default_factory=list)
    verdict: str = ""  # why the latest copy was turned down

    @property
    def target(self) -> Path:
        name = PurePosixPath(self.file.name)
        if name.is_absolute() or ".." in name.parts:
            raise InputError(f"{self.entry.name}: the file name {self.file.name!r} leads out of its folder")
        return self.folder / name

    @property
    def is_pinned(self) -> bool:
        """Whether a checksum vouches for every copy, be it its own or its archive's."""
        archive = self.file.archive
        return bool(self.file.checksums or (archive and archive.checksums and not self.file.urls))

    def at_hand(self) -> Path | None:
        """A mirror's copy, which may be newer than an earlier download; else that download."""
        if unpacked := self.entry.unpacked_copy(self.file):
            return unpacked
        earlier = [self.target] if self.target.is_file() else []
        copies = self.entry.local_copies(self.file.name, self.file.mirror) + earlier
        return next((path for path in copies if self._passes(path, self.file.checksums, path)), None)

    def copies(self, scratch: Path) -> Iterator[Path]:
        """New copies in `scratch`: out of a mirror's archive, downloaded, or out of a downloaded archive."""
        archive = self.file.archive or Archive(member="")
        for path in (path for name in archive.names for path in self.entry.local_copies(name)):
            if self._passes(path, archive.checksums, path):
                yield from self._extract(path, archive.member, path, scratch)
        for url, path in self._download(self.file, scratch):
            yield path
            self.tried.append(f"{url}: {self.verdict}")
        for url, path in self._download(archive, scratch):
            yield from self._extract(path, archive.member, url, scratch)

    def keep(self, path: Path) -> Path:
        self.target.parent.mkdir(parents=True, exist_ok=True)
        return path.replace(self.target)

    def failure(self) -> InputError:
        name, dataset = self.file.name, self.entry.name
        attempts = ["the mirror folders (MLCBENCH_DATA, ./resources): no usable copy", *self.tried]
        return InputError(
            f"cannot get {name} for the data set {dataset}. Tried:\n"
            + "".join(f"  {attempt}\n" for attempt in attempts)
            + f"Put it at ./resources/{dataset}/{name}, or in a folder that MLCBENCH_DATA lists."
            + (f" Its SHA-256 must be {self.file.sha256}." if self.file.sha256 else "")
        )

    def _download(self, download: Download, scratch: Path) -> Iterator[tuple[str, Path]]:
        for address in download.urls:
            from mlcbench.data.transfer import TransferFailed, transfer

            # One folder for each address, so that an archive with several wanted members is fetched once.
            name = download.name if isinstance(download, File) else address.name
            path = _place(scratch, address.url, name)
            try:
                if not path.exists():
                    transfer(address.url, path)
            except TransferFailed as error:
                path.unlink()
                self.tried.append(f"{address.url}: {error}")
                continue
            if self._passes(path, {address.sha256} if address.sha256 else download.checksums, address.url):
                yield address.url, path

    def _extract(self, archive: Path, member: str, origin: object, scratch: Path) -> Iterator[Path]:
        """The wanted member. Its name in the archive is only compared, so it never decides where bytes go."""
        where = f"{member} in {origin}"
        path = _place(scratch, where, self.file.name)
        try:
            for name, stream in archive_members(archive):
                if name == member:
                    _write(stream, path)
                    break
            else:
                raise InputError(f"{archive}: it holds no file {member}")
        except InputError as error:
            self.tried.append(str(error).replace(str(archive), str(origin)))
            return
        if self._passes(path, self.file.checksums, where):
            yield path
            self.tried.append(f"{where}: {self.verdict}")

    def _passes(self, path: Path, checksums: set[str], where: object) -> bool:
        """Whether the file has one of the checksums or, if none is known, is at least no error page."""
        try:
            if checksums:
                fault = "" if sha256_of(path) in checksums else "wrong checksum"
            else:
                with path.open("rb") as stream:
                    fault = "a web page, not the file" if _WEB_PAGE.match(stream.read(2**10)) else ""
        except OSError as error:
            fault = str(error.strerror)
        if fault:
            self.tried.append(f"{where}: {fault}")
        return not fault


def _place(scratch: Path, origin: str, name: str) -> Path:
    folder = scratch / hashlib.sha256(origin.encode()).hexdigest()[:16]
    folder.mkdir(exist_ok=True)
    return folder / PurePosixPath(name).name


def _write(stream: IO[bytes], target: Path) -> None:
    with atomic(target) as partial, partial.open("wb") as copy:
        shutil.copyfileobj(stream, copy, 2**20)
