"""From a study's entry for a file of one's own to the reader, files and options that it means."""

import ast
import os
import re
from dataclasses import dataclass, field
from functools import cache
from importlib import util
from pathlib import Path
from typing import Any

from mlcbench.data.files import open_binary, plain_name
from mlcbench.data.readers.registry import READERS
from mlcbench.errors import InputError, unknown_name
from mlcbench.registry import target_of

ROLES = ("path", "validation", "test", "xml")
FORMATS = {
    ".arff": "arff",
    ".mat": "matlab",
    **dict.fromkeys((".svm", ".libsvm", ".svmlight", ".xmc"), "libsvm"),
    **dict.fromkeys(
        (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".json", ".parquet"), "table"
    ),
}
_KINDS: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(
        ("labels", "features"), (str | int | list | tuple, "a name, a list of names or a number")
    ),
    **dict.fromkeys(
        ("text", "categorical", "ignore"), (str | int | list | tuple, "a name or a list of names")
    ),
    **dict.fromkeys(("id", "group", "sheet"), (str | int, "one name")),
    **dict.fromkeys(
        ("encoding", "delimiter", "separator", "decimal", "date_format"), (str, "text in quotes")
    ),
    **dict.fromkeys(("unknown", "first_index", "first_label"), (int, "a whole number")),
}


@dataclass(frozen=True)
class Source:
    format: str
    files: dict[str, Path]  # every file that the reader opens, by role
    options: dict[str, Any] = field(default_factory=dict)


def resolve(spec: dict[str, Any], base: Path) -> Source:
    """Find the files of an entry such as {path: mine.csv, labels: tags}, relative to `base`."""
    options = {key: value for key, value in spec.items() if value is not None}
    files = {role: _existing(role, options.pop(role), base) for role in ROLES if role in options}
    views = options.get("views")
    if isinstance(views, dict) and not ("path" in files and format_of(files["path"]) == "matlab"):
        files |= {f"view:{name}": _existing(name, file, base) for name, file in options.pop("views").items()}
    elif "path" not in files:
        raise InputError("a data set of your own needs 'path', or 'views' that maps two names to files")
    format_ = str(options.pop("format", None) or ("two_views" if views else format_of(files["path"])))
    if format_ != "two_views" and any(role.startswith("view:") for role in files):
        raise InputError(f"files under 'views' are read as tables; leave out `format: {format_}`")
    check_options(format_, options)
    if "xml" in files and format_ != "arff":
        raise InputError(f"'xml' lists the labels of an ARFF file, but this data set's format is {format_}")
    if (
        format_ == "arff"
        and "labels" not in options
        and (xml := files.get("xml") or _label_list(files["path"]))
    ):
        files["xml"] = xml
    return Source(format_, files, options)


def format_of(path: Path) -> str:
    """By suffix; for .txt and other suffixes that say nothing, by the first lines."""
    suffix = plain_name(path).suffix.lower()
    if suffix in FORMATS:
        return FORMATS[suffix]
    if suffix in (".xls", ".xlsb", ".ods", ".numbers", ".xml", ".npz", ".npy", ".pkl"):
        raise InputError(f"{path}: {suffix} files are not read; save the data as one of {', '.join(FORMATS)}")
    with open_binary(path) as stream:
        start = stream.read(2**16).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # any Unicode form
    if re.search(rb"(?im)^[ \t]*@relation\s", start):
        return "arff"
    first_lines = [line for line in start.splitlines() if line.strip() and not line.startswith(b"#")][:1]
    pattern = rb"[\d,\s]*+(?:(?:(?<=\d)|qid):[-+.\w]*+[\s\d]*+)*+(?:#.*)?"
    if first_lines and re.fullmatch(pattern, first_lines[0]) and re.search(rb"\d:", start):
        return "libsvm"
    return "table"


def check_options(format_: str, options: dict[str, Any]) -> None:
    valid = options_of(format_)
    for key, value in options.items():
        if valid is not None and key not in valid:
            raise unknown_name(f"option for {format_} data", key, [*valid, *ROLES, "format"])
        checked = format_ in FORMATS.values() and key in _KINDS
        if checked and (isinstance(value, bool) or not isinstance(value, _KINDS[key][0])):
            raise InputError(f"`{key}` must be {_KINDS[key][1]}, not {value!r}")


@cache
def options_of(format_: str) -> list[str] | None:
    """A reader's parameters, or None if it takes any. Read from its source, which saves importing NumPy."""
    module, _, name = target_of(READERS, "format", format_).partition(":")
    spec = util.find_spec(module)
    for node in ast.parse(Path(spec.origin).read_bytes()).body if spec and spec.origin else []:
        if isinstance(node, ast.FunctionDef) and node.name == name and not node.args.kwarg:
            return [argument.arg for argument in (*node.args.args[1:], *node.args.kwonlyargs)]
    return None


def _existing(role: str, name: object, base: Path) -> Path:
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"{role!r} must be the path of a file, not {name!r}")
    path = base / os.path.expanduser(name)
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; {role!r} must be a file")
    if not os.path.isfile(path):
        from difflib import get_close_matches

        nearest = get_close_matches(path.name, _names_beside(path), n=1, cutoff=0.7)
        raise InputError(f"{path}: no such file" + (f"; did you mean {nearest[0]!r}?" if nearest else ""))
    return path


def _label_list(path: Path) -> Path | None:
    """Mulan's XML for an ARFF file: Corel5k.xml also serves Corel5k-train-sparse.arff."""
    stem = plain_name(path).stem
    common = re.sub(r"(?i)([-_.](train|test|tra|tst|val|validation|sparse|dense|fold)?\d*)+$", "", stem)
    names = _names_beside(path)
    exact = [
        name for wanted in (stem, common) for name in names if name in (f"{wanted}.xml", f"{wanted}.XML")
    ]
    return path.with_name(exact[0]) if exact else None


def _names_beside(path: Path) -> list[str]:
    try:
        return sorted(os.listdir(path.parent))
    except (OSError, ValueError):
        return []
