"""A first study for a data file, with comments that say what each column was taken for."""

import os
import re
import textwrap
from pathlib import Path
from typing import cast

import yaml

from mlcbench.data.dataset import Dataset
from mlcbench.data.label_columns import are_named_as_labels, guess_labels, some
from mlcbench.data.leaks import LABEL_COUNT, RUNNING_NUMBER
from mlcbench.data.loading import read
from mlcbench.data.readers.layout import listed
from mlcbench.data.readers.table.image_cells import guess_images
from mlcbench.data.readers.table.labels import COLUMNS
from mlcbench.data.readers.table.options import TableOptions
from mlcbench.data.readers.table.reader import open_rows, with_image_column
from mlcbench.data.readers.table.schema import IDENTIFIER, SHARED_IDENTIFIER, Schema, find_roles
from mlcbench.data.readers.table.separators import UnclearSeparator
from mlcbench.data.sources import find_source, sibling_parts

_WIDTH = 100
_MOST_FOLDS = 5
_CHECK_LABELS = "\n    # Check these labels: a yes/no feature looks just like one. Remove any feature."


def propose_study(path: str | Path, **options: object) -> str:
    """The study as YAML, for the file at `path`. `options` are those of `load`, and are written into it."""
    entry: dict[str, object] = {"path": str(path)}
    entry |= {key: value for key, value in options.items() if value is not None}
    source = find_source(entry, Path())
    if Path(path).is_dir():
        entry["path"] = os.path.join(path, source.files["path"].name)
    if not entry.keys() & {"test", "validation"}:
        entry |= {role: str(file) for role, file in sibling_parts(source.files["path"]).items()}
    if source.format == "table":
        entry |= _guess_columns(source.files["path"], cast(TableOptions, find_source(entry, Path()).options))
    try:
        data = read(find_source(entry, Path()))
    except UnclearSeparator as unclear:
        if not unclear.is_likely:
            raise
        entry["separator"] = unclear.likeliest
        data = read(find_source(entry, Path()))
    schema = Schema.of(data.layout)
    if source.format == "table" and "views" in data.layout:
        first, second = map(Schema.of, data.layout["views"].values())
        both = {
            key: getattr(first, key) or getattr(second, key) for key in ("image", "text", "features", "dates")
        }
        schema = Schema.of(first.saved() | both)
    if source.format == "table":
        found = {"sheet": schema.dialect.sheet, "text": schema.text, "id": schema.id}
        entry |= {
            key: value for key, value in found.items() if value and (key, value) != ("id", schema.image)
        }

    name = re.sub(r"[^\w-]+", "_", Path(path).name.partition(".")[0]).strip("_-")[:60] or "mine"
    split = f"{{kind: stratified, folds: {max(2, min(_MOST_FOLDS, len(data.labels) // 2))}}}"
    if data.test_rows:
        split = "{kind: given}  # the data's own training and test parts"
    if schema.time is not None:
        split = f"{{kind: time, column: {_yaml(entry.pop('time'))}}}"
    dates = (
        schema.dates[:1] if source.format == "table" and not data.test_rows and schema.time is None else []
    )
    is_guess = options.get("labels") is None and schema.label_form == COLUMNS
    checks = {"labels": _CHECK_LABELS} if is_guess and not are_named_as_labels(schema.labels) else {}
    lines = [
        *_comments(data, schema, source.format),
        f"study: {_yaml(name)}",
        "seed: 0",
        "datasets:",
        f"  - name: {_yaml(name)}",
        *(f"    {key}: {_yaml(value)}{checks.get(key, '')}" for key, value in entry.items()),
        f"split: {split}",
        *(
            f"# split: {{kind: time, column: {_yaml(date)}}}  # or train on the past and test on what follows"
            for date in dates
        ),
        "methods:  # `mlcbench list` names the others",
        *(
            f"  - {method}"
            for method in (
                ("auto", "bimodal_logistic", "cca")
                if "views" in data.layout
                else ("auto", "binary_relevance", "prior")
            )
        ),
    ]
    return "\n".join(lines) + "\n"


