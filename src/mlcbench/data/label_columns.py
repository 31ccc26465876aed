"""Which of a table's columns are its labels, for `init`. Where the table does not tell, it asks."""

import logging
import re
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np

from mlcbench.data.labels import Labels
from mlcbench.data.leaks import LabelCopies
from mlcbench.data.readers.layout import ENOUGH_ROWS, folded, named_like_identifier
from mlcbench.data.readers.table.cells import TEXT, Column, RawTable
from mlcbench.data.readers.table.header import is_unnamed
from mlcbench.data.readers.table.labels import BLANK, WRONG, flags_of, try_labels
from mlcbench.data.readers.table.numerals import MISSING, are_dates, matches
from mlcbench.data.readers.table.options import TableOptions
from mlcbench.data.readers.table.separators import UnclearSeparator
from mlcbench.errors import InputError

_LABEL_NAME = re.compile(
    r"(?i)(^|[\W_])(labels?|tags?|targets?|class(es)?|topics?|categor(y|ies)|genres?|subjects|intents?|findings"
    r"|annotations?|choices|cats|y|标签)([\W_\d]|$)"
)
_PROPERTY_NAME = re.compile(
    r"(?i)^(is|has|was)([\W_]|(?-i:[A-Z]))|(^|[\W_])(sex|gender|(fe)?male|smoker|married|vip|premium|member"
    r"|verified|active|weekend|train|test|valid|split|flag)([\W_]|$)"
)
_EMPTY_BY_CHANCE = 3  # so many rows without a label, were the columns independent, make their absence telling
_LOG = logging.getLogger(__name__)
_LISTED = 12
_LONGEST_LABEL = 60  # characters, on average
_STRAY_SHARE = 0.1  # of the cells in a column of flags


@dataclass(frozen=True)
class _Candidate:
    columns: list[str]
    form: str  # "flags", "lists", "tags" (over several columns) or "classes" (one a row)
    labels: Labels | None = None  # of the first rows, if they can be read

    @property
    def is_named(self) -> bool:
        return all(map(_LABEL_NAME.search, self.columns[: 1 if self.form == "tags" else None]))


def guess_labels(table: RawTable, free: list[str], options: TableOptions) -> list[str]:
    """The label columns among the `free` ones: those named so, or else the only ones that could be."""
    rivals = _rivals(_candidates({name: table.columns[name] for name in free}, options))
    if not rivals:
        raise InputError(
            f"{table.where}: no column looks like labels. They are either columns of 0/1 or yes/no, "
            f"or one column of lists such as 'a;b'; name them under `labels`. "
            f"The file has {some(list(table.columns))}"
        )
    best = max(rivals, key=_naming)
    leaves_nothing = best.form == "flags" and all(
        name in best.columns or _is_identifier(column) for name, column in table.columns.items()
    )
    if leaves_nothing or not all(it is best or _is_copy(it, best) for it in rivals):
        listing = "".join(f"\n  {some(it.columns)} ({it.form})" for it in rivals[:_LISTED])
        raise _unclear(table, best.columns, listing)
    others = [table.columns[name] for name in free if name not in best.columns]
    if best.form == "flags" and len(rivals) == 1 and not best.is_named:
        _refuse_features_among(table, best, others)
    return best.columns


def are_named_as_labels(names: list[str]) -> bool:
    """Whether columns' names alone mark them as labels, or as one series that no feature has joined."""
    stems = set(map(_stem, names))
    return all(map(_LABEL_NAME.search, names)) or (len(stems) == 1 and stems != {""})


def _unclear(table: RawTable, likeliest: list[str], listing: str) -> InputError:
    count, names = len(likeliest), list(table.columns)
    example = " ".join(map(_quoted, likeliest[:_LISTED])) + " ..." * (count > _LISTED)
    if count > _LISTED and likeliest in (names[:count], names[-count:]):
        example = str(count if likeliest[0] == names[0] else -count)
    return InputError(
        f"{table.where}: cannot tell the labels from the features. These columns could be labels:{listing}\n"
        f"Name the right ones under `labels`, as in: mlcbench init FILE --labels {example}"
    )


