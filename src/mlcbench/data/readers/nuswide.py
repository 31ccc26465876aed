"""NUS-WIDE in its official layout: documents that show exactly one concept and have at least one tag.

The feature files hold about 800 MB of text. They are streamed, and only the rows that are kept are parsed.
"""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

import numpy as np
from scipy import sparse

from mlcbench.data.dataset import Dataset
from mlcbench.data.features import Views
from mlcbench.data.files import open_binary, open_zip
from mlcbench.data.readers.options import NuswideOptions
from mlcbench.errors import InputError, unknown_name

ROLES = ("labels", "tags", "image_train", "image_test")
PARTS = ("Train", "Test")
TAGS, VISUAL_WORDS = 1000, 500
BLOCK_ROWS = 1024
_LABEL_FILE = re.compile(r"Labels_(.+)_(Train|Test)\.txt")


def read_nuswide(files: dict[str, Path], options: NuswideOptions) -> Dataset:
    """A pool of documents for each concept that the `options` choose, from the `files` of ROLES.

    The pool is a fixed random sample, from which a `per_class` split makes its draws. The official division
    into training and test rows is not kept.
    """
    if files.keys() != set(ROLES):
        raise InputError(
            "the format nuswide serves the catalogue's data set of that name; ask for it by name"
        )
    names, truths = _ground_truth(files["labels"])
    sizes, truth = [len(part) for part in truths], np.vstack(truths)
    tag_files = [(files["tags"], f"{part}_Tags1k.dat") for part in PARTS]
    image_files = [(files[f"image_{part.lower()}"], None) for part in PARTS]

    tagged = np.fromiter((b"1" in line for _, _, line in _lines(tag_files, sizes)), np.bool_)
    rows, columns = choose_documents(truth, tagged, names, options.concepts, options.count, options.pool)
    tags = sparse.vstack([sparse.csr_matrix(block == 1) for block in _parsed(tag_files, sizes, rows, TAGS)])
    histograms = np.vstack(list(_parsed(image_files, sizes, rows, VISUAL_WORDS)))
    histograms /= np.maximum(histograms.sum(axis=1, keepdims=True), 1)
    return Dataset(
        Views({"text": sparse.csr_matrix(tags, dtype=np.float64), "image": histograms}),
        truth[rows][:, columns].astype(np.int8),
        [names[column] for column in columns],
        ids=[f"train {row + 1}" if row < sizes[0] else f"test {row - sizes[0] + 1}" for row in rows],
    )


def choose_documents(
    truth: np.ndarray, tagged: np.ndarray, names: list[str], concepts: Sequence[str], count: int, pool: int
) -> tuple[np.ndarray, list[int]]:
    """The rows to keep, and the columns of the chosen concepts."""
    for concept in concepts:
        if concept not in names:
            raise unknown_name("concept", concept, names)
    usable = np.flatnonzero(tagged & (truth.sum(axis=1) == 1))
    if not len(usable):
        raise InputError("no document of NUS-WIDE has both a tag and exactly one concept")
    shown = truth[usable].argmax(axis=1)
    by_frequency = np.argsort(-np.bincount(shown, minlength=len(names)), kind="stable").tolist()
    columns = list(dict.fromkeys([*map(names.index, concepts), *by_frequency]))[: max(count, len(concepts))]
    rng = np.random.default_rng(0)
    kept = [rng.permutation(usable[shown == column])[:pool] for column in columns]
    return np.sort(np.concatenate(kept)), columns


def _ground_truth(path: Path) -> tuple[list[str], list[np.ndarray]]:
    """The concepts, and for each part a documents x concepts matrix. Files are matched by concept name."""
    with open_zip(path) as archive:
        matches = ((_LABEL_FILE.fullmatch(PurePosixPath(name).name), name) for name in archive.namelist())
        members = {match.groups(): name for match, name in matches if match}
        names = sorted({concept for concept, _ in members})
        if not names:
            raise InputError(f"{path}: it holds no file named Labels_CONCEPT_Train.txt")
        parts = []
        for part in PARTS:
            columns: list[np.ndarray] = []
            for name in names:
                if (name, part) not in members:
                    raise InputError(f"{path}: Labels_{name}_{part}.txt is missing")
                columns.append(_is_one(archive.read(members[name, part])))
                if len(columns[-1]) != len(columns[0]):
                    raise InputError(
                        f"{path}: Labels_{name}_{part}.txt has {len(columns[-1]):,} rows, "
                        f"but Labels_{names[0]}_{part}.txt has {len(columns[0]):,}"
                    )
            parts.append(np.array(columns).T)
    return names, parts


def _is_one(content: bytes) -> np.ndarray:
    """For each word, whether it is `1`. The release holds a few stray values, which are not positive."""
    characters = np.frombuffer(b" " + content + b" ", np.uint8)
    space = characters <= ord(" ")
    starts = np.flatnonzero(space[:-1] & ~space[1:]) + 1
    return (characters[starts] == ord("1")) & space[starts + 1]


File = tuple[Path, str | None]  # a file, or a zip archive and the name of one in it


def _lines(files: Sequence[File], sizes: list[int]) -> Iterator[tuple[str, int, bytes]]:
    """Where each row is, and its text. Every file must have as many rows as the ground truth."""
    for (path, member), size in zip(files, sizes, strict=True):
        where, rows = f"{path}, {member}" if member else str(path), 0
        with _open_member(path, member) if member else open_binary(path) as stream:
            for number, line in enumerate(stream, 1):
                if not line.isspace():
                    rows += 1
                    yield where, number, line
        if rows != size:
            raise InputError(f"{where}: {rows:,} rows, but the ground truth has {size:,}")


@contextmanager
def _open_member(path: Path, member: str) -> Iterator[IO[bytes]]:
    with open_zip(path) as archive:
        names = [name for name in archive.namelist() if PurePosixPath(name).name == member]
        if not names:
            raise InputError(f"{path}: it holds no file {member}")
        with archive.open(names[0]) as stream:
            yield io.BufferedReader(cast(io.RawIOBase, stream), 2**20)  # a zip's own readline is slow


def _parsed(files: Sequence[File], sizes: list[int], rows: np.ndarray, width: int) -> Iterator[np.ndarray]:
    """The wanted rows as numbers, in blocks."""
    wanted, block = set(rows.tolist()), []
    for row, (where, number, line) in enumerate(_lines(files, sizes)):
        if row in wanted:
            try:
                block.append(np.loadtxt([line], np.int64, comments=None).reshape(width))
            except ValueError:
                raise InputError(f"{where}, line {number}: expected {width:,} whole numbers") from None
            if len(block) == BLOCK_ROWS:
                yield np.array(block, np.float64)
                block.clear()
    yield np.array(block, np.float64).reshape(-1, width)
