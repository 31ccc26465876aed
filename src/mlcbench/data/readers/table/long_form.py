"""Tables with a row for each example and label, and verdicts on a row's labels."""

import re
from dataclasses import replace

import numpy as np
from scipy import sparse

from mlcbench.data.labels import Labels
from mlcbench.data.readers.layout import ENOUGH_ROWS, Names
from mlcbench.data.readers.table.cells import Column, RawTable
from mlcbench.data.readers.table.labels import UNSURE, WRONG, flags_of, row_flags, with_unknown_rows
from mlcbench.data.readers.table.numerals import matches
from mlcbench.errors import InputError

_VERDICT_NAME = re.compile(r"(?i)answer|value|appl|present|accept|correct|relevant|verdict|flag|target|label")
_NEARLY_ALL = 0.95


def examples(table: RawTable, key: str) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each value of the column `key`, in order, and each row's place among those."""
    words, places = table.columns[key].distinct
    codes = np.where(matches(words, "^$")[places], -1 - np.arange(len(table)), places)  # blanks are not alike
    codes = codes if table.parts is None else codes * 3 + table.parts
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.sort(first), np.argsort(np.argsort(first))[inverse]


def find_key(
    table: RawTable, labels: Column, keys: list[str], kinds: dict[str, str], insisted: bool
) -> tuple[str, str | None] | None:
    """The one of `keys` whose rows differ only in their label, and any column that accepts or rejects that.

    `kinds` are those of the features. Less proof is needed if the user has `insisted` on this form.
    """
    columns = table.columns
    judging = [
        name for name in kinds if kinds[name] in ("number", "flag", "category") and _is_verdict(columns[name])
    ]
    rejecting = [name for name in judging if "reject" in columns[name].words.to_pylist()]
    for key in keys:
        if len(columns[key].words) == len(table) and not (insisted or rejecting):
            continue
        first, example = examples(table, key)
        pairs = len(np.unique(example * len(labels.words) + labels.codes))
        if key in kinds:  # a few equal texts prove nothing, nor do equal numbers that lie apart
            share, added = pairs / len(table), (pairs - len(first)) / len(table)
            is_long = share >= _NEARLY_ALL and added > 1 - _NEARLY_ALL
            is_long &= kinds[key] == "text" or bool(len(first) >= ENOUGH_ROWS and np.diff(example).min() >= 0)
        else:
            is_long = pairs > len(first) and (pairs >= _NEARLY_ALL * len(table) or "text" in kinds.values())
        if not (is_long or insisted or rejecting):
            continue
        varying = [
            name for name in kinds if (columns[name].codes != columns[name].codes[first][example]).any()
        ]
        is_grid = pairs == len(first) * len(labels.words)
        verdicts = rejecting or [
            name for name in varying if name in judging and (is_grid or _VERDICT_NAME.search(name))
        ]
        others = [name for name in varying if name not in verdicts[:1]]
        if not others:
            return key, next(iter(verdicts), None)
        if insisted or ("text" in kinds.values() and all(kinds[name] != "text" for name in others)):
            raise InputError(
                f"{table.where}: it seems to have a row for each {key!r} and label, "
                f"but those rows differ in {', '.join(map(repr, others[:5]))}; "
                "list such columns under `ignore`, or set `long` to false"
            )
    if insisted:
        raise InputError(f"{table.where}: with `long`, set `id` to the column that tells the examples apart")
    return None


def _is_verdict(column: Column) -> bool:
    words = column.head.words
    return len(words) < 10 and WRONG not in flags_of(words) and WRONG not in flags_of(column.words)


def find_answers(table: RawTable, taken: list[str]) -> str | None:
    """The column in which whoever labelled a row has accepted, rejected or skipped it."""
    name = Names(table.columns, table.where).get("answer")
    if name is None or name in taken:
        return None
    return name if matches(table.columns[name].words, "^(accept|reject|ignore)$").all() else None


def where_accepted(labels: Labels, answers: Column) -> Labels:
    """The labels of the other rows are unknown."""
    accepted = row_flags(answers) == 1
    kept = (sparse.diags(accepted, dtype=np.int32) @ labels.positives).sorted_indices()
    return with_unknown_rows(replace(labels, positives=kept), ~accepted, answers.name)


def gathered(labels: Labels, example: np.ndarray, verdicts: Column | None) -> Labels:
    """Each example's labels. Where rows say no as well as yes, a label without a row is unknown."""
    flags = np.ones(len(labels), np.int8) if verdicts is None else row_flags(verdicts)

    def of(rows: np.ndarray, cells: sparse.csr_matrix) -> sparse.csr_matrix:
        owners = sparse.csr_matrix((rows.astype(np.int32), (example, np.arange(len(labels)))))
        return ((owners @ cells) > 0).astype(np.int32).sorted_indices()

    positives = of(flags == 1, labels.positives)
    if verdicts is not None:
        known = of(flags < UNSURE, labels.positives).toarray()
        return Labels(positives, sparse.csr_matrix(1 - known), labels.space)
    if labels.unknown is None:
        return Labels(positives, None, labels.space)
    return Labels(positives, (of(flags == 1, labels.unknown) > positives).astype(np.int32), labels.space)
