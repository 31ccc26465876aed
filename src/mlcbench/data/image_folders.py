"""Finding the image files in a folder."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

# The last three are not read. They are here so that such a file is reported, and not passed over.
_READ = ".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".gif", ".ppm", ".pgm"
SUFFIXES = *_READ, ".heic", ".heif", ".avif"


def images_in(folder: Path) -> Iterator[str]:
    """The image files at any depth, by their paths from `folder`. Hidden ones are left out."""
    seen = set()
    for top, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(top)) in seen:  # a link may lead in a circle
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        prefix = f"{os.path.relpath(top, folder)}/".removeprefix("./")
        yield from [prefix + name for name in names if name.lower().endswith(SUFFIXES) and name[0] != "."]


class ImageFolder:
    """Finds an image by its path from the folder, or else by its name, with or without the suffix."""

    def __init__(self, path: Path) -> None:
        self.path, self.files = path, set(images_in(path))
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
