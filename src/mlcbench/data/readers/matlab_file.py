"""The numeric matrices of a MATLAB file, version 4 to 7.3."""

import io
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.data.features import Matrix
from mlcbench.data.files import read_bytes
from mlcbench.data.limits import check_size, check_unpacked
from mlcbench.errors import InputError

_NUMERIC = {"double", "single", "logical", "sparse"} | {
    f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)
}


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
                matrix.check_format()  # SciPy trusts the indices from here on
                matrix = sparse.csr_matrix(matrix)
                matrix.sum_duplicates()
            return matrix

    def _list_classic(self) -> dict[str, tuple[int, ...]]:
        from scipy.io import whosmat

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
        except (*damage, UnboundLocalError, ValueError, zlib.error) as error:
            raise InputError(f"{self.path}: not a MATLAB file, or a damaged one ({error})") from None
