"""Hashes of what a result depends on: the content of files, and the meaning of code."""

import ast
import hashlib
import json
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module, metadata, util
from pathlib import Path
from typing import Any

from mlcbench.errors import InputError
from mlcbench.paths import PACKAGE, atomic, sha256_of
from mlcbench.registry import METHODS

MEMORY = Path(".snakemake/mlcbench-fingerprints.json")
# Only names are kept there, and each job's settings hold the entries that it uses.
UNTRACKED = {"mlcbench.registry"}
DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "PyYAML"}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class Fingerprints:
    """Remembers its answers in a file, so that a run with nothing to do reads and parses nothing again."""

    def __init__(self) -> None:
        self.known: dict[str, Any] = {}
        self.changed = False
        self.modules: dict[str, tuple[str, list[str]] | None] = {}
        self.closures: dict[frozenset[str], str] = {}
        with suppress(OSError, ValueError):
            self.known = json.loads(MEMORY.read_bytes())

    def save(self) -> None:
        if self.changed:
            with suppress(OSError), atomic(MEMORY) as scratch:
                scratch.write_text(json.dumps(self.known))

    def remembered(self, topic: str, version: Any, compute: Callable[[], Any]) -> Any:
        if topic not in self.known or self.known[topic][0] != version:
            self.known[topic] = [version, compute()]
            self.changed = True
        return self.known[topic][1]

    def file(self, path: Path) -> str:
        """The file's SHA-256. Its change time cannot be set back, so any edit is noticed."""
        try:
            status = path.stat()
            stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
            return self.remembered(f"file {path.absolute()}", stamp, lambda: sha256_of(path))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None

    def code(self, targets: Iterable[str]) -> str:
        """A hash of these modules and all that they import; a library counts by its version."""
        roots = frozenset(target.partition(":")[0] for target in targets)
        if roots not in self.closures:
            found: dict[str, str] = {}
            seen, waiting = set(UNTRACKED), list(roots)
            while waiting:
                name = waiting.pop()
                if name and name not in seen:
                    seen.add(name)
                    waiting.append(name.rpartition(".")[0])
                    if module := self._module(name):
                        found[name] = module[0]
                        waiting += module[1]
                        if "sys.path" in module[1] and not name.startswith("mlcbench."):
                            # It extends the search path, so only running it shows where its imports are.
                            with suppress(Exception):
                                import_module(name)
            self.closures[roots] = digest(found)
        return self.closures[roots]

    def _module(self, name: str) -> tuple[str, list[str]] | None:
        if name not in self.modules:
            top, *rest = name.split(".")
            location = _locate(top)
            if isinstance(location, str):
                self.modules[name] = None if rest else (location, [])
            elif name == "mlcbench.make_method":  # a user's method may build on any of ours
                self.modules[name] = (
                    "",
                    [f"mlcbench.{target.partition(':')[0]}" for target in METHODS.values()],
                )
            else:
                self.modules[name] = self._source(name, location.joinpath(*rest)) if location else None
        return self.modules[name]

    def _source(self, name: str, stem: Path) -> tuple[str, list[str]] | None:
        for path, package in (stem / "__init__.py", name), (stem.with_suffix(".py"), name.rpartition(".")[0]):
            if path.is_file():
                version = [self.file(path), sys.version]
                return self.remembered(f"code {path}", version, lambda: _parse(path, package))  # noqa: B023
        return None


@cache
def _locate(top: str) -> Path | str | None:
    """Where a top-level module's source is, without its suffix; for an installed library, its version."""
    if top == "mlcbench":
        return PACKAGE
    spec = None if top in sys.stdlib_module_names else util.find_spec(top)
    if spec is None:
        return None
    path = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))
    if {"site-packages", "dist-packages"}.isdisjoint(path.parts):
        return path.with_name(top)
    try:
        return metadata.version(DISTRIBUTIONS.get(top, top))
    except metadata.PackageNotFoundError:
        return " ".join(map(metadata.version, sorted(metadata.packages_distributions().get(top, []))))


def _parse(path: Path, package: str) -> tuple[str, list[str]]:
    """A hash that ignores comments, docstrings and layout, and every name that the module imports."""
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                module = util.resolve_name("." * node.level + (node.module or ""), package)
                imports += [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in ("sys", "mlcbench"):
            imports.append(ast.unparse(node))
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_text(statement)]
    return digest(ast.dump(tree)), sorted(set(imports))


def _is_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
