"""The numeric matrices of a MATLAB file, version 4 to 7.3."""

import io
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.data.files import read_bytes
from mlcbench.data.limits import check_size, check_unpacked
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import Matrix

_NUMERIC = {"double", "single", "logical", "sparse"} | {
    f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)
}
_MATRIX, _SPARSE_CLASS, _COMPLEX_FLAG = 14, 5, 0x800
_ELEMENT_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}


class MatlabFile:
    """`shapes` lists the variables without unpacking them; `file[name]` is an array or a CSR matrix."""

    def __init__(self, path: Path) -> None:
        self.path, self.content = path, read_bytes(path)
        self.is_hdf5 = b"\x89HDF" in (self.content[:4], self.content[512:516])
        self.cells = 0
        with self._explained():
            listed = self._list_hdf5() if self.is_hdf5 else self._list_classic()
        self.shapes = {name: shape for name, shape in listed.items() if len(shape) == 2 and min(shape) > 0}

    def describe(self) -> str:
        listed = [f"{name} ({rows}x{columns})" for name, (rows, columns) in self.shapes.items()]
        return ", ".join(listed[:30]) or "no numeric matrix"

    def __getitem__(self, name: str) -> Matrix:
        check_size(f"{self.path}, {name}", max(self.shapes[name]))
        with self._explained():
            matrix = self._read_hdf5(name) if self.is_hdf5 else self._read_classic(name)
            if matrix.dtype.kind not in "biuf":
                raise InputError(f"{self.path}: {name} does not hold real numbers")
            if sparse.issparse(matrix):
                if matrix.format == "csc":
                    matrix.check_format()  # SciPy trusts the indices from here on
                matrix = sparse.csr_matrix(matrix)
                matrix.sum_duplicates()
            return matrix

    def _list_classic(self) -> dict[str, tuple[int, ...]]:
        from scipy.io import whosmat

        _check_elements(self.content)
        variables = whosmat(io.BytesIO(self.content))
        self.kinds = {name: kind for name, _, kind in variables}
        return {name: tuple(map(int, shape)) for name, shape, kind in variables if kind in _NUMERIC}

    def _read_classic(self, name: str) -> Matrix:
        from scipy.io import loadmat

        if self.kinds[name] not in ("sparse", "logical"):  # a logical matrix may be sparse too
            self._count(name, prod(self.shapes[name]))
        return loadmat(io.BytesIO(self.content), variable_names=[name])[name]

    def _list_hdf5(self) -> dict[str, tuple[int, ...]]:
        import h5py

        self.hdf5 = h5py.File(io.BytesIO(self.content))
        shapes: dict[str, tuple[int, ...]] = {}
        for name in self.hdf5:
            if not isinstance(self.hdf5.get(name, getlink=True), h5py.HardLink):
                continue
            item = self.hdf5[name]
            kind = item.attrs.get("MATLAB_class", "double")
            if (kind.decode() if isinstance(kind, bytes) else kind) not in _NUMERIC:
                continue
            if "MATLAB_sparse" in item.attrs:
                shapes[name] = (int(item.attrs["MATLAB_sparse"]), self._stored(item, "jc").size - 1)
            elif isinstance(item, h5py.Dataset):
                shapes[name] = item.shape[::-1]  # MATLAB stores by columns
        return shapes

    def _read_hdf5(self, name: str) -> Matrix:
        def array(group: Any, key: str) -> np.ndarray:
            self._count(name, self._stored(group, key).size)
            return group[key][()]

        item = self.hdf5[name]
        if "MATLAB_sparse" not in item.attrs:
            return array(self.hdf5, name).T
        if "data" not in item:
            return sparse.csc_matrix(self.shapes[name])
        return sparse.csc_matrix(
            tuple(array(item, key).ravel() for key in ("data", "ir", "jc")), self.shapes[name]
        )

    def _stored(self, group: Any, key: str) -> Any:
        """An HDF5 array whose content is in this file. The format also lets one point into other files."""
        import h5py

        if (
            not isinstance(group.get(key, getlink=True), h5py.HardLink)
            or group[key].external
            or group[key].is_virtual
        ):
            raise InputError(f"{self.path}: {key} is stored in another file")
        return group[key]

    def _count(self, name: str, cells: int) -> None:
        self.cells += cells
        check_unpacked(f"{self.path}, {name}", self.cells, self.path.stat().st_size)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from scipy.io.matlab import MatReadError

        damage = (
            ArithmeticError,
            AttributeError,
            LookupError,
            MatReadError,
            OSError,
            RuntimeError,
            TypeError,
        )
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except InputError:
            raise
        except (*damage, UnboundLocalError, ValueError, struct.error, zlib.error) as error:
            raise InputError(f"{self.path}: not a MATLAB file, or a damaged one ({error})") from None


def _check_elements(content: bytes) -> None:
    """SciPy crashes on a version 5 matrix with a damaged tag, and no checksum guards an uncompressed one."""
    order = {b"IM": "<", b"MI": ">"}.get(content[126:128])
    position = 128
    while order and position + 8 < len(content):
        kind, size = struct.unpack_from(f"{order}II", content, position)
        start, position = position + 8, position + 8 + size
        flags = struct.unpack_from(f"{order}I", content, start + 8)[0] if kind == _MATRIX and size else 0
        if _SPARSE_CLASS <= flags & 0xFF <= 15:
            start += 16
            for _ in range(3 + 2 * (flags & 0xFF == _SPARSE_CLASS) + bool(flags & _COMPLEX_FLAG)):
                tag, length = struct.unpack_from(f"{order}II", content, start)
                if tag & 0xFFFF not in _ELEMENT_TYPES:
                    raise ValueError(f"byte {start} starts no element of a matrix")
                start += 8 if tag >> 16 else 8 + length + -length % 8
