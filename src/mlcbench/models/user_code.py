"""Importing the user's own classes from one folder, whatever modules of the same names are already loaded."""

import ast
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType

from mlcbench.errors import InputError

LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
# For each folder, its modules whose names in sys.modules are taken by those of another folder.
_SET_ASIDE: dict[Path, dict[str, ModuleType]] = {}


@dataclass(frozen=True)
class CodeFolder:
    """A folder of the user's modules."""

    path: Path
    scripts: bool  # whether a file may be imported although importing it does more than define things

    def defines(self, module: str, member: str, functions: bool = False) -> bool:
        """Whether a file here defines this class, or function. Nothing is imported to find out."""
        kinds = (ast.ClassDef, ast.FunctionDef) if functions else (ast.ClassDef,)
        nodes = ast.walk(_parsed(file)) if (file := self._file_of(module)) else ()
        return any(isinstance(node, kinds) and node.name == member for node in nodes)

    def class_in(self, module: str, member: str) -> type:
        """A class that `defines` has found."""
        file = self._file_of(module)
        assert file
        imported = module in _SET_ASIDE.get(self.path, {}) or self._holds(sys.modules.get(module))
        if not (self.scripts or imported) and any(map(_acts, _parsed(file).body)):
            raise InputError(
                f"it uses {file.name}, which runs as a script when imported; to allow that, add --code ."
            )
        try:
            source = self.module(module)
        except Exception as error:
            raise InputError(f"importing {file} failed: {type(error).__name__}: {error}") from error
        found = getattr(source, member, None)
        if not (self._holds(source) and isinstance(found, type) and found.__module__ == module):
            raise InputError(f"it uses {module}:{member}, which is not a class of {file}")
        return found

    def module(self, name: str) -> ModuleType:
        """Import a module, from this folder if it is here."""
        if not self._file_of(name) or self._holds(sys.modules.get(name)):
            return import_module(name)
        with self._own_modules_first():
            return import_module(name)

    @contextmanager
    def _own_modules_first(self) -> Iterator[None]:
        """Hide other folders' modules that have namesakes here. They come back for their objects."""
        rivals = {name for name, module in list(sys.modules.items()) if self._is_rival(name, module)}
        hidden = {name: sys.modules.pop(name) for name in _with_submodules(rivals)}
        ours = _SET_ASIDE.setdefault(self.path, {})
        sys.modules.update(ours)
        sys.path.insert(0, str(self.path))
        invalidate_caches()
        try:
            yield
        finally:
            ours.update({name: sys.modules.pop(name) for name in _with_submodules(rivals)})
            sys.modules.update(hidden)
            sys.path.remove(str(self.path))
            if str(self.path) not in sys.path:
                sys.path.append(str(self.path))  # for what its methods import only when they are called

    def _is_rival(self, name: str, module: ModuleType) -> bool:
        if "." in name or name in sys.stdlib_module_names or name in ("__main__", "mlcbench"):
            return False
        if not (self._file_of(name) or any((self.path / name).glob("*.py"))):
            return False
        where = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", [])), "")
        place = Path(where).resolve()
        own = place.is_relative_to(self.path / name) or place == (self.path / f"{name}.py").resolve()
        # An installed library stays, unless this folder has a true module of its name.
        return not own and (LIBRARY_FOLDERS.isdisjoint(place.parts) or bool(self._file_of(name)))

    def _holds(self, module: ModuleType | None) -> bool:
        file = module and self._file_of(module.__name__)
        return bool(file and Path(getattr(module, "__file__", None) or "").resolve() == file.resolve())

    def _file_of(self, module: str) -> Path | None:
        if not all(part.isidentifier() for part in module.split(".")):
            return None
        stem = self.path.joinpath(*module.split("."))
        return next(
            (file for file in (stem / "__init__.py", stem.with_suffix(".py")) if file.is_file()), None
        )


def _parsed(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise InputError(f"it uses a class of {file}, which has a syntax error: {error}") from None


def _with_submodules(packages: set[str]) -> list[str]:
    return [name for name in list(sys.modules) if name.partition(".")[0] in packages]


def _acts(statement: ast.stmt) -> bool:
    """Whether a top-level statement does work, beyond defining names and extending the import path."""
    match statement:
        case ast.If(test=test) if ast.unparse(test) == "__name__ == '__main__'":
            return False
        case ast.If() | ast.Try():
            return any(map(_acts, [*statement.body, *statement.orelse]))
        case ast.Expr(value=ast.Call(func=function)):
            return not ast.unparse(function).startswith("sys.path.")
        case ast.Expr(value=value):
            return not isinstance(value, ast.Constant)
    return isinstance(statement, ast.For | ast.While | ast.With)