def _refuse_features_among(table: RawTable, flags: _Candidate, others: list[Column]) -> None:
    """Neighbouring columns of flags pass as labels only where nothing speaks for a yes/no feature."""
    if flags.labels is None:  # reading will report the cell that is no flag
        return
    names, stems = flags.columns, list(map(_stem, flags.columns))

    def unclear(doubt: str, suspects: Container[str] = ()) -> InputError:
        likeliest = [name for name in names if name not in suspects] or names
        return _unclear(table, likeliest, f"\n  {some(names)} (flags), but {doubt}")

    beside = {_stem(column.name) for column in others} - {""}
    commonest, count = Counter(stems).most_common(1)[0]
    series = commonest if count > max(len(names) / 2, 1) and commonest not in beside else ""
    if series and count == len(names):
        return
    odd = [
        name
        for name, stem in zip(names, stems, strict=True)
        if (stem != series if series else stem in beside or _PROPERTY_NAME.search(name))
    ]
    if odd:
        raise unclear(f"{odd[0]!r} is named like a feature", odd)
    if len(names) == 2:  # were one a feature, the table would not be multi-label
        return
    # Where every row has a label, each label is the only one of some row, and a feature of none.
    sizes, support = flags.labels.positives.getnnz(axis=1), flags.labels.support
    alone = flags.labels.positives[sizes == 1].getnnz(axis=0) > 0
    if sizes.all() and alone[0] != alone[-1] and support[edge := -1 if alone[0] else 0] >= ENOUGH_ROWS:
        raise unclear(f"{names[edge]!r} is never a row's only label", [names[edge]])
    by_chance = len(sizes) * np.prod(1 - support / len(sizes))
    if not (sizes.all() and alone.all() and by_chance >= _EMPTY_BY_CHANCE):
        for column in filter(_is_property, others):
            raise unclear(f"some may be features, like {column.name!r}")
        _LOG.warning(
            f"Only their form marks these as the labels: {some(names)}. If one is a feature, set --labels."
        )


def _stem(name: str) -> str:
    """What the names of a series share: `x` of x1 and x2, `topic` of topic_sport and topic.art."""
    return found[0].lower() if (found := re.match(r"[^\W\d_]+(?=[\d_.:\[])", name)) else ""


def _is_property(column: Column) -> bool:
    """Whether it is a number or a category with a name of its own, such as `age`, and not one of a series."""
    if _is_identifier(column) or re.search(r"^.?$|\d\W*$", column.name) or column.is_list or column.fault:
        return False
    return column.plain is not None or 1 < len(column.head.words) <= len(column.head) / 2


def _candidates(free: dict[str, Column], options: TableOptions) -> list[_Candidate]:
    rest = {name: column for name, column in free.items() if not _is_identifier(column)}
    candidates = []
    for form, find_groups in ("flags", _flag_groups), ("tags", _tag_groups):
        for group in find_groups(rest):
            candidates.append(
                _Candidate(group, form, _labels_in([rest.pop(name) for name in group], options))
            )
    return candidates + [found for name in rest if (found := _listing(name, rest[name], options))]


def _rivals(candidates: list[_Candidate]) -> list[_Candidate]:
    """The likeliest candidates. One that gives a row several labels beats one that does not."""
    several = [it for it in candidates if len(it.columns) > 1 or it.form == "lists"]
    single = [it for it in candidates if len(it.columns) == 1 and it.form != "lists"]
    if several:
        doubts = [it for it in single if it.is_named or it.form == several[0].form]
        return [it for it in several if it.is_named] or several + doubts
    named = [it for it in single if it.is_named]
    classes = [it for it in named if it.form == "classes"]
    return [it for it in classes if it.columns[0].lower().endswith("s")] or classes or named or single


def _is_identifier(column: Column) -> bool:
    return (
        named_like_identifier(column.name) and not column.is_list and not _LABEL_NAME.search(column.name[-9:])
    )


def _flag_groups(columns: dict[str, Column]) -> list[list[str]]:
    """Neighbouring columns that spell their flags alike, and are all named as labels or all not."""
    spelling = {name: _flag_spelling(column) for name, column in columns.items()}
    named = [name for name in columns if spelling[name] and _LABEL_NAME.search(name)]
    others = [name for name in columns if name not in named or len(named) < 2]
    groups = [named] if len(named) > 1 else []
    for is_flag, run in groupby(others, key=lambda name: bool(spelling[name])):
        names = list(run) if is_flag else []
        for _, group in groupby(names, key=spelling.__getitem__):
            groups.append(list(group))
    return [group for group in groups if len(group) > 1 or not _has_strays(columns[group[0]])]


def _flag_spelling(column: Column) -> str | None:
    """How a column of flags writes its yes. A few stray values pass, so that reading reports them."""
    if column.is_list or len(column.class_names) > 2 or len(column.head.words) > 20:
        return None
    words, places = column.distinct
    flags, counts = flags_of(words), np.bincount(places)
    strays = counts[flags == WRONG].sum()
    if not (flags <= 1).any() or strays > min(
        _STRAY_SHARE * counts[flags != BLANK].sum(), 3 + len(column) / 1000
    ):
        return None
    word = folded(words[int(np.where(flags <= 1, counts, 0).argmax())].as_py())
    return "digits" if word[-1].isdigit() else "true" if word in ("true", "false") else "words"


