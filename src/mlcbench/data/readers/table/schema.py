"""A table's schema, and the one function that infers it. All guessing about columns happens here."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, Self

import numpy as np
import pyarrow.compute as pc

from mlcbench.data.dataset import TRAIN
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.leaks import (
    RUNNING_NUMBER,
    LabelCopies,
    Match,
    is_running_number,
    named_like_quantity,
    no_features,
)
from mlcbench.data.readers.fields import shown
from mlcbench.data.readers.layout import ENOUGH_ROWS, Layout, Names, folded, listed, named_like_identifier
from mlcbench.data.readers.table import values
from mlcbench.data.readers.table.cells import SAMPLE_ROWS, Column, Dialect, RawTable, spellings
from mlcbench.data.readers.table.header import is_unnamed
from mlcbench.data.readers.table.image_cells import BinaryColumn, image_fields, path_column
from mlcbench.data.readers.table.labels import LISTS, PLACES, read_labels, try_labels
from mlcbench.data.readers.table.long_form import examples, find_answers, find_key, gathered, where_accepted
from mlcbench.data.readers.table.numerals import DATE_NAME, are_dates, matches
from mlcbench.data.readers.table.options import TableOptions
from mlcbench.errors import InputError

MAX_CATEGORIES = 1000  # a column with more is read as text, which stays sparse
IDENTIFIER, SHARED_IDENTIFIER = "is an identifier", "is an identifier that rows share"
_UNUSABLE = _EMPTY, _OBJECTS, _UNREADABLE = "is empty", "holds objects", "is of a type that is not read"
_VERDICT = "says whether a row's labels apply"
_WORDS = ("word", "word or two", "phrase")  # contents that are categories, or else text or identifiers
_SENTENCE_WORDS = 4
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese and Chinese
_TEXT_NAME = re.compile(
    r"(?i)text|body|title|abstract|comment|review|description|message|summary|content|sentence"
)
# Names that mark an identifier only where the values never repeat.
_KEY_NAME = re.compile(r"(?i)^(row|key|#)$|^_|(id|hash|isbn|(^|[\W_])(no|nr|num|number|key|code)\.?)$")
_PERSON_NAME = re.compile(
    r"(?i)^(patient|participant|mrn)$|^(patient|participant|subject|user|customer)[\W_]?(id|no|nr|number)\.?$"
)
# Where values repeat under these, they are kinds of things and not the things themselves.
_KIND_NAME = re.compile(r"(?i)^(row|key|#)$|(category|type|kind|status|priority|gender|country)[\W_]?id$")
_INDEX_NAME = re.compile(r"(?i)^(|index|level_\d|unnamed: \d+|__index_level_\d+__)$")


@dataclass(kw_only=True)
class Schema(Layout):
    """All that was decided about a table. Features that are no categories, flags or dates are numbers."""

    dialect: Dialect = field(default_factory=Dialect)
    columns: list[str] = field(default_factory=list)  # all of them, if only their order names them
    labels: list[str] = field(default_factory=list)
    label_form: str = ""
    group: str | None = None
    time: str | None = None
    key: str | None = None  # the column whose rows are one example, if there is a row for each label
    had_blank_rows: bool = False
    decimal: str | None = None  # the mark for numbers that could have either
    marks: list[str] = field(default_factory=list)  # those that the file's numbers proved
    date_formats: dict[str, str] = field(default_factory=dict)
    units: dict[str, str | None] = field(default_factory=dict)  # of the numbers that have one, or may

    @classmethod
    def of(cls, saved: dict[str, Any]) -> Self:
        """From a data set's `layout`. One without a dialect keeps its few settings under `options`."""
        schema = super().of(saved)
        schema.dialect = Dialect(**saved.get("dialect", {"header": schema.options.get("header")}))
        schema.decimal = schema.decimal or schema.options.get("decimal")
        if form := schema.options.get("date_format") or schema.options.get("dates", "")[:8].replace("B", "b"):
            schema.date_formats = dict.fromkeys(schema.dates, form)
        if "left_out" not in saved:  # format 1, which recorded no units
            schema.units = dict.fromkeys(schema.features)
        return schema

    def saved(self) -> dict[str, Any]:
        """The plain form that a saved model stores."""
        return vars(self) | {"dialect": dict(vars(self.dialect))}

    @property
    def numbers(self) -> list[str]:
        """The features that are not categories, dates or flags."""
        others = {*self.categories, *self.dates, *self.flags}
        return [name for name in self.features if name not in others]


