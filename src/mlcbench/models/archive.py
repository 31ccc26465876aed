"""The container of a saved model: one safetensors file of plain arrays, text metadata and a checksum."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from mlcbench.errors import InputError
from mlcbench.paths import atomic

FORMAT_VERSION = 2


@dataclass
class Archive:
    """What a model file holds. The tensor `tree` is JSON that describes the objects and names the others."""

    metadata: dict[str, str]
    tensors: dict[str, np.ndarray]

    @property
    def version(self) -> int:
        """The format that it was written in."""
        return int(self.metadata["format_version"])

    def checksum(self) -> str:
        """SHA-256 of all else in the file. An editor can recompute it, so it shows damage only."""
        tensors = sorted(self.tensors.items())
        described = {name: [tensor.dtype.str, tensor.shape] for name, tensor in tensors}
        digest = sha256(json.dumps([self.metadata | {"checksum": ""}, described], sort_keys=True).encode())
        for _, tensor in tensors:
            digest.update(tensor.reshape(-1).view(np.uint8).data)
        return digest.hexdigest()

    def write(self, path: Path) -> None:
        """Write the file whole or not at all."""
        with atomic(path) as scratch:
            scratch.write_bytes(save(self.tensors, self.metadata | {"checksum": self.checksum()}))


@contextmanager
def opened(path: Path, *, tensors: bool = True) -> Iterator[Archive]:
    """Read a model file, or only its metadata. What fails in the block becomes a message about it."""
    if not path.is_file():
        raise InputError(f"{path}: {'a folder, not a model file' if path.is_dir() else 'no such file'}")
    try:
        with safe_open(path, "numpy") as file:
            archive = Archive(file.metadata() or {}, {})
            if not 1 <= archive.version <= FORMAT_VERSION:
                raise InputError(f"it has format version {archive.version}; upgrade mlcbench to read it")
            if tensors:
                archive.tensors = {name: file.get_tensor(name) for name in list(file.keys())}
        if tensors and archive.version > 1 and archive.metadata["checksum"] != archive.checksum():
            raise InputError("it is damaged: its contents do not match its checksum")
        yield archive
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {error}") from error.__cause__
    except Exception as error:  # a file can hold any values, so any error can come of it
        raise InputError(
            f"{path} is not an mlcbench model, or is damaged ({type(error).__name__}: {error!s:.200})"
        ) from error
