"""A column of images. An image is known by the content of its file, wherever that lies."""

import os
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from stat import S_ISREG
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from mlcbench.data.labels import Selection
from mlcbench.data.limits import MAX_IMAGE_BYTES
from mlcbench.errors import InputError
from mlcbench.paths import atomic

if TYPE_CHECKING:
    import pyarrow as pa
    from PIL.Image import Image

ImageFile: TypeAlias = str | bytes  # its absolute path, or its content
_BATCH = 256  # files that are written at once


@dataclass(frozen=True, eq=False, repr=False)
class Images:
    """`digests` has the SHA-256 of each row's file, and `files` has the file for each digest."""

    digests: list[str]
    files: Mapping[str, ImageFile]
    read_from: Sequence[str] = ()  # every path that was given, also those of copies

    @staticmethod
    def of(
        images: Iterable["str | os.PathLike[str] | bytes | Image"],
        describe: Callable[[int], str] = lambda row: f"row {row + 1}",
    ) -> "Images":
        """From paths, files' contents or PIL images. One InputError will `describe` all unusable rows."""
        from mlcbench.data.pictures import as_file, checked_digests

        files = list(map(as_file, images))
        digests = checked_digests(files, describe)
        paths = [file for file in files if isinstance(file, str)]
        return Images(digests, dict(zip(digests, files, strict=True)), paths)

    @staticmethod
    def stack(blocks: Sequence["Images"]) -> "Images":
        """The rows of all blocks, in order."""
        files = [*{id(block.files): block.files for block in blocks}.values()]
        digests = [digest for block in blocks for digest in block.digests]
        return Images(digests, files[0] if len(files) == 1 else ChainMap(*files))  # type: ignore[arg-type]

    def open(self, row: int, size: int | None = None) -> "Image":
        """A row's picture, upright and in RGB. A JPEG may be decoded smaller, to sides of at least `size`."""
        from mlcbench.data.pictures import decode

        return decode(self.content(row), size)

    def content(self, row: int) -> bytes:
        """The bytes of a row's file. Raises InputError if they are no longer those that were read."""
        file = self.files[self.digests[row]]
        try:
            content = content_of(file)
        except InputError as error:
            raise InputError(f"{file!s}: {error}") from None
        if isinstance(file, str) and sha256(content).hexdigest() != self.digests[row]:
            raise InputError(f"{file} changed after it was read; run the study, or load the data, again")
        return content

    @property
    def shape(self) -> tuple[int]:
        """The number of rows, where scikit-learn looks for it."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.digests)

    def __getitem__(self, rows: Selection) -> "Images":
        rows = rows[0] if isinstance(rows, tuple) else rows  # scikit-learn asks for X[rows, ...]
        if isinstance(rows, slice):
            return replace(self, digests=self.digests[rows])
        return replace(self, digests=[self.digests[row] for row in np.arange(len(self))[rows].tolist()])

    def __repr__(self) -> str:
        return f"Images({len(self):,} rows)"


def content_of(file: ImageFile) -> bytes:
    """The bytes of a file. The InputError says what is wrong, but not where."""
    try:
        status = None if isinstance(file, bytes) else os.stat(file)
        if status and not S_ISREG(status.st_mode):
            raise InputError("it is a folder or a device, not a file")
        if (status.st_size if status else len(file)) > MAX_IMAGE_BYTES:
            raise InputError(f"it exceeds the limit of {MAX_IMAGE_BYTES >> 20} MiB")
        return file if isinstance(file, bytes) else Path(file).read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise error if isinstance(error, InputError) else InputError("no such file") from None
    except OSError as error:
        raise InputError(str(error.strerror).lower()) from None


class StoredFiles(Mapping[str, ImageFile]):
    """The paths or contents of a row file's images, in a mapped Arrow file that is opened on first use.

    It is hidden, and so no output in a job's receipt: images that have only moved change no later job.
    """

    def __init__(self, row_file: Path) -> None:
        self.path = row_file.absolute().with_name(f".{row_file.stem}.images.arrow")

    def write(self, files: Mapping[str, ImageFile]) -> None:
        """Store these files by their digests."""
        import pyarrow as pa

        schema = pa.schema({"digest": pa.string(), "is_path": pa.bool_(), "file": pa.large_binary()})
        digests = list(files)
        with atomic(self.path) as scratch, pa.ipc.new_file(str(scratch), schema) as writer:
            for start in range(0, len(digests), _BATCH):
                batch = [files[digest] for digest in digests[start : start + _BATCH]]
                are_paths = [isinstance(file, str) for file in batch]
                columns = [digests[start : start + _BATCH], are_paths, list(map(os.fsencode, batch))]
                writer.write_batch(pa.record_batch(columns, schema))

    @cached_property
    def _opened(self) -> tuple[dict[str, int], "pa.Table"]:
        import pyarrow as pa

        table = pa.ipc.open_file(pa.memory_map(str(self.path))).read_all()
        return {digest: row for row, digest in enumerate(table["digest"].to_pylist())}, table

    def __getitem__(self, digest: str) -> ImageFile:
        rows, table = self._opened
        file = table["file"][rows[digest]].as_py()
        return os.fsdecode(file) if table["is_path"][rows[digest]].as_py() else file

    def __iter__(self) -> Iterator[str]:
        return iter(self._opened[0])

    def __len__(self) -> int:
        return len(self._opened[0])

    def __getstate__(self) -> dict[str, Path]:
        return {"path": self.path}
