"""Excel workbooks."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from mlcbench.data.files import open_zip, read_bytes
from mlcbench.data.limits import MAX_SHEET_CELLS, check_unpacked
from mlcbench.data.readers.layout import Names
from mlcbench.data.readers.table.cells import SAMPLE_ROWS, Dialect, RawTable, Wanted, from_python, text_of
from mlcbench.data.readers.table.header import check_header, count_expected, find_header, named_table
from mlcbench.data.readers.table.numerals import matches
from mlcbench.errors import InputError

_FILLED = re.compile(rb"""\sr=["']([A-Z]++)(\d++)["'][^<>]*+(?<!/)>""")
_SHARED_STRING = re.compile(rb"""t=["']s["'][^<>]*+>\s*+<(?:\w++:)?v>(\d{1,12})""")
# Calamine gives both of these as empty cells: an error such as #N/A, and a formula saved without its value.
_ERROR = re.compile(rb' r="([A-Z]++)(\d++)"[^<>]*? t="e"')
_UNCALCULATED = re.compile(
    rb' r="([A-Z]++)(\d++)"(?![^<>]*? t="str")[^<>]*+><f\b[^<>]*+>(?:[^<]*+</f>)?(?:<v ?/>|<v></v>)?</c>'
)
_NO_VALUE = "=(no value)"


def read_workbook(path: Path, given: Dialect, wanted: Wanted) -> RawTable:
    """The sheet that `given` names, or else the one that has the expected columns, or else the largest."""
    content = read_bytes(path)
    members = _bounded_members(path, content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
        titles = visible if given.sheet is None else Names(book.sheet_names, path).find(given.sheet, "sheet")
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=True) for title in titles}
        sheets = {title: sheet for title, sheet in sheets.items() if sheet.start}
        if not sheets:
            raise InputError(f"{path}: it holds no rows of data")
        tops = {title: _as_text(sheet.to_python(nrows=SAMPLE_ROWS)) for title, sheet in sheets.items()}
        hits = {title: max(count_expected(row, wanted.names) for row in top) for title, top in tops.items()}
        best = [title for title in hits if hits[title] == max(hits.values())]
        best = [title for title in best if title == wanted.dialect.sheet] or best
        if len(best) > 1 and hits[best[0]]:
            raise InputError(
                f"{path}: the sheets {best[0]!r} and {best[1]!r} both fit; name one under `sheet`"
            )
        title = max(best, key=lambda title: sheets[title].height * sheets[title].width)
        rows: list[list[object]] = list(map(list, sheets[title].to_python(skip_empty_area=False)))
        xml = _sheet_xml(members, title)
    except (CalamineError, ElementTree.ParseError, KeyError) as error:
        raise InputError(f"{path}: not an Excel workbook, or a damaged one ({error})") from None

    for pattern, sign, mark in (_ERROR, b't="e"', "#N/A"), (_UNCALCULATED, b"<f", _NO_VALUE):
        for letters, number in pattern.findall(xml) if sign in xml else ():
            for row in rows[int(number) - 1 : int(number)]:
                row += [""] * (_column_number(letters) - len(row))
                row[_column_number(letters) - 1] = mark
    width = max(map(len, rows))
    rows = [row + [""] * (width - len(row)) for row in rows]
    merged = [(*start, *end) for start, end in sheets[title].merged_cell_ranges or ()]
    _fill(rows, [(top, left, bottom, left) for top, left, bottom, _ in merged])  # a merged title stays narrow
    sample, header = _as_text(rows[:SAMPLE_ROWS]), given.header
    at = header - 1 if type(header) is int else -1 if header is False else find_header(sample, wanted.names)
    if at >= len(rows):
        raise InputError(f"{path}: `header` is {header}, but that row of the sheet {title!r} is empty")
    if header is None:
        check_header(sample[at:], wanted.names, f"{path}, row {at + 1}")
    at = max([at, *(bottom for top, _, bottom, _ in merged if top <= at)])  # a header of several rows
    _fill(rows, [area for area in merged if area[2] >= at])
    arrays = [
        from_python([None if cell == "" else cell for cell in cells[at + 1 :]])
        for cells in zip(*rows, strict=True)
    ]
    dialect = replace(given, sheet=title if len(sheets) > 1 else given.sheet, header=at + 1 or False)
    names = None if at < 0 else list(map(text_of, rows[at]))
    table = named_table(path, names, arrays, lambda row: f"row {at + 2 + row}", dialect)
    for column in table.columns.values() if b"<f" in xml else ():
        if column.is_text and (formulas := matches(column.cells, f"^{re.escape(_NO_VALUE)}$")).any():
            column.fault = (
                f"{column.place(int(formulas.argmax()))}: the formula in column {column.name!r} "
                "has no value; open the workbook in a spreadsheet program and save it"
            )
    return table


def _as_text(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [list(map(text_of, row)) for row in rows]


def _fill(rows: list[list[object]], areas: list[tuple[int, int, int, int]]) -> None:
    """Give all cells of each area the value of its first."""
    for top, left, bottom, right in areas:
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1][:9]))


def _sheet_xml(members: dict[str, bytes], title: str) -> bytes:
    sheets = ElementTree.fromstring(members["workbook.xml"]).iterfind(".//{*}sheet")
    sheet = {sheet.get("name"): sheet for sheet in sheets}[title]
    key = next((key for name, key in sheet.items() if name.endswith("}id")), None)
    targets = {
        it.get("Id"): it.get("Target", "") for it in ElementTree.fromstring(members["workbook.xml.rels"])
    }
    return members[PurePosixPath(targets[key]).name.lower()]


def _bounded_members(path: Path, content: bytes) -> dict[str, bytes]:
    """Calamine allocates whatever a workbook asks for, and a failure there would end the process."""
    with open_zip(path, io.BytesIO(content)) as archive:
        members = {PurePosixPath(name).name.lower(): archive.read(name) for name in archive.namelist()}
    shared = members.get("sharedstrings.xml", b"")
    if any(int(count[:20]) > len(shared) for count in re.findall(rb"uniqueCount\s*=\s*.\+?(\d+)", shared)):
        raise InputError(f"{path}: it declares more strings than it holds")
    lengths = list(map(len, re.split(rb"<(?:\w++:)?si[\s/>]", shared)[1:]))
    for xml in (xml for xml in members.values() if b"sheetData" in xml):
        letters, numbers = map(set, zip((b"A", b"1"), *_FILLED.findall(xml), strict=True))
        cells = max(map(_column_number, letters)) * max(int(number[-20:]) for number in numbers)
        if cells > max(MAX_SHEET_CELLS, len(xml) // 4):
            raise InputError(f"{path}: a sheet spans {cells:,} cells, nearly all empty; delete stray ones")
        repeated = sum(lengths[n] for n in map(int, _SHARED_STRING.findall(xml)) if n < len(lengths))
        check_unpacked(path, repeated, len(content))
    return members