def _has_strays(column: Column) -> bool:
    return WRONG in flags_of(column.words)


def _tag_groups(columns: dict[str, Column]) -> list[list[str]]:
    """Columns such as Tag1, Tag2, Tag3, and neighbours that each hold one name or nothing."""

    def stem(name: str) -> str | bool | None:
        words = columns[name].head.words
        filled = words.filter(~matches(words, MISSING))
        if len(filled) == 1 < len(words) and columns[name].is_text and not name[-1:].isdigit():
            return True
        is_words = (
            not columns[name].is_list
            and not matches(filled, rf"^[-+\d.,e]+$|^[\[{{]|.{{{_LONGEST_LABEL}}}").any()
        )
        word = _LABEL_NAME.search(name)
        if word and is_words and not matches(filled, "[;|]").any():
            return word[2].lower()
        return re.sub(r"[\W_\d]+$", "", name).lower() if is_words or word else None

    stems: list[str | bool | None] = []
    for name, column in columns.items():
        stems.append(stems[-1] if stems and is_unnamed(column) else stem(name))
    groups = [
        [name for name, _ in group]
        for key, group in groupby(zip(columns, stems, strict=True), key=itemgetter(1))
        if key
    ]
    return [group for group in groups if len(group) > 1 and _shares_names([columns[name] for name in group])]


def _shares_names(columns: list[Column]) -> bool:
    """Whether the same names occur in several of them, or each holds a single one."""
    words = [set(it.head.words.filter(~it.head.numerals.missing).to_pylist()) for it in columns]
    is_ragged = any(column.head.numerals.missing.any() for column in columns)
    is_shared = len(set().union(*words)) < sum(map(len, words)) or max(map(len, words)) == 1
    is_likely = is_shared and (is_ragged or _LABEL_NAME.search(columns[0].name))
    return bool(is_likely and _labels_in(columns, TableOptions()))


def _labels_in(columns: list[Column], options: TableOptions) -> Labels | None:
    heads = [column.head for column in columns]
    with suppress(InputError):
        try:
            return try_labels(heads, options.separator)[0]
        except UnclearSeparator as unclear:
            return try_labels(heads, unclear.likeliest)[0]
    return None


def _listing(name: str, column: Column, options: TableOptions) -> _Candidate | None:
    """Cells that list names which recur, or that a column's name calls labels."""
    is_named, words = bool(_LABEL_NAME.search(name)), column.head.words
    if column.class_names:
        return _Candidate([name], "lists" if column.is_list else "classes")
    if not (column.is_list or column.is_text or is_named) or are_dates(name, words[:50]):
        return None
    is_prose = not column.is_list and matches(words, r"^[^\[{]*(\pL+ ){3}\pL").mean() > 0.5
    labels = _labels_in([column], options) if is_named or not is_prose else None
    if labels is None:
        return _Candidate([name], "lists") if is_named else None
    positives, names = labels.positives, labels.space.names
    is_numbers = all(re.fullmatch(r"[-+.\de]+", label) for label in names)
    recur = positives.nnz >= (8 if is_numbers else 1.5) * len(names) or (
        column.is_list and not column.places and not (is_numbers and column.cells.type.value_type != TEXT)
    )
    is_short = sum(map(len, names)) < _LONGEST_LABEL * len(names)
    if positives.getnnz(axis=1).max() > 1 and (
        is_named or (recur and is_short and not column.numerals.fits[","].all())
    ):
        return _Candidate([name], "lists", labels)
    is_measure = is_numbers and any("." in label for label in names)
    return _Candidate([name], "classes", labels) if is_named and not is_measure else None


def _naming(candidate: _Candidate) -> tuple[bool, bool, int]:
    """Of two forms of the same labels, the better one names them in words."""
    names = candidate.labels.space.names if candidate.labels else []
    in_words = not all(re.fullmatch(rf"({re.escape(candidate.columns[0])}_)?\d+", name) for name in names)
    return in_words, candidate.form != "classes", len(names)


def _is_copy(candidate: _Candidate, best: _Candidate) -> bool:
    if candidate.labels is None or best.labels is None:
        return False
    copies = LabelCopies(best.labels)
    return bool(copies.confirmed({"": copies.match_labels("", candidate.labels)}, 1))


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w.-]+", name) else repr(name)


def some(names: list[str]) -> str:
    """The first few `names`, written so that they cannot break out of a line."""
    safe = [
        name if name and name.isprintable() and "," not in name else repr(name) for name in names[:_LISTED]
    ]
    return ", ".join(safe) + (f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else "")
