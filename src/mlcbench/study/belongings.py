"""The user's files behind a study's results, from the receipts, and which of them may be handed on."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mlcbench.cache.fingerprints import files_in, is_installed, paths_in
from mlcbench.cache.recorder import SHIPPED
from mlcbench.data.catalogue import mirror_folders
from mlcbench.errors import InputError
from mlcbench.study.descriptions import texts_in
from mlcbench.study.jobs import Jobs
from mlcbench.study.settings import Study, read_mapping
from mlcbench.study.tasks import Download, Read

SECRET_NAME = re.compile(
    r"(^|[/_.-])(secrets?|credentials?|passwords?|api[_-]?keys?|id_rsa|id_ed25519)([/_.-]|$)"
    r"|(^|[/_.-])token(\.\w+)?$|\.(env|pem|key|p12|pfx)$",
    re.IGNORECASE,
)
SECRET_TEXT = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY|\b(hf_|ghp_|sk-[\w-]*|AKIA)[A-Za-z0-9]{16,}|://[^\s/:@]+:[^\s/@{]+@"
    rb"|(?i:key|secret|password|token)[\"']?\s*[:=]\s*[\"']?(?=[\w+/-]*\d)[\w+/-]{20,}(?![\w(.])"
)
SEARCHED_BYTES = 2**20
MIRRORED = "it is optional data from a folder of MLCBENCH_DATA or resources/"


@dataclass
class Belongings:
    """What a rerun needs.

    packed: each file's source, by the absolute path that it has, or would have beside the study.
    left_out: why a file that was used is not among them.
    libraries: the top-level packages that were loaded from installed libraries.
    variables: the names of the environment variables that the user's code found.
    """

    packed: dict[Path, Path] = field(default_factory=dict)
    left_out: dict[Path, str] = field(default_factory=dict)
    libraries: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)


def belongings(study: Study, file: Path, jobs: Jobs) -> Belongings:
    """Raises InputError if the study or its code, which a rerun cannot do without, seems to hold a secret."""
    home, found = _absolute(file).parent, Belongings()
    named = [os.path.expanduser(text) for text in texts_in(read_mapping(file))]
    fixed = {_absolute(text) for text in named if os.path.isabs(text)} - {home, *home.parents}
    mirrored = _mirrored(study, home, jobs)
    code = {_absolute(file): _absolute(file)}
    declared = {_absolute(home / name): False for name in study.claims if (home / name).is_file()}
    opened: set[Path] = set()
    for job in jobs.values():
        if not isinstance(job.task, Download):  # the catalogue's files are not the user's to hand on
            declared |= {_absolute(one.path): isinstance(job.task, Read) for one in job.task.files}
        used = jobs.lists.read(job.receipt.used) if job.receipt else None
        for kind, _, name in (key.partition(":") for key, state in (used or {}).items() if state):
            if kind == "variable":
                found.variables.add(name)
            elif kind == "stamped" and isinstance(job.task, Read):
                _add_images(found, job.task, paths_in(name), home, fixed | mirrored)
            elif kind in ("file", "named", "code") and not _is_library(name):
                opened.add(_absolute(name))
            elif kind == "module":
                first, _, rest = name.partition("/")
                location = jobs.fingerprints.locate(package := first.partition(".")[0]) or ""
                if is_installed(location):
                    found.libraries.add(package)
                elif package != "mlcbench" and Path(location, rest).is_file():
                    code[home / name] = Path(location, rest)

    for place, source in code.items():
        if _has_secret_name(place.relative_to(home)) and source != _absolute(file):
            found.left_out[source] = "its name suggests a secret"
        elif line := _secret_line(source):
            raise InputError(f"{source}, line {line}: this looks like a secret; read it from the environment")
        else:
            found.packed[place] = source
    for top in sorted({*declared, *opened} - {*code.values()}, key=lambda top: (top in declared, top)):
        is_fixed = not fixed.isdisjoint([top, *top.parents])
        held_back = MIRRORED if top in mirrored else "the study names it by an absolute path" * is_fixed
        for path, reason in _judged(top, top.parent if top in declared else home, declared.get(top, False)):
            if reason or held_back:
                found.left_out[path] = reason or held_back
            else:
                found.packed[path] = path
    found.left_out = {path: why for path, why in found.left_out.items() if path not in found.packed}
    return found


def _mirrored(study: Study, home: Path, jobs: Jobs) -> set[Path]:
    """The files of optional data sets that were found outside the study's folder, in a mirror folder."""
    paths = [(entry.model_extra or {}).get("path") for entry in study.datasets if entry.optional]
    absent = [path for path in paths if isinstance(path, str) and not (home / path).exists()]
    places = {_absolute(mirror / path) for path in absent for mirror in mirror_folders()}
    reads = (job.task for job in jobs.values() if isinstance(job.task, Read))
    sets = ({_absolute(one.path) for one in read.files} for read in reads)
    return {path for files in sets if files & places for path in files if not path.is_relative_to(home)}


def _add_images(found: Belongings, task: Read, paths: list[str], home: Path, fixed: set[Path]) -> None:
    """`fixed` are the files and folders that stay where they are."""
    if task.source.format == "memory":
        raise InputError("images that were loaded in Python cannot be packed; name their table in the study")
    places = [_absolute(path).parent for path in task.source.files.values()]
    tops = {
        home,
        *(place for place in places if fixed.isdisjoint(map(_absolute, task.source.files.values()))),
    }
    for path in map(_absolute, filter(os.path.isabs, paths)):  # the job's own files are relative
        if fixed.isdisjoint(path.parents) and not tops.isdisjoint(path.parents):
            found.packed[path] = path
        else:
            found.left_out[path] = "it lies outside the study's folder, or is named by an absolute path"


def _judged(top: Path, allowed: Path, is_data: bool) -> Iterator[tuple[Path, str]]:
    """Each file at or below `top`, with any reason to hold it back. A data set may be about anything."""
    for path in map(Path, files_in(str(top))):
        if is_data:
            yield path, "it is hidden" * _is_hidden(path.relative_to(top))
        elif not (path.is_relative_to(allowed) and path.resolve().is_relative_to(allowed.resolve())):
            yield path, "it lies outside the study's folder"
        elif _has_secret_name(path.relative_to(allowed)):
            yield path, "it is hidden, or its name suggests a secret"
        else:
            yield path, "it seems to hold a secret" if _secret_line(path) else ""


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))


def _is_library(path: str) -> bool:
    return is_installed(os.path.abspath(path)) or os.path.abspath(path).startswith((*SHIPPED, "/usr/share/"))


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _has_secret_name(path: Path) -> bool:
    return _is_hidden(path) or bool(SECRET_NAME.search(str(path)))


def _secret_line(path: Path) -> int | None:
    with path.open("rb") as stream:
        match = SECRET_TEXT.search(start := stream.read(SEARCHED_BYTES))
    return match and start.count(b"\n", 0, match.start()) + 1
