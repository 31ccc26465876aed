"""A table's column of images: paths, the names of files in a folder, or the files' contents."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import pyarrow as pa

from mlcbench.data.image_folders import SUFFIXES, ImageFolder, as_on_disk
from mlcbench.data.images import ImageFile, Images
from mlcbench.data.readers.fields import shown
from mlcbench.data.readers.layout import ENOUGH_ROWS, Names
from mlcbench.data.readers.table.cells import TEXT, Column, Frame, RawTable, strings
from mlcbench.errors import InputError, unknown_name

_BYTES, _PATH = ".bytes", ".path"  # the fields of Hugging Face's record for an image
_FIRST_ROWS = 30  # of which one must name an image
_FOLDERS_GUESSED = 2000  # in which `init` looks for images; a table may lie at the top of a large disk


@dataclass(eq=False)
class BinaryColumn(Column):
    """Its cells are digests, so that rows can be compared and selected. `contents` has their bytes."""

    contents: dict[str, bytes] = field(default_factory=dict)

    @staticmethod
    def digests_of(cells: pa.ChunkedArray) -> tuple[pa.Array, dict[str, bytes]]:
        """The cells and the `contents` for an Arrow column of bytes."""
        files = cells.to_pylist()
        digests = [sha256(file).hexdigest() if file else None for file in files]
        return pa.array(digests, TEXT), {it: file for it, file in zip(digests, files, strict=True) if it}


def without_objects(frame: Frame) -> Frame:
    """The frame with any Path objects and PIL images, which only pandas holds, as strings and bytes."""
    table: Any = frame
    for place, kind in enumerate(table.dtypes if hasattr(table, "iloc") else ()):
        first = next(iter(table.iloc[:, place].dropna()), None) if str(kind) == "object" else None
        if isinstance(first, os.PathLike) or hasattr(first, "getexif"):
            from mlcbench.data.pictures import as_file

            plain = os.fspath if isinstance(first, os.PathLike) else as_file
            table = table.copy(deep=False)
            table.isetitem(place, table.iloc[:, place].map(plain, na_action="ignore"))
    return table


def _naming_column(folder: ImageFolder, table: RawTable, candidates: list[str]) -> str | None:
    """The one of the `candidates` that names the folder's files. Of several that agree, the first."""
    found = {
        name: [folder.find(cell) for cell in strings(table.columns[name].head.cells).to_pylist()]
        for name in candidates
        if not table.columns[name].is_list
        and any(map(folder.find, strings(table.columns[name].cells[:_FIRST_ROWS]).to_pylist()))
    }
    counts = {name: len({file for files in rows for file in files[:1]}) for name, rows in found.items()}
    if not any(counts.values()):
        return None
    best = max(counts, key=lambda name: (counts[name], table.columns[name].plain is None))
    if table.columns[best].plain is not None:  # a row number, or a count, may fit by chance
        for name in (it for it in counts if 2 * counts[it] > counts[best] and found[it] != found[best]):
            raise InputError(
                f"{table.where}: both {best!r} and {name!r} could name the images; set `id` to one"
            )
    return best


def image_fields(table: RawTable, name: str | None) -> list[str]:
    """The column of this name; or of a record of bytes and path, the field with the images first."""
    names = Names(table.columns, table.where)
    if name is None:
        return []
    if (own := names.get(name)) is not None and not own.endswith((_BYTES, _PATH)):
        return [own]
    stem = name.removesuffix(_BYTES).removesuffix(_PATH)
    fields = [own for own in (names.get(stem + _BYTES), names.get(stem + _PATH)) if own is not None]
    return fields if fields and getattr(table.columns[fields[0]], "contents", None) else fields[::-1]


def locate_images(
    table: RawTable, given: str, home: Path, ids: list[str], others: list[str]
) -> tuple[str, str | None]:
    """What `image` means for a table in the folder `home`: the column, and any folder whose files it names.

    That column is then among the `ids` and the `others`, of which those with numbers are tried last.
    """
    if not given.endswith("/") and image_fields(table, given):
        return given, None
    if not os.path.isdir(path := home / os.path.expanduser(given)):
        valid = [*table.columns, *(f"{it.name}/" for it in home.iterdir() if it.is_dir())]
        raise InputError(f"{table.where}: {unknown_name('`image` column or folder', given, valid)}")
    folder = ImageFolder(path)
    column = _naming_column(
        folder, table, [name for name in others if table.columns[name].plain is None] + ids
    )
    if column is None and (column := _naming_column(folder, table, others)) is None:
        raise InputError(f"{table.where}: no column names any of the {len(folder.files):,} images in {path}")
    return column, given


def path_column(table: RawTable, name: str | None) -> str | None:
    """The one of the `image_fields` that names the files, if any does."""
    return next(
        (it for it in image_fields(table, name) if not isinstance(table.columns[it], BinaryColumn)), None
    )


def read_images(table: RawTable, name: str, homes: Mapping[int, Path], folder: str | None = None) -> Images:
    """A column's images, all checked. Paths start at the home of the row's part, or at the `folder` there."""
    column, named = table.columns[image_fields(table, name)[0]], path_column(table, name)
    keys, contents = strings(column.cells).to_pylist(), getattr(column, "contents", {})
    paths = [""] * len(table) if named is None else strings(table.columns[named].cells).to_pylist()
    starts = {part: str(home.absolute() / os.path.expanduser(folder or "")) for part, home in homes.items()}
    folders = {start: ImageFolder(Path(start)) for start in {*starts.values()} if folder}
    parts = [min(homes)] * len(table) if table.parts is None else table.parts.tolist()

    def file(row: int) -> ImageFile:
        if keys[row] in contents or not paths[row]:
            return contents.get(keys[row], b"")
        start, path = starts[parts[row]], paths[row].replace("\\", "/")
        first, *others = (folder and folders[start].find(path)) or [path]
        if others:
            both = f"{first} and {others[0]}; set `image` to the folder that holds the right ones"
            raise table.columns[str(named)].error(row, f"fits both {both}")
        return as_on_disk(os.path.join(start, first))

    return Images.of(
        map(file, range(len(table))), lambda row: f"{column.place(row)}, {paths[row] or shown(name)}"
    )


def guess_images(table: RawTable, home: Path, free: list[str]) -> str | None:
    """For `init`: the value of `image`, if one of the `free` columns holds or names images."""
    from mlcbench.data.pictures import format_of

    for name in free:
        column = table.columns[name]
        cells = [cell.replace("\\", "/") for cell in column.head.words.to_pylist() if cell]
        if isinstance(column, BinaryColumn):
            if any(format_of(column.contents[cell]) for cell in cells):
                return name.removesuffix(_BYTES)
        elif any(cell.lower().endswith(SUFFIXES) and os.path.isfile(home / cell) for cell in cells):
            return name
    folder = ImageFolder(home, _FOLDERS_GUESSED)
    if not folder.files or (named := _naming_column(folder, table, free)) is None:
        return None
    cells = table.columns[named].head.words.to_pylist()
    files = [found for cell in cells if (found := folder.find(cell))]
    # Beside a few unrelated pictures, a column of numbers or categories may fit by chance.
    if not cells[0].lower().endswith(SUFFIXES) and len(files) < max(ENOUGH_ROWS, len(cells) / 2):
        return None
    common = os.path.commonpath([os.path.dirname(file) for found in files for file in found])
    narrow = ImageFolder(home / common, _FOLDERS_GUESSED)
    if any(len(narrow.find(cell)) != len(folder.find(cell)) for cell in cells):
        return "./"
    return f"{common or '.'}/"
