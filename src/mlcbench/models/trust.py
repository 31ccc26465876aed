"""Which classes a model file may name. Nothing is imported before it has been allowed."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlcbench.errors import InputError
from mlcbench.paths import add_user_code
from mlcbench.registry import import_target

KNOWN = re.compile(
    r"mlcbench\.(methods|numerics|preprocess|resample)\.|mlcbench\.(data\.features|models\.model)\.|"
    r"sklearn\.(?!.*(test|externals|datasets|_build))|_loss\.|torch\.nn\.modules\."
)


@dataclass
class Trust:
    code: Path  # the user's own folder
    packages: set[str]

    def class_named(self, name: str) -> Any:
        module, _, member = name.rpartition(".")
        package = name.partition(".")[0]
        trusted = package in self.packages
        advice = f"if you trust {package}, add --trust {package}"
        if not KNOWN.match(name):
            if not trusted and not self._defined_by_user(module, member):
                raise InputError(
                    f"it uses {name!r}. For a class of your own, give its folder with --code; or, {advice}"
                )
            add_user_code(str(self.code.absolute()))
        try:
            found = import_target(f"{module}:{member}")
        except (ImportError, AttributeError) as error:
            raise InputError(f"it uses {name!r}, which cannot be imported: {error}") from None
        # An allowed module also holds whatever it imported, such as os.system.
        harmless = isinstance(found, type) or module.startswith("sklearn.feature_selection.")
        if not trusted and not (harmless and getattr(found, "__module__", "") == module):
            raise InputError(f"it uses {name!r}, which is not a class of that module; {advice}")
        return found

    def _defined_by_user(self, module: str, member: str) -> bool:
        if not all(part.isidentifier() for part in module.split(".")):
            return False
        stem = self.code.joinpath(*module.split("."))
        files = [path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()]
        nodes = (node for path in files for node in ast.walk(ast.parse(path.read_bytes())))
        return any(isinstance(node, ast.ClassDef) and node.name == member for node in nodes)
