"""A document a line: `[id TAB] labels TAB text` as in LIBSVM's collections, or with fastText's marks."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path

import pyarrow as pa

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.files import plain_name, read_text
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.readers.documents import Documents, collect, lines_of
from mlcbench.data.readers.table.cells import SAMPLE_ROWS, TEXT, Dialect, RawTable, Wanted, spellings
from mlcbench.data.readers.table.header import count_expected, looks_like_data, named_table
from mlcbench.data.readers.table.options import FileOptions
from mlcbench.data.readers.table.schema import Schema
from mlcbench.errors import InputError

FASTTEXT, TABBED = "fastText", "tabbed"
_TOPIC = re.compile(r"child:\s*(\S+)\s+child-description:\s*(.*\S)")
_MARKED = re.compile(r"(?<!\S)__label__(\S*[^\s,])\s*(?:,\s+)?")
_HEADER = re.compile(r"(?i)(\w*\t)?(labels?|tags?|topics?|classes|categories)\t\w+\s*")
_NAME_WORDS = 3  # a column's name has no more


def read_labelled_lines(files: dict[str, Path]) -> Dataset:
    """`names`, if given, is a topic hierarchy in RCV1's form, which puts the label codes into words."""
    topics = map(_TOPIC.search, lines_of(files["names"])) if "names" in files else ()
    meanings = {topic[1]: topic[2] for topic in topics if topic}
    parts = {role: _read_tabbed(files[role], None) for role in PARTS if role in files}
    data = collect(parts, meanings=meanings)
    schema = Schema(
        text=["text"], labels=["labels"], id="id" if data.ids else None, dialect=Dialect(lines=TABBED)
    )
    return replace(data, layout=schema.saved())


def with_one_spelling(data: Dataset) -> Dataset:
    """The `data` with variant spellings of a label as one label, as a table has them."""
    space, cells = data.labels.space, data.labels.positives.tocoo()
    names, places = spellings(pa.array(space.names, TEXT), data.labels.support)
    if len(names) == len(space) or places.min() < 0 or space.texts or space.parents:
        return data
    return replace(
        data, labels=Labels.from_cells(cells.row, places[cells.col], cells.shape[0], LabelSpace(names))
    )


def open_lines(path: Path, given: Dialect, wanted: Wanted) -> RawTable | None:
    """The file as a table with the columns `id`, `labels` and `text`, or None if it has no such lines."""
    if given.header is not None or given.delimiter:
        return None
    lines = [line for _, line in islice(_filled_lines(path, given.encoding), SAMPLE_ROWS)]
    rows = [line.rstrip().split("\t") for line in lines]
    is_plain = plain_name(path).suffix.lower() not in (".csv", ".tsv", ".tab")
    if not lines or ("__label__" not in lines[0] and count_expected(rows[0], wanted.names)):
        return None
    if 2 * sum(bool(_MARKED.search(line) if is_plain else _MARKED.match(line)) for line in lines) > len(
        lines
    ):
        kind, part = FASTTEXT, _read_marked(path, given.encoding)
    elif is_plain and _are_tabbed(rows) and set(wanted.names) <= {"id", "labels", "text"}:
        kind, part = TABBED, _read_tabbed(path, given.encoding)
    else:
        return None
    labels = pa.array(part.labels, pa.large_list(TEXT))
    if kind == TABBED and any(
        re.search("[,;|]", label) for row in part.labels[:SAMPLE_ROWS] for label in row
    ):
        labels = pa.array(list(map(" ".join, part.labels)), TEXT)
    columns = {"id": pa.array(part.ids, TEXT)} if part.ids else {}
    columns |= {"labels": labels, "text": pa.array(part.texts, TEXT)}

    def line_of(row: int) -> str:
        return f"line {next(islice(_filled_lines(path, given.encoding), row, None))[0]}"

    return named_table(path, list(columns), list(columns.values()), line_of, replace(given, lines=kind))


def new_documents(path: Path, schema: Schema, given: FileOptions) -> Documents | None:
    """Each line as a document for a model of text alone, or None if the file is a table."""
    lines = read_text(path, given.encoding).removesuffix("\n").split("\n")
    trained, filled = schema.dialect, [line for line in lines if line.strip()]
    if given.header is not None or given.delimiter or _is_table(lines, schema):
        return None
    if trained.lines and any(_MARKED.search(line) or line.count("\t") > bool(schema.id) for line in lines):
        lines = filled  # it is labelled, and is read as in training
    if trained.lines != TABBED or not all("\t" in line for line in filled):
        return Documents([_MARKED.sub("", line).strip() for line in lines] if trained.lines else lines)
    rows = [line.split("\t", 1 + (schema.id is not None)) for line in lines]
    ids = [row[0].strip() if len(row) > 1 else "" for row in rows] if schema.id else []
    return Documents([row[-1].strip() for row in rows], ids=ids)


