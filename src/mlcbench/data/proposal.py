"""A first study for a data file, with comments that say what each column was taken for."""

import re
import textwrap
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

from mlcbench.data.dataset import Dataset
from mlcbench.data.loading import read
from mlcbench.data.readers.layout import Layout, listed, named_like_identifier
from mlcbench.data.readers.table.cells import Table, distinct, is_list, is_text
from mlcbench.data.readers.table.labels import UnclearSeparator, is_flag, read_labels
from mlcbench.data.readers.table.opening import open_table
from mlcbench.data.sources import find_source
from mlcbench.errors import InputError

_LABEL_NAME = re.compile(
    r"(?i)(^|[\W_])(labels?|tags?|targets?|class(es)?|topics?|categor(y|ies)|genres?|y|标签)([\W_\d]|$)"
)
_LISTED = 12


def propose_study(path: str | Path) -> str:
    spec: dict[str, Any] = {"path": str(path)}
    source, columns = find_source(spec, Path()), []
    if source.format == "table":
        table = open_table(source.files["path"])
        columns = list(table.columns)
        spec |= {"sheet": table.options["sheet"]} if "sheet" in table.options else {}
        spec["labels"] = _guess_labels(table)
    try:
        data = read(find_source(spec, Path()))
    except UnclearSeparator as unclear:
        spec["separator"] = unclear.likeliest
        data = read(find_source(spec, Path()))
    layout = Layout.of(data.layout)
    if columns:
        spec |= {key: value for key, value in (("text", layout.text), ("id", layout.id)) if value}

    name = re.sub(r"[^\w-]+", "_", Path(path).name.partition(".")[0]).strip("_-")[:60] or "mine"
    split = f"{{kind: stratified, folds: {max(2, min(5, len(data.Y) // 2))}}}"
    if data.parts is not None:
        split = "{kind: given}  # the file's own training and test parts"
    lines = [
        *_comments(data, layout, spec, columns),
        f"study: {_yaml(name)}",
        "seed: 0",
        "datasets:",
        f"  - name: {_yaml(name)}",
        *(f"    {key}: {_yaml(value)}" for key, value in spec.items()),
        f"split: {split}",
        "methods:  # `mlcbench list` names the others",
        *(f"  - {method}" for method in ("auto", "binary_relevance", "prior")),
    ]
    return "\n".join(lines) + "\n"


def _guess_labels(table: Table) -> str | list[str]:
    """By name where names say so, else a column of lists, else the flags at the table's end or start."""
    names = list(table.columns)
    flags = {
        name for name, cells in table.columns.items() if cells.null_count < len(cells) and is_flag(cells)
    }
    suggestive = [name for name in names if _LABEL_NAME.search(name)]
    named_flags = [name for name in suggestive if name in flags]
    lists = [name for name in reversed(names) if name not in flags and _holds_lists(table, name)]
    ending = list(takewhile(flags.__contains__, reversed(names)))[::-1]
    opening = list(takewhile(flags.__contains__, (name for name in names if not named_like_identifier(name))))
    words = [
        name for name in reversed(suggestive) if is_text(table.columns[name]) or is_list(table.columns[name])
    ]
    several = [
        group for group in (ending, opening, [name for name in names if name in flags]) if len(group) > 1
    ]
    for guess in (
        named_flags if len(named_flags) > 1 else [],
        [name for name in lists if name in suggestive][:1],
        [name for name in words if name.lower().endswith("s")][:1] if len(ending) < 2 else [],
        *several[:1],
        lists[:1],
        named_flags,
        words[:1],
        [name for name in names if name in flags],
    ):
        if guess:
            return guess[0] if len(guess) == 1 else guess
    raise InputError(
        f"{table.path}: no column looks like labels. They are either columns of 0/1 or yes/no, "
        f"or one column of lists such as 'a;b'. The file has {_some(names)}"
    )


def _holds_lists(table: Table, name: str) -> bool:
    """Whether some cells list several names, and those names recur."""
    cells = table.columns[name][:2000]
    if not is_list(cells) and not (
        is_text(cells) and any(re.search(r"[,;|\n]", word) for word in distinct(cells)[0])
    ):
        return False
    with suppress(InputError):
        Y, labels = read_labels(Table(table.path, {name: cells}, table.place), [name], None, None)
        short = sum(map(len, labels)) < 30 * len(labels)
        numbers = all(re.fullmatch(r"[-+.\de]+", label) for label in labels)
        positives = (Y == 1).sum()
        return bool(
            short and (Y == 1).sum(axis=1).max() > 1 and positives >= (8 if numbers else 1.5) * len(labels)
        )
    return False


def _comments(data: Dataset, layout: Layout, spec: dict[str, Any], columns: list[str]) -> list[str]:
    labels, special = listed(spec.get("labels")), {*layout.categories, *layout.dates}
    spread = {name.rpartition("[")[0] for name in layout.features if name.endswith("[0]")}
    used = {*labels, *layout.features, *layout.text, *spread, layout.id}
    numbers = [name for name in layout.features if name not in special]
    from_lists = len(labels) == 1 and labels != data.label_names
    notes = {
        f"labels, listed in {_some(labels)}" if from_lists else "labels": _some(data.label_names),
        "text": _some(layout.text),
        "numbers": f"{layout.width:,} without names" if layout.width else _some(numbers),
        "categories": _some(list(layout.categories)),
        "dates, as days": _some(layout.dates),
        "identifier, not a feature": _some([] if layout.id is None else [layout.id]),
        "left out as empty or as further identifiers": _some([name for name in columns if name not in used]),
        "set `group` to keep rows that share one of these in one fold": _some(
            [name for name in layout.features if named_like_identifier(name)]
        ),
    }
    lines = [f"# {len(data.Y):,} rows and {len(data.label_names):,} labels. The columns were taken for:"]
    for what, found in notes.items():
        if found:
            lines += textwrap.wrap(
                f"{what}: {found}", 100, initial_indent="#   ", subsequent_indent="#       "
            )
    keys = (
        "labels, text, categorical, id, group or ignore" if columns else "the reader's options (docs/data.md)"
    )
    return [
        *lines,
        f"# To correct that, set {keys} below.",
        "# A relative path starts at this file's folder.",
    ]


def _some(names: list[str]) -> str:
    """Names that cannot break out of a comment."""
    safe = [
        name if name and name.isprintable() and "," not in name else repr(name) for name in names[:_LISTED]
    ]
    return ", ".join(safe) + (f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else "")


def _yaml(value: Any) -> str:
    """One line of YAML. A list of one name is just the name."""
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    style = None if all(str(item).isprintable() for item in listed(value)) else '"'
    text = yaml.safe_dump(
        [value], default_flow_style=True, default_style=style, allow_unicode=True, width=2**31
    )
    return text.strip()[1:-1]
