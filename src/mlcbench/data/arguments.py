"""The readers' options on the command line, as `init` and `predict` take them. This imports no reader."""

import argparse
import os
import re
from collections.abc import Iterable

# How a file is written, which may differ between training and new rows.
FILE_OPTIONS = {
    "encoding": "such as cp1252, if the file is not UTF-8",
    "delimiter": "between a table's cells",
    "header": "the line that names the columns, or false",
    "sheet": "of a workbook",
    "decimal": ". or ,",
    "date_format": "such as %%d/%%m/%%Y",
    "image": "the column of images, or the folder of the images that a column names",
    "format": "table, arff, matlab or libsvm",
}
DATA_OPTIONS = {
    "labels": "the label columns, or their number (negative if they come last)",
    "text": "columns of free text",
    "id": "the column that names the rows",
    "group": "the column whose rows stay in one fold",
    "time": "the column by which to split in time",
    "features": "the only other columns to use",
    "categorical": "columns of categories that look like numbers",
    "ignore": "columns to leave out",
    "keep": "columns to use though they repeat a label or identify the rows",
    "separator": "between the labels in a cell",
    "unknown": "0 or -1, whichever marks an unknown label",
    "null_means": "none, unknown or name: what NULL, N/A or 0 means in place of a list of labels",
    "long": "true or false: whether there is a row for each label of an example",
    "validation": "the file of validation rows",
    "test": "the file of test rows",
    "label_texts": "a file that puts the labels into words",
    "hierarchy": "a file of each label's parents",
    "follow_hierarchy": "false to let a label score above, or be given without, its parent",
    "train_on_validation": "true or false: whether the validation rows join the training rows",
    "xml": "Mulan's list of an ARFF file's labels",
    "views": "two of image, text and table; two variables of a MATLAB file; or NAME=FILE twice",
    "labels_in": "rows or columns, of a square MATLAB matrix",
    "first_index": "0 or 1, the number of a LIBSVM file's first feature",
    "first_label": "0 or 1, likewise",
    **FILE_OPTIONS,
}
_LISTS = ("labels", "text", "features", "categorical", "ignore", "keep", "views")
_NUMBERS = ("labels", "features", "header", "unknown", "first_index", "first_label")
_TRUTH = {"true": True, "false": False}


def add_options(parser: argparse.ArgumentParser, options: dict[str, str]) -> None:
    """Add a flag for each of DATA_OPTIONS or FILE_OPTIONS. One that is not given stays out of the result."""
    group = parser.add_argument_group("how to read the file (docs/data.md)")
    for name, text in options.items():
        flags = dict.fromkeys((f"--{name.replace('_', '-')}", f"--{name}"))
        count = "*" if name in _LISTS else None
        group.add_argument(
            *flags, nargs=count, action=_Typed, default=argparse.SUPPRESS, metavar="X", help=text
        )


class _Typed(argparse.Action):
    """Stores the value as a study file would give it."""

    def __call__(
        self, parser: object, namespace: argparse.Namespace, given: object, flag: object = None
    ) -> None:
        words = _as_utf8(given if isinstance(given, list) else [str(given)])
        value: object = words[0] if len(words) == 1 else words
        if self.dest == "views" and all("=" in word for word in words):
            value = dict(word.split("=", 1) for word in words)
        elif self.dest in _NUMBERS and re.fullmatch(r"-?\d+", str(value)):
            value = int(words[0])
        elif self.dest in ("header", "long", "follow_hierarchy", "train_on_validation"):
            value = _TRUTH.get(words[0].lower(), value)
        setattr(namespace, self.dest, value)


def _as_utf8(words: Iterable[str]) -> list[str]:
    """Under an ASCII locale, Python leaves other characters undecoded."""
    return [os.fsencode(word).decode(errors="surrogateescape") for word in words]
