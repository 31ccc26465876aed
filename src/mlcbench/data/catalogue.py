"""The data sets known by name, and where their files may already be on this machine."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal
from urllib.parse import urlsplit

import yaml
from pydantic import BeforeValidator, Field, JsonValue

from mlcbench.data.sources import Shape, Source, options_for
from mlcbench.errors import at, unknown_name
from mlcbench.paths import CONFIG
from mlcbench.validation import Settings, validated


class Address(Settings):
    """Where a file can be downloaded. It has a `sha256` of its own where the copies differ."""

    url: str
    sha256: str | None = None

    @property
    def name(self) -> str:
        """That of the file."""
        return PurePosixPath(urlsplit(self.url).path).name or "download"


def _as_address(given: object) -> object:
    return {"url": given} if isinstance(given, str) else given


class Download(Settings):
    """A file's addresses in the order of trial, and its checksum if that is known."""

    urls: list[Annotated[Address, BeforeValidator(_as_address)]] = Field(default=[])
    sha256: str | None = None

    @property
    def checksums(self) -> set[str]:
        """Those of every known copy."""
        return set(filter(None, (self.sha256, *(address.sha256 for address in self.urls))))


class Archive(Download):
    """A zip or tar archive that holds a wanted file as its `member`."""

    member: str
    name: str | None = None  # in a mirror folder; by default as at its addresses

    @property
    def names(self) -> list[str]:
        """Those that it may have in a mirror folder."""
        return [self.name] if self.name else [*dict.fromkeys(address.name for address in self.urls)]


class File(Download):
    """One of an entry's files. `mirror` is its place in a mirror folder."""

    name: str
    mirror: str | None = None
    unpacked: str | None = None  # the place of a folder that serves instead of this archive
    archive: Archive | None = None


class Entry(Settings):
    """A data set, or without a `format` a file that methods use. docs/catalogue.md explains the keys."""

    name: str
    format: str | None = None
    kind: Literal["tabular", "text", "views", "images", "vectors"] = "tabular"
    nature: Literal["real", "synthetic", "substitute"] = "real"
    credit: str = ""
    note: str = ""
    split: dict[str, JsonValue] = Field(default={})  # the published protocol, as a study writes it
    options: dict[str, JsonValue] = Field(default={})
    shape: Shape = Shape()
    files: dict[str, File] = Field(default={})  # by role
    own_table: str | None = None  # a MATLAB file of features that, if the user supplies it, is read instead

    def source(self, files: dict[str, Path], options: Mapping[str, object] | None = None) -> Source:
        """How to read the entry from these `files`. With other `options` than its own, any shape will do."""
        format_ = str(self.format)
        checked = options_for(format_, {**self.options, **(options or {})})
        return Source(format_, files, checked, None if options else self.shape, published=True)

    def local_copies(self, name: str, mirror: str | None = None) -> list[Path]:
        """The files in the mirror folders that bear this `name` or lie at `mirror`, unchecked."""
        places = [place for place in (mirror, Path(self.name, name), name) if place]
        paths = (folder / place for folder in mirror_folders() for place in places)
        return [path for path in dict.fromkeys(paths) if os.path.isfile(path)]

    def unpacked_copy(self, file: File) -> Path | None:
        """The first folder in a mirror that holds the content of one of the entry's archives."""
        places = [file.unpacked, f"{self.name}/{Path(file.unpacked).name}"] if file.unpacked else []
        paths = (folder / place for folder in mirror_folders() for place in places)
        return next((path for path in paths if os.path.isdir(path)), None)

    def find_local(self, file: File) -> Path | None:
        """The first local copy of one of the entry's files."""
        return self.unpacked_copy(file) or next(iter(self.local_copies(file.name, file.mirror)), None)

    def is_at_hand(self, file: File) -> bool:
        """Whether a mirror has one of the entry's files, or the archive that it comes from."""
        return bool(
            self.find_local(file) or (file.archive and any(map(self.local_copies, file.archive.names)))
        )


@cache
def entries() -> dict[str, Entry]:
    """Every entry of config/catalogue/, by name."""
    found: dict[str, Entry] = {}
    for path in sorted((CONFIG / "catalogue").glob("*.yaml")):
        named = yaml.load(path.read_bytes(), yaml.CSafeLoader).items()
        with at(path):
            found |= validated(dict[str, Entry], {name: keys | {"name": name} for name, keys in named})
    return found


def dataset_entry(name: str, what: str = "data set") -> Entry:
    """The data set of this `name`. `what` is the error's word for it."""
    datasets = {name: entry for name, entry in entries().items() if entry.format}
    if name not in datasets:
        raise unknown_name(what, name, datasets)
    entry = datasets[name]
    if not (entry.own_table and entry.local_copies(entry.own_table)):
        return entry
    return Entry(
        name=name,
        format="matlab",
        credit=entry.credit,
        note=f"Its features and labels are those of {entry.own_table}, which you supplied.",
        shape=Shape(labels=entry.shape.labels),
        files={"path": File(name=entry.own_table)},
    )


def mirror_folders() -> list[Path]:
    """The folders searched before any network use, in order."""
    listed = os.environ.get("MLCBENCH_DATA", "").split(os.pathsep)
    folders = [Path(folder).expanduser().absolute() for folder in listed if folder]
    return [*folders, Path("resources").absolute(), CONFIG / "data"]
