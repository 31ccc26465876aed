"""Finding the image files in a folder."""

import os
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

# The last three are not read. They are here so that such a file is reported, and not passed over.
_READ = ".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".gif", ".ppm", ".pgm"
SUFFIXES = *_READ, ".heic", ".heif", ".avif"
_HIDDEN = ".", "__MACOSX"


def images_in(folder: Path, most_folders: int | None = None) -> Iterator[str]:
    """The image files at any depth, nearest first, by their paths from `folder`. Hidden ones are left out."""
    prefixes, seen = [""], set()
    for prefix in islice(prefixes, most_folders):  # the list grows meanwhile
        if (real := os.path.realpath(folder / prefix)) not in seen:  # a link may lead in a circle
            seen.add(real)
            _, folders, names = next(os.walk(real), ("", [], []))
            prefixes += [f"{prefix}{name}/" for name in sorted(folders) if not name.startswith(_HIDDEN)]
            yield from (prefix + name for name in names if name.lower().endswith(SUFFIXES) and name[0] != ".")


def as_on_disk(path: str) -> str:
    """The path with its accents as the file has them. macOS and Linux compose them differently."""
    if path.isascii():
        return path
    return next(
        filter(os.path.exists, (path, *(unicodedata.normalize(it, path) for it in ("NFC", "NFD")))), path
    )


class ImageFolder:
    """Finds an image by its path from the folder, or else by its name, with or without the suffix."""

    def __init__(self, path: Path, most_folders: int | None = None) -> None:
        self.path, self.files = path, set(images_in(path, most_folders))
        self.loose: dict[str, list[str]] = {}
        for file in sorted(self.files):
            parts = _folded(f"{path.name}/{file}").split("/")
            endings = ["/".join(parts[start:]) for start in range(len(parts))]
            keys = {*endings, *(ending.rpartition(".")[0] for ending in endings)}
            for key in keys | {key.lstrip("0") or "0" for key in keys if key.isdecimal()}:
                self.loose.setdefault(key, []).append(file)

    def find(self, cell: str) -> list[str]:
        """The files that a cell may mean."""
        cell = cell.replace("\\", "/").removeprefix("./")
        return [cell] if cell in self.files else self.loose.get(_folded(cell), [])


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
