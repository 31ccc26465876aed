"""The options of a table, and of two tables as two views. docs/data.md explains each."""

from typing import Annotated, Literal

from pydantic import AfterValidator, StrictBool, StrictInt, StrictStr

from mlcbench.data.readers.options import Columns, OneColumn, Options, TwoViews
from mlcbench.validation import Count


def _one_character(delimiter: str) -> str:
    delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise ValueError(f"it must be one character, such as ';', not {delimiter!r}")
    return delimiter


class FileOptions(Options):
    """How a table's file is written. New rows for a saved model take these too."""

    encoding: StrictStr | None = None
    delimiter: Annotated[StrictStr, AfterValidator(_one_character)] | None = None
    header: StrictBool | Count | None = None
    sheet: OneColumn | None = None
    decimal: Literal[".", ","] | None = None
    date_format: StrictStr | None = None


class _ColumnOptions(FileOptions):
    id: OneColumn | None = None
    group: OneColumn | None = None
    categorical: Columns = None
    ignore: Columns = None
    separator: StrictStr | None = None
    unknown: Literal[0, -1] | None = None


class TableOptions(_ColumnOptions):
    """What a table's columns are."""

    labels: StrictInt | Columns = None
    text: Columns = None
    time: OneColumn | None = None
    features: Columns = None
    long: StrictBool | None = None


class TwoViewsOptions(_ColumnOptions):
    """docs/methods/bimodal.md explains `views`."""

    views: TwoViews
    labels: Columns = None
