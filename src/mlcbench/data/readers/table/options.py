"""The options of a table, and of two tables as two views. docs/data.md explains each."""

import os
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, StrictBool, StrictInt, StrictStr

from mlcbench.data.readers.options import Columns, OneColumn, Options, TwoViews
from mlcbench.validation import Count


def _one_character(delimiter: str) -> str:
    delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise ValueError(f"it must be one character, such as ';', not {delimiter!r}")
    return delimiter


def _path_as_text(name: object) -> object:
    return f"{os.fspath(name)}/" if isinstance(name, os.PathLike) else name


def _two_forms(forms: list[str]) -> list[str]:
    if len(forms) != 2 or forms[0] == forms[1]:
        raise ValueError("it must list two of image, text and table")
    return forms


class FileOptions(Options):
    """How a table's file is written. New rows for a saved model take these too."""

    encoding: StrictStr | None = None
    delimiter: Annotated[StrictStr, AfterValidator(_one_character)] | None = None
    header: StrictBool | Count | None = None
    sheet: OneColumn | None = None
    decimal: Literal[".", ","] | None = None
    date_format: StrictStr | None = None
    image: Annotated[OneColumn, BeforeValidator(_path_as_text)] | None = None  # a column, or a folder


class ColumnOptions(FileOptions):
    """What one table and two views share."""

    text: Columns = None
    id: OneColumn | None = None
    group: OneColumn | None = None
    categorical: Columns = None
    ignore: Columns = None
    separator: StrictStr | None = None
    unknown: Literal[0, -1] | None = None
    null_means: Literal["none", "unknown", "name"] | None = None


class TableOptions(ColumnOptions):
    """What a table's columns are."""

    labels: StrictInt | Columns = None
    time: OneColumn | None = None
    features: Columns = None
    long: StrictBool | None = None
    views: Annotated[list[Literal["image", "text", "table"]], AfterValidator(_two_forms)] | None = None


class TwoViewsOptions(ColumnOptions):
    """docs/methods/bimodal.md explains `views`."""

    views: TwoViews
    labels: Columns = None