def _guess_columns(path: Path, options: TableOptions) -> dict[str, object]:
    table, _ = open_rows(path, options)
    if table.dialect.lines:
        return {"labels": options.labels or "labels"}
    found: dict[str, object] = {}
    if options.image is None:
        roles = find_roles(table, options)
        if image := guess_images(table, path.parent, roles["id"] + roles["free"]):
            options, found["image"] = options.model_copy(update={"image": image}), image
    if options.labels is not None:
        return found
    options, _ = with_image_column(table, options, path.parent)
    roles = find_roles(table, options.model_copy(update={"features": None}))
    features = {*roles["kept"], *(find_roles(table, options)["free"] if options.features else ())}
    labels = guess_labels(table, [name for name in roles["free"] if name not in features], options)
    names = list(dict.fromkeys(table.columns[name].name for name in labels))
    return found | {"labels": names} | ({"sheet": table.dialect.sheet} if table.dialect.sheet else {})


def _comments(data: Dataset, schema: Schema, format_: str) -> list[str]:
    dialect, left_out = schema.dialect, schema.left_out
    listed_in = schema.label_form not in ("", COLUMNS)
    written = {
        "encoding": dialect.encoding,
        "lines": dialect.lines,
        "delimiter": dialect.delimiter and repr(dialect.delimiter),
        "header": "none" if dialect.header is False else dialect.header and f"on line {dialect.header}",
        "decimal mark": schema.decimal and repr(schema.decimal),
    }
    by_reason: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        if (name, reason) != (schema.id, IDENTIFIER):
            by_reason.setdefault("repeats a label" if reason.startswith("repeats") else reason, []).append(
                name
            )
    notes = {
        f"labels, listed in {some(schema.labels)}" if listed_in else "labels": some(data.label_names),
        "their form": schema.label_form if listed_in else "",
        "unknown label cells": "" if data.labels.unknown is None else f"{data.labels.unknown.nnz:,}",
        "images": some(listed(schema.image)),
        "text": some(schema.text),
        "numbers": f"{schema.width - len(schema.dropped):,} without names"
        if schema.width
        else some(
            [f"{name} in {schema.units[name]}" if name in schema.units else name for name in schema.numbers]
        ),
        "yes or no": some(schema.flags),
        "categories": some(list(schema.categories)),
        "dates, as days": some(schema.dates),
        "identifier, not a feature": some(
            []
            if left_out.get(str(schema.id)) == RUNNING_NUMBER or schema.id == schema.image
            else listed(schema.id)
        ),
        **{f"left out, as each {reason}": some(names) for reason, names in by_reason.items()},
        "set `group` to keep rows that share one of these in one fold": some(
            [name for name in by_reason.get(SHARED_IDENTIFIER, ()) if name and "index" not in name.lower()]
        ),
        "the file": ", ".join(f"{what} {value}" for what, value in written.items() if value),
    }
    lines = [f"# {len(data.labels):,} rows and {len(data.label_names):,} labels. The columns were taken for:"]
    for what, found in notes.items():
        if found:
            lines += textwrap.wrap(
                f"{what}: {found}", _WIDTH, initial_indent="#   ", subsequent_indent="#       "
            )
    keys = (
        "labels, text, image, categorical, id, group or ignore"
        if format_ == "table"
        else "the reader's options"
    )
    can_keep = by_reason.keys() & {
        "repeats a label",
        LABEL_COUNT,
        RUNNING_NUMBER,
        IDENTIFIER,
        SHARED_IDENTIFIER,
    }
    return [
        *lines,
        f"# To correct that, set {keys} below (docs/data.md).",
        *(["# To use a column that was left out, name it under keep."] if can_keep else []),
        "# A relative path starts at this file's folder.",
    ]


def _yaml(value: object) -> str:
    """One line of YAML. A list of one name is just the name."""
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    if isinstance(value, str):  # under an ASCII locale, a path's other characters come undecoded
        value = value.encode(errors="surrogateescape").decode(errors="surrogateescape")
    style = None if all(str(item).isprintable() for item in listed(value)) else '"'
    text = yaml.safe_dump(
        [value], default_flow_style=True, default_style=style, allow_unicode=True, width=2**31
    )
    return text.strip()[1:-1]
