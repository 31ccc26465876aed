"""What a reader took a file's columns for, and the rules for that which the formats share."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from mlcbench.data.dataset import PARTS
from mlcbench.data.features import Column, Features, Views, with_categories
from mlcbench.data.images import Images
from mlcbench.data.limits import check_size
from mlcbench.errors import InputError, unknown_name
from mlcbench.numerics.matrices import Matrix, to_dense

Columns = str | list[str] | None  # as an option names them
# Pairs of words for (0, 1), in lower case.
FLAGS = (("0", "1"), ("no", "yes"), ("false", "true"), ("n", "y"), ("f", "t"), ("negative", "positive"))
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid|guid|identifier)$|^id[\W_]|^(index|row|key|#|unnamed: 0)$)|[a-z]I[dD]$"
)
ENOUGH_ROWS = 10  # among fewer, distinct values may well be categories


@dataclass(kw_only=True)
class Layout:
    """Enough to read another file into the same columns. It is saved with a model, as a dict."""

    features: list[str] = field(default_factory=list)  # the columns of numbers and categories, in order
    categories: dict[str, list[str]] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)  # features written as words for no and yes
    dates: list[str] = field(default_factory=list)  # features that count days since 1970
    text: list[str] = field(default_factory=list)
    image: str | None = None
    image_by_name: bool = False  # its cells name files at any depth below a folder
    id: str | None = None
    sparse: bool = False
    width: int | None = None  # the number of features, where they have no names
    options: dict[str, Any] = field(default_factory=dict)  # what the file showed, such as its first index
    left_out: dict[str, str] = field(default_factory=dict)  # the columns that are no features, and why
    dropped: list[int] = field(default_factory=list)  # their positions, where features have no names

    @classmethod
    def of(cls, saved: dict[str, Any]) -> Self:
        """From the plain form in a saved model."""
        return cls(**{entry.name: copy(saved[entry.name]) for entry in fields(cls) if entry.name in saved})

    def assemble(
        self, X: Matrix, texts: list[list[str]], where: object, images: Images | None = None
    ) -> tuple[Features, list[str] | None]:
        """A data set's features and their names, from the matrix of `features`, the `text` and `images`."""
        names = self.features
        categories = {
            place: self.categories[name] for place, name in enumerate(names) if name in self.categories
        }
        if self.sparse:
            X = sparse.csr_matrix(X)
            if categories:
                X, names = _one_hot(X, names, categories)
        else:
            check_size(where, X.shape[0], X.shape[1], dense=True)
            X = with_categories(to_dense(X), categories)
        named: dict[str, Column] = {} if images is None else {"image": images}
        if texts:
            rows = zip(*texts, strict=True)
            named["text"] = texts[0] if len(texts) == 1 else ["\n".join(filter(None, row)) for row in rows]
        if X.shape[1]:
            named["table"] = X
        if not named:
            raise InputError(f"{where}: no column is left to be a feature")
        return Views(named) if len(named) > 1 else named.popitem()[1], names or None


def _one_hot(X: Matrix, names: list[str], categories: dict[int, list[str]]) -> tuple[Matrix, list[str]]:
    """Sparse rows cannot carry codes. Each value but the first, which such rows omit, gets a column."""
    spread = [
        [f"{name}={value}" for value in categories[place][1:]] or [name] if place in categories else [name]
        for place, name in enumerate(names)
    ]
    starts = np.cumsum([0, *map(len, spread)])
    coded = np.isin(X.indices, list(categories)) & (X.data > 0)
    columns = starts[X.indices] + np.where(coded, X.data - 1, 0).astype(np.int64)
    wide = sparse.csr_matrix((np.where(coded, 1.0, X.data), columns, X.indptr), (X.shape[0], starts[-1]))
    return wide, [name for group in spread for name in group]


def parts_of(files: dict[str, Path], sizes: Sequence[int]) -> np.ndarray | None:
    """Each row's part, given the number of rows in each of `part_files`."""
    for path, size in zip(part_files(files), sizes, strict=True):
        if not size:
            raise InputError(f"{path}: it holds no rows")
    codes = [code for role, code in PARTS.items() if role in files]
    return np.repeat(np.array(codes, np.int8), sizes) if len(codes) > 1 else None


