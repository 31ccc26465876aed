"""A hierarchy that comes apart from the data: a table of parents, Mulan's XML, RCV1's topics, or paths."""

import re
from pathlib import Path

from mlcbench.data.files import plain_name, read_text
from mlcbench.data.hierarchy import Parents, parents_in_paths, with_hierarchy
from mlcbench.data.labels import Labels
from mlcbench.data.readers.arff_header import read_label_list
from mlcbench.data.readers.layout import folded
from mlcbench.data.readers.options import Hierarchy
from mlcbench.data.readers.table.cells import Dialect, Wanted, spelling_key, strings
from mlcbench.data.readers.table.opening import open_table
from mlcbench.data.sources import FORMATS
from mlcbench.errors import InputError, unknown_name

_RCV1_TOPIC = re.compile(r"parent:\s*(\S+)\s+child:\s*(\S+)")
_PARENT_COLUMN = re.compile(r"(parents?|broader|super(class|category))([\W_].*|id)?")
_CHILD_COLUMNS = (
    "child",
    "label",
    "tag",
    "topic",
    "class",
    "category",
    "code",
    "id",
    "name",
)  # likeliest first
_HEADER_ROWS = 10  # a title may stand above the header
_NO_PARENT = {"", "-", "none", "null", "nan", "na"}


def arranged(labels: Labels, file: Path | None, options: Hierarchy, encoding: str | None) -> Labels:
    """The `labels` in the hierarchy of a `file` in this `encoding`, or of the `options`."""
    names = labels.space.names
    if file:
        labels = with_hierarchy(labels, _matched(_read_parents(file, encoding), names, file), file)
    elif options.separator:
        if not any(options.separator in name for name in names):
            raise InputError(
                f"hierarchy: no label holds the separator {options.separator!r}, as {names[0]!r}"
            )
        parents = parents_in_paths(names, options.separator)
        labels = with_hierarchy(labels, _matched(parents, names, "hierarchy"), "hierarchy")
    if left_out := set(options.leave_out):
        if absent := left_out.difference(labels.space.names):
            raise unknown_name("label under `leave_out`", min(absent), labels.space.names)
        labels = labels[:, [name not in left_out for name in labels.space.names]]
    return labels


def _read_parents(path: Path, encoding: str | None) -> Parents:
    suffix = plain_name(path).suffix.lower()
    if suffix == ".xml":
        return read_label_list(path)
    topics = [] if suffix in FORMATS else _RCV1_TOPIC.findall(read_text(path, encoding))
    pairs = [(child, parent) for parent, child in topics] or _pairs_in_table(path, encoding)
    parents: dict[str, list[str]] = {child: [] for child, _ in pairs}
    for child, parent in pairs:
        if parent in parents or parent.casefold() not in _NO_PARENT:
            parents[child].append(parent)
    return parents


def _pairs_in_table(path: Path, encoding: str | None) -> list[tuple[str, str]]:
    """Each row's label and parent. A header says which is which; without one, the label comes first."""
    try:
        table = open_table(path, Dialect(encoding, header=False), Wanted())
    except InputError:  # a title above the header is no row of the table
        table = open_table(path, Dialect(encoding), Wanted())
    columns = [strings(column.cells, joined_by="\n").to_pylist() for column in table.columns.values()]
    rows = [tuple(table.columns), *zip(*columns, strict=True)]  # JSON and Parquet name their columns anyway
    for start, row in enumerate(rows[:_HEADER_ROWS], 1):
        titles = list(map(folded, row))
        if found := [place for place, title in enumerate(titles) if _PARENT_COLUMN.fullmatch(title)]:
            others = {title: place for place, title in enumerate(titles) if title and place not in found}
            # Under parent_id the parents are ids, whatever else names the labels.
            likeliest = (titles[found[0]].removeprefix("parent").strip("_ -."), *_CHILD_COLUMNS, *others)
            if (child := next((others[title] for title in likeliest if title in others), None)) is not None:
                body = [other for other in rows[start:] if other != row and other[child]]
                return [(row[child], name) for row in body for at in found for name in row[at].split("\n")]
    if len(columns) != 2:
        raise InputError(f"{path}: expected two columns under the header label,parent, not {len(columns)}")
    if len(set(columns[1]) - {""}) > len(set(columns[0])) or "" in columns[0]:
        raise InputError(
            f"{path}: its parents seem to come first; add the header parent,label or label,parent"
        )
    return list(zip(*columns, strict=True))


def _matched(parents: Parents, names: list[str], where: object) -> Parents:
    """The hierarchy in the data's spelling of the labels, each of which must occur in it."""
    mentioned = dict.fromkeys(name for child, above in parents.items() for name in (child, *above))
    spelling = {spelling_key(name): name for name in (*reversed(mentioned), *names)}
    labels = set(names)
    spelt = {name: name if name in labels else spelling[spelling_key(name)] for name in mentioned}
    if absent := labels.difference(spelt.values()):
        nearest = unknown_name("label", min(absent), mentioned)
        raise InputError(
            f"{where}: it lacks {len(absent):,} of the data's labels; list a top label with an empty parent. "
            f"The first: {nearest}"
        )
    matched: dict[str, list[str]] = {}
    for child, above in parents.items():
        matched.setdefault(spelt[child], []).extend(spelt[parent] for parent in above)
    return matched
