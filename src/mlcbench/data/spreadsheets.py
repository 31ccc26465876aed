"""Keeping text from being run as a formula when a spreadsheet opens a CSV file."""

import re

import pyarrow as pa

# Written so that Python and Arrow read it alike. A leading apostrophe makes the cell text.
FORMULA, AS_TEXT = "^([\t\r]|[ \t\r\n\f\v\u00a0\u3000]*[-+=@])", r"'\1"


def as_text(cell: str) -> str:
    """The cell, with a leading apostrophe if it begins like a formula."""
    return re.sub(FORMULA, AS_TEXT, cell)


def column_as_text(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """`as_text` for each cell of a column of strings."""
    import pyarrow.compute as pc

    return pc.replace_substring_regex(cells, FORMULA, AS_TEXT)