def part_files(files: dict[str, Path]) -> list[Path]:
    """Those that hold rows, in the order of the parts."""
    return [files[role] for role in PARTS if role in files]


def flag_values(words: Iterable[str]) -> dict[str, float] | None:
    """0 or 1 for each word, if all are from one pair such as no and yes."""
    words = list(words)
    for pair in FLAGS:
        if all(word.lower() in pair for word in words):
            return {word: float(pair.index(word.lower())) for word in words}
    return None


def named_like_identifier(name: str) -> bool:
    """Whether a column's name, or its lack of one, suggests that it names the rows."""
    return not name or bool(_IDENTIFIER_NAME.search(name))


def is_identifier(name: str, distinct: int, rows: int) -> bool:
    """Whether a column of words only tells the rows apart."""
    return distinct == rows and (rows >= ENOUGH_ROWS or named_like_identifier(name))


class Names:
    """Finds columns by name: as written, else in any letter case and spacing."""

    def __init__(self, names: Iterable[str], where: object) -> None:
        self.names, self.where = dict.fromkeys(names), where
        self.loose: dict[str, list[str]] = {}

    def get(self, name: object) -> str | None:
        """The name itself, or the only one that folds to the same; else None."""
        if str(name) in self.names:
            return str(name)
        if not self.loose:
            for known in self.names:
                self.loose.setdefault(folded(known), []).append(known)
        matches = self.loose.get(folded(str(name)), [])
        return matches[0] if len(matches) == 1 else None

    def matching(self, name: object) -> list[str]:
        """The column of this name, or else the fields of such a record. A * stands for any characters."""
        if (match := self.get(name)) is not None:
            return [match]
        pattern = folded(str(name)).replace("[", "[[]").replace("?", "[?]") + (
            "" if "*" in str(name) else ".*"
        )
        return [known for known in self.names if fnmatchcase(folded(known), pattern)]

    def find(self, wanted: object, what: str = "column") -> list[str]:
        """The columns that an option names: none, one or a list."""
        found = []
        for name in listed(wanted):
            if not (matches := self.matching(name)):
                raise InputError(f"{self.where}: {unknown_name(what, name, self.names)}")
            found += matches
        return list(dict.fromkeys(found))

    def require(self, names: list[str], source: str) -> list[str]:
        """This file's spelling of each column that `source` has."""
        found = [self.get(name) for name in names]
        if absent := [repr(name) for name, match in zip(names, found, strict=True) if match is None]:
            more = f" and {len(absent) - 5:,} more" if len(absent) > 5 else ""
            raise InputError(f"{self.where}: no column {', '.join(absent[:5])}{more}, which {source} has")
        return [match for match in found if match is not None]

    def roles(self, **wanted: object) -> dict[str, list[str]]:
        """The columns that each option names. None may serve two, but for the rows' `id` and `group`."""
        found = {option: self.find(names, f"`{option}` column") for option, names in wanted.items()}
        taken: dict[str, str] = {}
        for option, names in found.items():
            if option in ("id", "group", "time") and len(names) > 1:
                raise InputError(f"{self.where}: `{option}` takes one column, not {len(names)}")
            for name in names:
                if {taken.setdefault(name, option), option} not in ({option}, {"id", "group"}):
                    raise InputError(f"{self.where}: {name!r} is under both `{taken[name]}` and `{option}`")
        return found

    def counted(self, count: int) -> list[str]:
        """The first `count` columns, or the last if it is negative, as in MEKA's -C."""
        if not 0 < abs(count) < len(self.names):
            raise InputError(
                f"{self.where}: {abs(count):,} of its {len(self.names):,} columns cannot be the labels"
            )
        return list(self.names)[:count] if count > 0 else list(self.names)[count:]


def listed(value: object) -> list[Any]:
    """None, one value or several, as a list."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def folded(text: str) -> str:
    """What stays of a name in any letter case, width or spacing, and with or without a full stop."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return text.removesuffix(".") or text


def days_since_1970(moment: datetime) -> float:
    """A moment without a time zone counts as UTC."""
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86_400
