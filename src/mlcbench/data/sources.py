"""From a study's entry for a file of one's own to the reader, files and options that it means."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from mlcbench.data.files import open_binary, plain_name
from mlcbench.data.image_folders import images_in
from mlcbench.data.readers.options import Options
from mlcbench.data.readers.registry import OPTIONS, READERS
from mlcbench.errors import InputError, unknown_name
from mlcbench.registry import import_target, target_of
from mlcbench.validation import Count, Settings, validated

if TYPE_CHECKING:
    from mlcbench.data.dataset import Dataset

ROLES = ("path", "validation", "test", "xml", "label_texts")
FORMATS = {
    ".arff": "arff",
    ".mat": "matlab",
    **dict.fromkeys((".svm", ".libsvm", ".svmlight", ".xmc"), "libsvm"),
    **dict.fromkeys(
        (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".json", ".parquet"), "table"
    ),
}
_PART_WORDS = {
    "path": "train|training|trn|tra",
    "validation": "validation|valid|val|dev",
    "test": "test|testing|tst",
}


class Shape(Settings):
    """The numbers of rows and labels that a data set is known to have."""

    rows: Count | None = None
    labels: Count | None = None


@dataclass(frozen=True)
class Source:
    """Everything that reading a data set takes."""

    format: str
    files: dict[str, Path]  # every file that the reader opens, by role
    options: Options
    shape: Shape | None = None
    published: bool = False  # a catalogue set, whose columns are taken as its makers gave them

    @property
    def reader(self) -> str:
        """The `module:function` that reads it."""
        return target_of(READERS, "format", self.format)

    def read(self) -> "Dataset":
        """Run the reader, apply the options that all formats share, and check the known shape."""
        from mlcbench.data.readers.shared_options import with_shared_options

        reader = import_target(self.reader)
        files = {role: path for role, path in self.files.items() if role != "hierarchy"}
        data = reader(files, self.options) if self.format in OPTIONS else reader(files)
        data = with_shared_options(data, self.options, self.files.get("hierarchy"))
        for what, count in zip(("rows", "labels"), data.labels.shape, strict=True):
            if (expected := getattr(self.shape, what, None)) not in (None, count):
                where = next(iter(self.files.values()), self.format)
                raise InputError(f"{where}: {count:,} {what}, but this data set should have {expected:,}")
        return data


def find_source(entry: Mapping[str, object], base: Path) -> Source:
    """What an `entry` such as {path: mine.csv, labels: tags} means, with paths relative to `base`."""
    given = {key: value for key, value in entry.items() if value is not None}
    if isinstance(path := given.get("path"), str | os.PathLike) and os.path.isdir(
        base / os.path.expanduser(path)
    ):
        given = {"image": "./"} | given | {"path": table_in(base / os.path.expanduser(path))}
    files = {role: _existing(role, given.pop(role), base) for role in ROLES if role in given}
    if isinstance(given.get("hierarchy"), str | os.PathLike):
        files["hierarchy"] = _existing("hierarchy", given.pop("hierarchy"), base)
    views, format_ = given.get("views"), str(given.pop("format", ""))
    in_matlab = "path" in files and (format_ == "matlab" or format_of(files["path"]) == "matlab")
    if isinstance(views, Mapping) and not in_matlab:
        if format_ not in ("", "two_views"):
            raise InputError(f"files under 'views' are read as tables; leave out `format: {format_}`")
        files |= {f"view:{name}": _existing(name, file, base) for name, file in views.items()}
        format_, given["views"] = "two_views", list(views)
    elif "path" not in files:
        raise InputError("a data set of your own needs 'path', or 'views' that maps two names to files")
    elif views and not (in_matlab or {"image", "text"} & set(map(str, views if type(views) is list else ()))):
        raise InputError(
            "'views' maps two names to files, names variables of a MATLAB file under 'path', "
            "or lists two of a table's image, text and table"
        )
    format_ = "matlab" if views and in_matlab else format_ or format_of(files["path"])
    options = options_for(format_, given)
    if "xml" in files and format_ != "arff":
        raise InputError(f"'xml' lists the labels of an ARFF file, but this data set's format is {format_}")
    if (
        format_ == "arff"
        and "labels" not in given
        and (xml := files.get("xml") or _label_list(files["path"]))
    ):
        files["xml"] = xml
    return Source(format_, files, options)


def options_for(format_: str, given: Mapping[str, object]) -> Options:
    """The `given` options, checked against what this format declares."""
    if format_ not in READERS:
        raise unknown_name("format", format_, READERS)
    declared = import_target(target_of(OPTIONS, "format", format_)) if format_ in OPTIONS else Options
    for key in given:
        if key not in declared.model_fields:
            raise unknown_name(f"option for {format_} data", key, [*declared.model_fields, *ROLES, "format"])
    return validated(declared, dict(given))


def format_of(path: Path) -> str:
    """The format of the file at `path`: by suffix; for .txt and the like, by the first lines."""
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


def _existing(role: str, name: object, base: Path) -> Path:
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"{role!r} must be the path of a file, not {name!r}")
    path = base / os.path.expanduser(name)
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; {role!r} must be a file")
    if not os.path.isfile(path):
        nearest = get_close_matches(path.name, _names_beside(path), n=1, cutoff=0.7)
        raise InputError(f"{path}: no such file" + (f"; did you mean {nearest[0]!r}?" if nearest else ""))
    return path


def table_in(folder: Path) -> Path:
    """The one table in a folder of images."""
    if not any(images_in(folder)):
        raise InputError(f"{folder} is a folder without images; give a file")
    tables = [
        path.absolute()
        for path in sorted(folder.iterdir())
        if FORMATS.get(plain_name(path).suffix.lower()) == "table" and not path.name.startswith((".", "~$"))
    ]
    if len(tables) != 1:
        held = ", ".join(path.name for path in tables[:5]) or "no table"
        raise InputError(f"{folder} is a folder that holds {held}; give a file, or a folder with one table")
    return tables[0]


def sibling_parts(path: Path) -> dict[str, Path]:
    """The `validation` and `test` files beside a training `path`: NAME-test.arff for NAME-train.arff."""
    if not (found := re.fullmatch(rf"(?i)(|.*[\W_\d])(?:{_PART_WORDS['path']})([\W_\d].*|)", path.name)):
        return {}
    before, after = map(re.escape, found.groups())
    return {
        role: path.with_name(name)
        for role in ("validation", "test")
        for name in reversed(_names_beside(path))
        if re.fullmatch(f"{before}(?i:{_PART_WORDS[role]}){after}", name)
    }


def _label_list(path: Path) -> Path | None:
    """Mulan's XML for an ARFF file, longest name first: Corel5k.xml serves Corel5k-train-sparse.arff."""
    stem, beside = plain_name(path).stem, _names_beside(path)
    ending = rf"(?i)[-_.]({'|'.join(_PART_WORDS.values())}|sparse|dense|fold)?\d*$"
    while not (names := [name for name in (f"{stem}.xml", f"{stem}.XML") if name in beside]):
        stem, shortened = re.subn(ending, "", stem)
        if not shortened:
            return None
    return path.with_name(names[0])


def _names_beside(path: Path) -> list[str]:
    try:
        return sorted(os.listdir(path.parent))
    except (OSError, ValueError):
        return []