def find_roles(table: RawTable, options: TableOptions) -> dict[str, list[str]]:
    """The columns that each option names. Those that are `free` may be features, and those `kept` must be."""
    names = Names(table.columns, table.where)
    labels = names.counted(options.labels) if isinstance(options.labels, int) else options.labels
    others = ("text", "id", "group", "time", "categorical", "ignore")
    roles = names.roles(labels=labels, **{role: getattr(options, role) for role in others})
    roles["image"] = image_fields(table, options.image)
    for role in "labels", "text", "ignore":
        for name in set(roles[role]).intersection(roles["image"][:1]):
            raise InputError(f"{table.where}: {name!r} is under both `{role}` and `image`")
    for role in "labels", "ignore":  # a name stands for all columns that have it
        written = {table.columns[name].name for name in roles[role]}
        roles[role] = [name for name, column in table.columns.items() if column.name in written]
    if table.dialect.header and roles["labels"] and table.columns[roles["labels"][-1]].is_text:
        # One heading may stand over several columns of tags.
        following = list(names.names)[list(names.names).index(roles["labels"][-1]) + 1 :]
        unnamed = {name for name in following if is_unnamed(table.columns[name])} - set(roles["ignore"])
        roles["labels"] += takewhile(unnamed.__contains__, following)
    taken = {name for role, columns in roles.items() if role != "categorical" for name in columns}
    exact = [name for name in listed(options.features) if "*" not in name]
    kept = names.find([*exact, *listed(options.keep)], "feature") + roles["categorical"]
    chosen = {*(names.names if options.features is None else names.find(options.features, "feature")), *kept}
    free = [name for name in names.names if name in chosen and name not in taken]
    return roles | {"free": free, "kept": [name for name in kept if name not in taken]}


def infer_schema(
    table: RawTable, options: TableOptions, labels: Labels | None = None
) -> tuple[Schema, Labels]:
    """The schema that the `options` and the cells imply, and the labels, by which features were judged.

    `labels` are given only if they come from another table.
    """
    roles, columns = find_roles(table, options), table.columns
    _refuse_unreadable(table, roles)
    schema = Schema(dialect=table.dialect, labels=roles["labels"], text=roles["text"])
    schema.image = options.image
    schema.columns = list(columns) if table.dialect.header is False else []
    schema.id, schema.group, schema.time = (next(iter(roles[role]), None) for role in ("id", "group", "time"))
    holders, is_own = [columns[name] for name in schema.labels], labels is None
    if labels is None:
        labels, schema.label_form = read_labels(holders, options)
    kinds, schema.left_out = _judge_columns(table, roles, labels)
    if is_own and (long := _find_long_form(table, schema, kinds, labels, options.long)):
        schema.key, verdict = long
        schema.label_form = f"a row for each {schema.key!r} and label"
        first, example = examples(table, schema.key)
        table, labels = table.take(first), gathered(labels, example, columns.get(verdict or "\0"))
        # Only now does it show which columns identify an example, and not just a row.
        free = [name for name in kinds if name != verdict]
        kinds, left_out = _judge_columns(table, roles | {"free": free}, labels)
        schema.id = next(
            (name for name in (schema.key, *left_out) if name not in (*kinds, *schema.text)), None
        )
        schema.left_out |= left_out | ({verdict: _VERDICT} if verdict else {})
        schema.left_out |= {schema.id: IDENTIFIER} if schema.id in schema.left_out else {}
    elif is_own and (answers := find_answers(table, [*roles["kept"], *schema.labels])):
        labels, schema.left_out[answers] = where_accepted(labels, columns[answers]), _VERDICT
        kinds.pop(answers, None)
    if schema.id is None and schema.key is None:
        unique = [name for name, why in schema.left_out.items() if why in (IDENTIFIER, RUNNING_NUMBER)]
        unique += listed(path_column(table, schema.image))
        schema.id = min(unique, key=lambda name: schema.left_out.get(name) == RUNNING_NUMBER, default=None)
    kept = set(roles["kept"])
    labels = _leave_out_copies(table, schema, {it: kinds[it] for it in kinds if it not in kept}, labels)
    _describe_features(table, schema, kinds, options)
    if not (schema.features or schema.text or schema.image):
        raise no_features(table.where, schema.left_out)
    return schema, labels


def _refuse_unreadable(table: RawTable, roles: dict[str, list[str]]) -> None:
    for role in (role for role in roles if role != "ignore"):
        for name in roles[role]:
            column = table.columns[name]
            may_pass = role in ("free", "image") and isinstance(column, BinaryColumn)
            if column.fault and not may_pass and (role != "free" or column.cells.null_count < len(table)):
                raise InputError(column.fault)
            if name != column.name and role != "labels":
                raise InputError(
                    f"{table.where}: two columns are named {shown(column.name)}; rename or `ignore` them"
                )


