"""A user's data with two views of each row, as two tables."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mlcbench.data.dataset import TRAIN, Dataset
from mlcbench.data.features import Views, take_rows
from mlcbench.data.readers.layout import Names, listed
from mlcbench.data.readers.table.cells import RawTable
from mlcbench.data.readers.table.image_cells import image_fields, read_images
from mlcbench.data.readers.table.labels import read_labels
from mlcbench.data.readers.table.options import TableOptions, TwoViewsOptions
from mlcbench.data.readers.table.reader import (
    apply_schema,
    home_of,
    open_rows,
    read_groups,
    with_image_column,
)
from mlcbench.data.readers.table.schema import find_roles, infer_schema
from mlcbench.errors import InputError

# The options that name columns, of which each table may have only some.
_SHARED = ("ignore", "categorical", "keep")


def read_two_views(files: dict[str, Path], options: TwoViewsOptions) -> Dataset:
    """Each view's table is the file `view:NAME`. The labels are in one of those, or in the file `path`."""
    paths = {view.name: files[f"view:{view.name}"] for view in options.views}
    where = next(iter(files.values()))
    if not options.labels:
        raise InputError(f"{where}: set `labels` to the label columns")
    if "test" in files or "validation" in files:
        raise InputError(
            f"{where}: two tables hold all rows; leave out `test` and `validation`, and set `split`"
        )
    common = TableOptions.model_construct(**{key: value for key, value in options if key != "views"})
    opened = {name: open_rows(path, common) for name, path in paths.items()}
    tables = {name: table for name, (table, _) in opened.items()}
    holders = [open_rows(files["path"], common)[0]] if "path" in files else list(tables.values())
    labelled = next((table for table in holders if _columns(table, options.labels)), holders[0])
    roles = find_roles(labelled, common.model_copy(update=dict.fromkeys([*_SHARED, "text", "image"])))
    columns = labelled.columns
    labels, _ = read_labels([columns[name] for name in roles["labels"]], options)
    groups = read_groups(columns[roles["group"][0]]) if options.group else None
    ids = _ids(labelled, options.id)

    text_view, image_view = _text_and_image_views(tables, options)
    views, layouts, found_ids = {}, {}, []
    for name, table in tables.items():
        if len(table) != len(labels):
            raise InputError(
                f"{table.where}: {len(table):,} rows, but {Path(labelled.where).name} has {len(labels):,}"
            )
        if ids and (own_ids := _ids(table, options.id)):
            table = table.take(matching_rows(table.where, own_ids, ids, Path(labelled.where).name))
        # Either table may repeat the labels and the groups, which must not become its features.
        own = {role: _columns(table, getattr(options, role)) for role in _SHARED}
        own["ignore"] += [
            it for it in _columns(table, [*roles["labels"], *roles["group"]]) if it != options.id
        ]
        given: dict[str, object] = {"features": [], "categorical": None, "keep": None}
        if name in (text_view, image_view):
            given |= {"text": options.text} if name == text_view else {"image": options.image}
        else:
            named = [*_columns(table, options.text), *image_fields(table, options.image)]
            given = {"ignore": own["ignore"] + [it for it in named if it != options.id]}
        own_options = common.model_copy(
            update=own | dict.fromkeys(["labels", "group", "text", "image"]) | given
        )
        own_options, folder = with_image_column(table, own_options, home := home_of(paths[name]))
        schema, _ = infer_schema(table, own_options, labels)
        if schema.text and schema.features:
            raise InputError(
                f"{table.where}: {schema.text[0]!r} is free text, but a view is either that or numbers and "
                "categories; list that column under `text` or `ignore`"
            )
        images = None if schema.image is None else read_images(table, schema.image, {TRAIN: home}, folder)
        views[name], _, own_ids = apply_schema(
            table, schema, "; correct it, or list the column under `ignore`", images
        )
        layouts[name] = replace(schema, had_blank_rows=opened[name][1], image_by_name=bool(folder)).saved()
        found_ids.append(own_ids)
    first, second = found_ids
    if first and second and first != second and set(first) == set(second):
        raise InputError(f"{where}: the two tables list the same identifiers in different orders; set `id`")
    return Dataset(Views(views, paired=True), labels, groups=groups, ids=ids, layout={"views": layouts})


def _text_and_image_views(tables: dict[str, RawTable], options: TwoViewsOptions) -> list[str | None]:
    """The views that `text` and `image` apply to: by their columns, and where both have them, by name."""
    found: list[str | None] = []
    for role, wanted, other in ("text", options.text, "image"), ("image", options.image, "text"):
        ranks = {
            name: (bool(_columns(table, wanted)), role in name.lower(), other not in name.lower())
            for name, table in tables.items()
            if name not in found
        }
        found.append(None if wanted is None else max(ranks, key=ranks.__getitem__))
    return found


def _columns(table: RawTable, wanted: object) -> list[str]:
    names = Names(table.columns, table.where)
    return [column for name in listed(wanted) for column in names.matching(name)]


def _ids(table: RawTable, name: str | None) -> list[str] | None:
    if name is None:
        return None
    words, places = table.columns[Names(table.columns, table.where).find(name, "`id` column")[0]].distinct
    return take_rows(words.to_pylist(), places)


def matching_rows(where: object, own: list[str], ids: list[str], other: str) -> np.ndarray:
    """The rows of the view at `where`, whose ids are its `own`, in the order of the `ids` of `other`."""
    place = {name: row for row, name in enumerate(own)}
    if len(place) < len(own):
        repeated = next(name for row, name in enumerate(own) if place[name] != row)
        raise InputError(f"{where}: the id {repeated!r} is on several rows")
    if odd := place.keys() ^ ids:
        raise InputError(f"{where}: the id {min(odd)!r} is not in both this table and {other}")
    return np.array([place[name] for name in ids])