def _is_table(lines: list[str], schema: Schema) -> bool:
    """Whether a header names the text among other columns; or, if training had none, lines have columns."""
    delimiter, header = schema.dialect.delimiter or "\t", schema.dialect.header
    if header is False:
        widths = {len(row) for row in islice(csv.reader(lines, delimiter=delimiter), SAMPLE_ROWS) if row}
        return widths in ({len(schema.columns)}, {len(schema.columns) - len(schema.labels)}) and widths != {1}
    for line in lines[: header or 1]:
        cells = [cell.strip('"') for cell in re.split(f"[\t,;|{re.escape(delimiter)}]", line)]
        has_others = "\t" in line or count_expected(cells, [*schema.labels, schema.id or "id"])
        if has_others and count_expected(cells, schema.text):
            return True
    return False


def _are_tabbed(rows: list[list[str]]) -> bool:
    """Whether the rows end in text, and the first does not name the columns."""
    if len(rows[0]) not in (2, 3) or _is_odd(rows) or _HEADER.match("\t".join(rows[0])):
        return False
    last = len(rows[0]) - 1
    rows = [[*row[:last], " ".join(row[last:])] for row in rows]  # a later tab is part of the text
    *others, words = (len(" ".join(cells).split()) for cells in zip_longest(*rows, fillvalue=""))
    tokens = [[*(cell.replace(" ", ",") for cell in row[:-1]), row[-1]] for row in rows]
    is_data = len(rows[0][-1].split()) > _NAME_WORDS or looks_like_data(tokens)
    return is_data and words > max(2 * len(rows), *others)


def _is_odd(rows: list[list[str]]) -> bool:
    """Whether the first row is unlike most, or most have a column too many, or end in a code."""
    width, count = Counter(map(len, rows)).most_common(1)[0]
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    *others, last = (sum(map(len, cells)) for cells in columns)
    ends_in_code = others and last < max(others) and not any(" " in cell for cell in columns[-1])
    return count > max(2, len(rows) / 2) and bool(width > 3 or width != len(rows[0]) or ends_in_code)


def _filled_lines(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(lines_of(path, encoding), 1) if line.strip())


def _read_marked(path: Path, encoding: str | None) -> Documents:
    part = Documents()
    for number, line in _filled_lines(path, encoding):
        _refuse_returns(path, line)
        part.labels.append(_MARKED.findall(line))
        part.texts.append(_MARKED.sub("", line))
        if "__label__" in (part.texts[-1] + "".join(part.labels[-1])).lower():
            raise InputError(
                f"{path}, line {number}: each label must be written as __label__NAME, between spaces"
            )
    return part


def _read_tabbed(path: Path, encoding: str | None) -> Documents:
    part, columns = Documents(), 0
    rows = [line.rstrip().split("\t") for _, line in islice(_filled_lines(path, encoding), SAMPLE_ROWS)]
    if rows and (_is_odd(rows) or _HEADER.fullmatch("\t".join(rows[0]))):
        raise InputError(
            f"{path}: from its first line on, each must be [id TAB] labels TAB text; "
            "a file with a title, a header or other columns is read as `format: table`"
        )
    for number, line in _filled_lines(path, encoding):
        if not columns:
            _refuse_returns(path, line)
        # The first line says whether there are ids. Any later tab is part of the text.
        columns = columns or min(max(line.rstrip().count("\t") + 1, 2), 3)
        fields = line.split("\t", columns - 1)
        if len(fields) < columns:
            expected = "an id, labels and text" if columns == 3 else "labels and text"
            raise InputError(f"{path}, line {number}: expected {expected}, separated by tabs")
        if fields[-2].startswith('"'):
            raise InputError(f"{path}, line {number}: its cells are quoted; name its columns in a first line")
        part.ids += map(str.strip, fields[:-2])
        part.labels.append(list(map(sys.intern, fields[-2].split())))
        part.texts.append(fields[-1].strip())
    return part


def _refuse_returns(path: Path, line: str) -> None:
    if "\r" in line:
        raise InputError(f"{path}: its lines end in a carriage return alone; save it with newlines")
