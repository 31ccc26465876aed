"""The numeric matrices of a MATLAB file, version 4 to 7.3, also those inside cells and structs."""

import io
import struct
import tempfile
import warnings
import zlib
from collections.abc import Iterator
from math import prod
from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.data.files import plain_name, read_bytes
from mlcbench.data.limits import check_size, check_unpacked
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import Matrix

_LISTED = 30  # variables in a message
# From MathWorks' "MAT-File Format", version 5.
_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_NUMBER_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_SPARSE_CLASS, _ARRAY_CLASSES, _COMPLEX_FLAG = 5, range(4, 16), 0x800


class MatlabFile:
    """`file[name]` is an array or a CSR matrix. Names are as in MATLAB: `X`, `train.X`, `views{2}`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with warnings.catch_warnings(action="ignore"):
                self.matrices = _read(path)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # SciPy and h5py raise a dozen kinds on a damaged file
            raise InputError(f"{path}: not a MATLAB file, or a damaged one ({error})") from None
        self.shapes: dict[str, tuple[int, int]] = {name: m.shape for name, m in self.matrices.items()}

    def describe(self) -> str:
        """The variables with their sizes, for a message."""
        listed = [f"{name} ({rows}x{columns})" for name, (rows, columns) in self.shapes.items()]
        return ", ".join(listed[:_LISTED]) or "no numeric matrix"

    def __getitem__(self, name: str) -> Matrix:
        if name not in self.matrices:
            raise InputError(f"{self.path}: no numeric matrix is named {name!r}. It has {self.describe()}")
        return self.matrices[name]


def _read(path: Path) -> dict[str, Matrix]:
    from pymatreader import read_mat, whosmat

    content = read_bytes(path)
    with tempfile.NamedTemporaryFile() as unpacked:  # pymatreader takes only the name of a plain file
        plain = path
        if plain_name(path).name != path.name:
            (plain := Path(unpacked.name)).write_bytes(content)
        is_hdf5 = b"\x89HDF" in (content[:4], content[512:516])
        cells = _cells_in_hdf5(content, path) if is_hdf5 else _cells_in_classic(content, path)
        check_unpacked(path, cells, path.stat().st_size)
        listed = whosmat(plain)
        for name, shape, _ in listed:
            check_size(f"{path}, {name}", max(shape, default=0))
        dense = sum(prod(shape) for _, shape, kind in listed if kind not in ("sparse", "logical"))
        check_unpacked(path, dense, path.stat().st_size)
        variables = read_mat(plain)
    matrices: dict[str, Matrix] = {}
    for name, shape, _ in listed:
        value = variables.get(name)
        if isinstance(value, np.ndarray | int | float) and len(shape) == 2 and np.size(value) == prod(shape):
            value = np.reshape(value, shape)  # pymatreader drops dimensions of length one
        matrices |= _matrices(name, value)
    return matrices


def _matrices(name: str, value: object) -> Iterator[tuple[str, Matrix]]:
    """Every matrix of real numbers in a variable. A cell of equally long vectors gives one, row by row."""
    if isinstance(value, dict):
        for field in sorted(value):
            yield from _matrices(f"{name}.{field}", value[field])
    elif isinstance(value, list):
        shapes = {getattr(item, "shape", ()) for item in value}
        if len(shapes) == 1 and len(shapes.pop()) == 1:
            yield from _matrices(name, np.array(value))
        else:
            for number, item in enumerate(value, 1):
                yield from _matrices(f"{name}{{{number}}}", item)
    elif isinstance(value, sparse.csc_array) and value.dtype.kind in "biuf":
        check_size(name, max(value.shape))
        value.check_format()  # SciPy trusts the indices from here on
        matrix = sparse.csr_matrix(value)
        matrix.sum_duplicates()
        yield name, matrix
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.ndim in (1, 2) and value.size:
        yield name, value.reshape(len(value), -1)


def _cells_in_hdf5(content: bytes, path: Path) -> int:
    """How many values a file of version 7.3 declares. HDF5 also lets it point into other files."""
    import h5py

    sizes: list[int] = []
    elsewhere: list[str] = []

    def visit(name: str, link: object) -> None:
        item = file[name] if isinstance(link, h5py.HardLink) else None
        if item is None or (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)):
            elsewhere.append(name)
        sizes.append(getattr(item, "size", 0) or 0)

    with h5py.File(io.BytesIO(content)) as file:
        file.visititems_links(visit)
    if elsewhere:
        raise InputError(f"{path}: {elsewhere[0]} is stored in another file")
    return sum(sizes)


def _cells_in_classic(content: bytes, path: Path) -> int:
    """About how many values an older file declares, with eight unpacked bytes counted as one.

    The tags of its numbers are checked on the way, as SciPy crashes on a damaged one.
    """
    order = {b"IM": "<", b"MI": ">"}.get(content[_HEADER_BYTES - 2 : _HEADER_BYTES])
    position, awaited, cells = _HEADER_BYTES, 0, 0
    while order and position + 8 <= len(content):
        kind, size = struct.unpack_from(f"{order}II", content, position)
        if awaited and kind & 0xFFFF not in _NUMBER_TYPES:
            raise ValueError(f"byte {position} starts no element of a matrix")
        position, awaited = position + 8, max(awaited - 1, 0)
        if kind == _COMPRESSED:
            tag = zlib.decompressobj().decompress(content[position : position + 2**10], 8)
            cells += struct.unpack(f"{order}II", tag)[1] // 8
            position += size
        elif kind == _MATRIX and size:  # its elements follow: flags, dimensions, name, indices and values
            flags = struct.unpack_from(f"{order}I", content, position + 8)[0]
            if flags & 0xFF in _ARRAY_CLASSES:
                awaited = 4 + 2 * (flags & 0xFF == _SPARSE_CLASS) + bool(flags & _COMPLEX_FLAG)
        elif not kind >> 16:  # a small element lies within its tag
            position += size + -size % 8
    return cells