def _judge_columns(
    table: RawTable, roles: dict[str, list[str]], labels: Labels
) -> tuple[dict[str, str], dict[str, str]]:
    """The kind of each free column that is a feature, and why each other one is none."""
    kept, categorical, kinds, left_out = set(roles["kept"]), set(roles["categorical"]), {}, {}
    training = labels if table.parts is None else labels[table.parts == TRAIN]
    # A data frame's index is saved in front of the columns that have names.
    index = list(takewhile(lambda name: re.fullmatch(r"(column_\d+)?", name), table.columns))
    index = index if "" in index and len(index) < len(roles["free"]) else []
    for name in roles["free"]:
        column = table.columns[name]
        content = "category" if name in categorical else _content(column)
        identity = None if name in kept else _identity(column, content, name in index, training)
        if identity or content in _UNUSABLE:
            left_out[name] = identity or content
        else:
            kinds[name] = _kind_of_words(column, content) if content in _WORDS else content
    return kinds, left_out


def _content(column: Column) -> str:
    """What the first cells hold. Numbers with a few typing errors are numbers, so that those are reported."""
    if isinstance(column, BinaryColumn):
        return _UNREADABLE
    head = column.head if len(column.head.words) > 2 else column
    words, places = head.distinct
    if len(words) == 1 and not words[0].as_py():
        return _UNREADABLE if column.fault else _EMPTY
    if column.is_list and matches(words, r"^\{'").any():
        return _OBJECTS
    if column.places or column.is_list:
        return "vector" if column.places else "text"
    is_padded = column.is_text and matches(words, r"^0\d+$").any()  # as only a code such as 007 is
    if (column.is_text or DATE_NAME.search(column.name)) and are_dates(column.name, words[:SAMPLE_ROWS]):
        return "date"
    if column.plain is not None and not is_padded:
        return "number"
    if values.is_flag(column):
        return "flag"
    numerals = head.numerals
    numbers = (numerals.fits["."] | numerals.fits[","])[places].sum()
    filled = (~numerals.missing)[places].sum()
    has_one_unit = len(numerals.units) < 2 or not numerals.units[0].isalpha()
    is_code = is_padded or matches(words, r"^\d+([;|]\d+|(,\d\d?){2,}$)").any()  # or a list of codes
    if not filled or (2 * numbers > filled and has_one_unit and not is_code):
        return "number"
    length = _mean_words(words.take(places[: SAMPLE_ROWS * 5]).to_pylist())
    if length >= _SENTENCE_WORDS or (length > 1 and _TEXT_NAME.search(column.name)):
        return "text"
    return _WORDS[0 if length <= 1 else 1 if length < 2 else 2]


def _mean_words(texts: list[str]) -> float:
    starts = [text[:200] for text in texts if text] or [""]
    return float(np.mean([len(text.split()) + len(_UNSPACED.findall(text)) / 2 for text in starts]))


def _kind_of_words(column: Column, content: str) -> str:
    count, rows = len(column.words), len(column)
    is_prose = content == "phrase" and count > rows / 2 and rows >= ENOUGH_ROWS
    return "text" if is_prose or count > MAX_CATEGORIES else "category"


def _identity(column: Column, content: str, is_index: bool, training: Labels) -> str | None:
    """How the column only tells rows apart, if it does. `training` has the labels of the first rows."""
    name, words, is_number = column.name, column.head.words, content == "number"
    if folded(name) == "id" and content not in _UNUSABLE:
        return IDENTIFIER
    is_index = (is_index and is_number) or bool(_INDEX_NAME.match(name))
    is_named = is_index or named_like_identifier(name) or bool(_PERSON_NAME.search(name))
    is_measure = is_number and matches(words, r"[.,]\d*[1-9]").any()
    if content not in ("number", "text", *_WORDS) or (
        is_measure and not (is_named and name.lower().endswith("id"))
    ):
        return None
    is_key = is_number and _KEY_NAME.search(name) and not named_like_quantity(name)
    may_be = len(column) >= ENOUGH_ROWS and (content == "word" or is_key)
    is_varied = len(words) > 0.9 * len(column.head)
    if (is_named or may_be) and is_varied and pc.count_distinct(column.cells).as_py() == len(column):
        return IDENTIFIER
    if is_index or (is_named and not _KIND_NAME.search(name) and not matches(words, "^[01]?$").all()):
        return None if content == "text" else SHARED_IDENTIFIER
    if is_number and is_varied and not column.head.numerals.units:
        with suppress(InputError):
            if is_running_number(name, np.asarray(values.numbers(column, None), float), training):
                return RUNNING_NUMBER
    return None


