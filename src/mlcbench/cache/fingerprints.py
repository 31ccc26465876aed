"""Hashes of what a result can depend on: files, folders, code and the environment."""

import ast
import hashlib
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from stat import S_ISREG
from typing import TypeAlias

from mlcbench.paths import PACKAGE, atomic, sha256_of

# `kind:name`, such as `file:weights.txt`. `Fingerprints.current` lists the kinds.
Dependency: TypeAlias = str
# None stands for a thing that does not exist.
Used: TypeAlias = dict[Dependency, str | None]

MEMORY = Path(".snakemake/mlcbench-fingerprints.json")
DIGITS = 24


def digest(text: str) -> str:
    """A hash that is short enough to store by the thousand."""
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:DIGITS]


def stamp(path: str) -> list[int] | None:
    """Changes with any write to a regular file, as its change time cannot be set back. None for others."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return [status.st_ctime_ns, status.st_size, status.st_ino] if S_ISREG(status.st_mode) else None


def is_installed(path: str) -> bool:
    """Whether a file belongs to an installed library, and not to a checkout or a study."""
    return "/site-packages/" in path or "/dist-packages/" in path


def files_in(path: str) -> list[str]:
    """The file itself, or every file below the folder."""
    if not os.path.isdir(path):
        return [path]
    walk = os.walk(path, followlinks=True)
    return sorted(f"{top}/{name}" for top, _, names in walk if "__pycache__" not in top for name in names)


def paths_in(listing: str) -> list[str]:
    """Those in a file that separates them with zero bytes."""
    return os.fsdecode(Path(listing).read_bytes()).split("\0")


class Fingerprints:
    """Remembers file hashes on disk, so that a run with nothing to do reads and parses nothing again.

    `search_path` is where top-level modules are looked for. `environment` has a hash of each variable
    as the user started the run; Snakemake and Slurm change a job's own environment.
    """

    def __init__(self, search_path: list[str], environment: Mapping[str, str]) -> None:
        self.search_path, self.environment = search_path, environment
        self._memory = MEMORY.absolute()  # a user's code may change the working folder
        self._hashes = _read_memory(self._memory)
        self._new: dict[str, tuple[list[int], str]] = {}
        self._locations: dict[str, str | None] = {"mlcbench": str(PACKAGE)}

    def save(self) -> None:
        """Add the new hashes to those on disk."""
        if self._new:
            with suppress(OSError), atomic(self._memory) as scratch:
                scratch.write_text(json.dumps(_read_memory(self._memory) | self._new))
            self._new = {}

    def current(self, dependency: Dependency) -> str | None:
        """The hash that a dependency has now."""
        kind, _, name = dependency.partition(":")
        match kind:
            case "python":
                return digest(sys.version)
            case "variable":
                return self.environment.get(name)
            case "place":  # where the study says that a data set's images are; the planner adds these
                return self.environment.get(dependency)
            case "stamped":  # the files that this one lists, which are too many to remember a hash of each
                with suppress(OSError):
                    return digest(repr(list(map(stamp, paths_in(name)))))
                return None
            case "module":  # a path from the folder that holds the top-level package, wherever that is now
                first, _, rest = name.partition("/")
                location = self.locate(first.partition(".")[0])
                if location and rest:
                    return self.code(f"{location}/{rest}")
                return location and (self.code(location) or "a package")
            case "code":
                return self.code(name)
            case "file":
                return self.file(name)
            case "exists":
                return "yes" if os.path.exists(name) else None
            case "listing":
                with suppress(OSError):
                    return digest(repr(sorted(set(os.listdir(name)) - {"__pycache__"})))
                return None
        return self.tree(name)  # "declared" in the study, or "named" in a place that suggests it is read

    def file(self, path: str) -> str | None:
        """A hash of the file's bytes."""
        return self._remembered("file", path, lambda: sha256_of(Path(path))[:DIGITS])

    def tree(self, path: str) -> str | None:
        """A hash of a file, or of the names and bytes of everything in a folder."""
        if not os.path.isdir(path):
            return self.file(path)
        return digest(repr([(file.removeprefix(path), self.file(file)) for file in files_in(path)]))

    def code(self, path: str) -> str | None:
        """A hash of a module. In source that people edit, comments, docstrings and layout do not count."""
        if is_installed(path) or not path.endswith(".py"):
            return self.file(path)
        return self._remembered("code", path, lambda: _meaning(Path(path).read_bytes()))

    def locate(self, package: str) -> str | None:
        """The folder or file that `import package` would load."""
        if package not in self._locations:
            spec = PathFinder.find_spec(package, self.search_path)
            self._locations[package] = (
                next(iter(spec.submodule_search_locations or ()), spec.origin) if spec else None
            )
        return self._locations[package]

    def _remembered(self, topic: str, path: str, compute: Callable[[], str]) -> str | None:
        key, now = f"{topic} {path}", stamp(path)
        if now is None:
            return None
        if key not in self._hashes or self._hashes[key][0] != now:
            try:
                self._hashes[key] = self._new[key] = now, compute()
            except OSError:
                return None
        return self._hashes[key][1]


def _read_memory(file: Path) -> dict[str, tuple[list[int], str]]:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}


def _meaning(source: bytes) -> str:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return digest(repr(source))
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return digest(ast.dump(tree))
