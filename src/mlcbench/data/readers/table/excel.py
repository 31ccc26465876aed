"""Excel workbooks."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mlcbench.data.files import open_zip, read_bytes
from mlcbench.data.limits import MAX_SHEET_CELLS, check_unpacked
from mlcbench.data.readers.layout import Names
from mlcbench.data.readers.table.cells import (
    SAMPLE_ROWS,
    Table,
    check_header,
    count_expected,
    find_header,
    from_python,
    text_of,
    tidy,
)
from mlcbench.errors import InputError

_ATTRIBUTES = rb"""(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+"""
_FILLED_PLACE = re.compile(rb"""r\s*=\s*["']([A-Za-z]*+\d++)["']%s(?<!/)>""" % _ATTRIBUTES)
_UNPLACED_CELL = re.compile(rb"[<:]c(?=[\s>])(?![^<>]*?\sr\s*=)")
_SHARED_STRING = re.compile(rb"""t\s*=\s*["']s["']%s>\s*+<(?:\w++:)?v>\s*+(\d{1,12})""" % _ATTRIBUTES)


def read_workbook(path: Path, expected: Sequence[str], sheet: str | None, header: int | bool | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content = read_bytes(path)
    _check_workbook(path, content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
        titles = visible if sheet is None else Names(book.sheet_names, path).find(sheet, "sheet")
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        samples = {
            title: _as_text(cells.to_python(nrows=SAMPLE_ROWS))
            for title, cells in sheets.items()
            if cells.start
        }
        if not samples:
            raise InputError(f"{path}: it holds no rows of data")
        hits = {title: max(count_expected(row, expected) for row in rows) for title, rows in samples.items()}
        best = [title for title in hits if hits[title] == max(hits.values())]
        if len(best) > 1 and hits[best[0]]:
            raise InputError(
                f"{path}: the sheets {best[0]!r} and {best[1]!r} both fit; name one under `sheet`"
            )
        title = max(best, key=lambda title: sheets[title].height * sheets[title].width)
        rows, top = sheets[title].to_python(), (sheets[title].start or (0,))[0] + 1
    except CalamineError as error:
        raise InputError(f"{path}: not an Excel workbook, or a damaged one ({error})") from None

    at = find_header(samples[title], expected) if header in (None, True) else header - top if header else -1
    if header and not 0 <= at < len(rows):
        raise InputError(f"{path}: `header` is {header}, but that row of the sheet {title!r} is empty")
    names = None if header is False else list(map(text_of, rows[at]))
    if names and header is None:
        check_header(names, expected, f"{path}, row {top + at}")
    columns = [
        [None if cell == "" else cell for cell in column[at + 1 :]] for column in zip(*rows, strict=True)
    ]
    table = tidy(path, names, list(map(from_python, columns)), lambda row: f"row {top + at + 1 + row}")
    table.options |= {"sheet": title} if len(samples) > 1 else {}
    return table


def _as_text(rows: list[list[Any]]) -> list[list[str]]:
    return [list(map(text_of, row)) for row in rows]


def _check_workbook(path: Path, content: bytes) -> None:
    """Calamine allocates whatever a workbook asks for, and a failure there would end the process."""
    with open_zip(path, io.BytesIO(content)) as archive:
        members = {member.filename.lower(): archive.read(member) for member in archive.infolist()}
    shared = b"".join(xml for name, xml in members.items() if name.endswith("sharedstrings.xml"))
    if any(int(count[:20]) > len(shared) for count in re.findall(rb"uniqueCount\s*=\s*.\+?(\d+)", shared)):
        raise InputError(f"{path}: it declares more strings than it holds")
    lengths, repeated = list(map(len, re.split(rb"<(?:\w++:)?si[\s/>]", shared)[1:])), 0
    for xml in members.values():
        if b"sheetData" in xml:
            if (cells := _span(xml)) > max(MAX_SHEET_CELLS, len(xml) // 4):
                raise InputError(
                    f"{path}: a sheet spans {cells:,} cells, nearly all empty; delete stray ones"
                )
            repeated += sum(lengths[n] for n in map(int, _SHARED_STRING.findall(xml)) if n < len(lengths))
            check_unpacked(path, repeated, len(content))


def _span(sheet: bytes) -> int:
    """The number of cells from A1 to the last row and column that hold a value."""
    places = _FILLED_PLACE.findall(sheet)
    if not _UNPLACED_CELL.search(sheet):  # then a row's own number places nothing, and may be only formatting
        places = [place for place in places if not place.isdigit()]
    joined = b" ".join(places).upper()
    rows = set(joined.translate(None, bytes(range(ord("A"), ord("Z") + 1))).split())
    letters = set(joined.translate(None, b"0123456789").split())
    last = max(letters, key=lambda word: (len(word), word), default=b"A")[:9]
    columns = sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(last)))
    return max((int(row[-20:]) for row in rows), default=1) * columns