def _find_long_form(
    table: RawTable, schema: Schema, kinds: dict[str, str], labels: Labels, long: bool | None
) -> tuple[str, str | None] | None:
    """If there is a row for each label of an example: the column that those share, and any verdicts."""
    one_each = schema.label_form.startswith(LISTS) and labels.positives.getnnz(axis=1).max() == 1
    if not (one_each if long is None else long):
        return None
    features = dict.fromkeys([*image_fields(table, schema.image)[:1], *schema.text], "text") | kinds
    columns = table.columns
    shared = [
        name for name, why in schema.left_out.items() if why == SHARED_IDENTIFIER or folded(name) == "id"
    ]
    # Without an identifier, a text or else the most varied features show which rows are one example.
    content = [name for name, kind in features.items() if kind == "text"][:1]
    content = content or sorted(kinds, key=lambda name: -len(columns[name].head.words))[:2]
    keys = [*shared, *content] if schema.id is None else [schema.id]
    keys = [key for key in keys if long or key != schema.group]
    return find_key(table, columns[schema.labels[0]], keys, features, bool(long))


def _leave_out_copies(table: RawTable, schema: Schema, kinds: dict[str, str], labels: Labels) -> Labels:
    """Labels that have only their places for names take the names of their copies."""
    copies, head = LabelCopies(labels), LabelCopies(labels[:SAMPLE_ROWS])
    found: dict[str, Match | None] = {}
    for name, kind in kinds.items():
        column = table.columns[name]
        found[name] = _match_values(copies, column, kind) if kind in ("flag", "number", "category") else None
        is_list = (kind != "date" and column.plain is None) or kind == "category"
        first_rows = replace(column, cells=column.cells[:SAMPLE_ROWS])  # these rule out nearly every list
        if is_list and not found[name] and _match_list(head, first_rows, kind):
            found[name] = _match_list(copies, column, kind)
    confirmed = copies.confirmed(found, len(kinds))
    copy_of = {
        label: name for name, label in confirmed.items() if kinds[name] in ("number", "flag") and label >= 0
    }
    if schema.label_form == PLACES and len(copy_of) == labels.shape[1]:
        copies.labels = replace(labels, space=LabelSpace([copy_of[label] for label in sorted(copy_of)]))
    schema.left_out |= {name: copies.reason(label) for name, label in confirmed.items()}
    return copies.labels


def _match_values(copies: LabelCopies, column: Column, kind: str) -> Match | None:
    if kind == "flag":
        names, codes = ["0", "1"], np.nan_to_num(values.flags(column), nan=-1).astype(np.int8)
    elif all(copies.may_repeat(len(part.words)) for part in (column.head, column)):
        names, codes = spellings(column.words, np.ones(len(column.words)))
        codes = np.where(column.numerals.missing, -1, codes)[column.codes]
    else:
        return None
    return copies.match_values(column.name, codes, names)


def _match_list(copies: LabelCopies, column: Column, kind: str) -> Match | None:
    """Free text may well decide a label without repeating it, so there only the labels' own names count."""
    with suppress(InputError):
        own, form = try_labels([column])
        match = copies.match_labels(column.name, own)
        is_prose = (
            kind == "text" and form.startswith(LISTS) and _mean_words(own.space.names[:SAMPLE_ROWS]) >= 2
        )
        return None if is_prose and match and not match.by_name else match
    return None


def _describe_features(table: RawTable, schema: Schema, kinds: dict[str, str], options: TableOptions) -> None:
    columns = {name: table.columns[name] for name in kinds if name not in schema.left_out}
    for name, column in columns.items():
        kind = kinds[name]
        spread = [place.name for place in column.places] if kind == "vector" else [name]
        (schema.text if kind == "text" else schema.features).extend(spread)
        if kind == "category":
            schema.categories[name] = spellings(column.words, np.bincount(column.codes))[0]
        elif kind in ("date", "flag"):
            (schema.dates if kind == "date" else schema.flags).append(name)
        elif kind == "number" and column.plain is None and column.numerals.units:
            schema.units[name] = column.numerals.units[0]
    dated = [table.columns[name] for name in schema.dates]
    if schema.time is not None and (options.date_format or _content(table.columns[schema.time]) != "number"):
        dated.append(table.columns[schema.time])
    schema.date_formats = values.date_formats(dated, options.date_format, {})
    numbers = [column for name, column in columns.items() if kinds[name] == "number"]
    schema.decimal, schema.marks = values.decimal_mark(numbers, table.dialect.delimiter, options.decimal)
