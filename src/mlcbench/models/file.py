"""The model file: one safetensors file, with no pickle in it.

The tensor `tree` is JSON that describes the model's objects; arrays are the other tensors. Objects of
other libraries, such as scikit-learn's, are skops archives, also kept as tensors.
"""

import json
import os
from collections import OrderedDict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from scipy import sparse

from mlcbench import __version__
from mlcbench.errors import Declined, InputError
from mlcbench.methods.base import Method
from mlcbench.models.migration import papers, preparation, standard
from mlcbench.models.model import Model
from mlcbench.models.trust import Trust
from mlcbench.paths import atomic

FORMAT_VERSION = 1
UPGRADES = papers.UPGRADES | preparation.UPGRADES | standard.UPGRADES
SCALARS = (str, int, float, bool, type(None))
SPARSE = {
    kind.__name__: kind for kind in (sparse.csr_matrix, sparse.csr_array, sparse.csc_matrix, sparse.csc_array)
}


def save_model(model: Model | Method, path: str | os.PathLike[str]) -> None:
    """Save a Model, or a fitted method, whose labels are then called 0, 1, 2, ..."""
    if isinstance(model, Method):
        if not model.__sklearn_is_fitted__():
            raise InputError("only a fitted method can be saved")
        model = Model(model, [str(label) for label in model.classes_])
    tensors: dict[str, np.ndarray] = {}
    try:
        tree = _encode(model, tensors)
    except (TypeError, RuntimeError, ValueError) as error:
        raise Declined(
            f"part of it cannot be saved without pickle ({error}); leave that out in __getstate__"
        ) from error
    tensors["tree"] = np.frombuffer(json.dumps(tree).encode(), np.uint8)
    with atomic(Path(path)) as scratch:
        scratch.write_bytes(save(tensors, {"format_version": str(FORMAT_VERSION), "mlcbench": __version__}))


def load_model(
    path: str | os.PathLike[str], code: str | os.PathLike[str] = ".", trust: Iterable[str] = ()
) -> Model:
    """Open a saved model. It may use classes of mlcbench, scikit-learn, the files in the folder `code`
    and the packages named in `trust`; one that names anything else is refused."""
    try:
        with safe_open(path, "numpy") as file:
            version = int((file.metadata() or {})["format_version"])
            if version > FORMAT_VERSION:
                raise InputError(f"it has format version {version}; upgrade mlcbench to read it")
            model = _decode(
                json.loads(file.get_tensor("tree").tobytes()), file, Trust(Path(code), set(trust))
            )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except (SafetensorError, OSError, LookupError, TypeError, ValueError):
        model = None
    if not isinstance(model, Model):
        raise InputError(f"{path} is not an mlcbench model, or is damaged")
    return model


def _encode(value: Any, tensors: dict[str, np.ndarray]) -> Any:
    def stored(array: np.ndarray) -> str:
        name = str(len(tensors))
        tensors[name] = np.ascontiguousarray(array)
        return name

    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is list:
        return [_encode(item, tensors) for item in value]
    if kind in (tuple, set):
        return {kind.__name__: _encode(list(value), tensors)}
    if kind in (dict, OrderedDict):
        items = {"keys": _encode(list(value), tensors), "values": _encode(list(value.values()), tensors)}
        return items if kind is dict else {"ordered": items}
    if kind.__module__.startswith("torch") and kind.__name__ in ("Tensor", "Parameter"):
        return {
            "tensor": _encode(value.numpy(force=True), tensors),
            "parameter": kind.__name__ == "Parameter",
        }
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        return {"scalar": stored(np.array([value]))}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return {"array": stored(value), "shape": value.shape, "fortran": bool(np.isfortran(value))}
    if SPARSE.get(kind.__name__) is kind:
        parts = [stored(part) for part in (value.data, value.indices, value.indptr)]
        return {"sparse": kind.__name__, "parts": parts, "shape": [int(size) for size in value.shape]}
    if _is_plain_object(value):
        name = f"{kind.__module__}.{kind.__qualname__}"
        if isinstance(value, tuple):
            return {"record": name, "fields": _encode(list(value), tensors)}
        return {"object": name, "state": _encode(value.__getstate__() or {}, tensors)}
    import skops.io  # takes seconds to import, and most methods do without it

    return {"skops": stored(np.frombuffer(skops.io.dumps(value), np.uint8))}


def _is_plain_object(value: Any) -> bool:
    """Ours, a torch module, or an estimator of the user's: its attributes are all there is to it."""
    package = type(value).__module__.partition(".")[0]
    if package == "mlcbench" or any(base.__module__.startswith("torch.nn.") for base in type(value).__mro__):
        return True
    return (
        package != "sklearn"
        and hasattr(value, "fit")
        and hasattr(value, "__dict__")
        and not isinstance(value, type)
    )


def _decode(node: Any, file: Any, trust: Trust) -> Any:
    match node:
        case list():
            return [item if type(item) in SCALARS else _decode(item, file, trust) for item in node]
        case {"tuple": items}:
            return tuple(_decode(items, file, trust))
        case {"set": items}:
            return set(_decode(items, file, trust))
        case {"ordered": items}:
            return OrderedDict(_decode(items, file, trust))
        case {"tensor": array, "parameter": parameter}:
            import torch

            tensor = torch.tensor(_decode(array, file, trust))
            return torch.nn.Parameter(tensor, requires_grad=False) if parameter else tensor
        case {"keys": keys, "values": values}:
            return dict(zip(_decode(keys, file, trust), _decode(values, file, trust), strict=True))
        case {"scalar": name}:
            return file.get_tensor(name)[0]
        case {"array": name, "shape": shape, "fortran": fortran}:
            return np.asarray(file.get_tensor(name).reshape(shape), order="F" if fortran else "C")
        case {"sparse": kind, "parts": parts, "shape": shape}:
            matrix = SPARSE[kind](tuple(map(file.get_tensor, parts)), shape=tuple(shape))
            matrix.check_format()
            return matrix
        case {"record": name, "fields": fields}:
            return tuple.__new__(trust.class_named(name), _decode(fields, file, trust))
        case {"object": name, "state": state} if name in UPGRADES:
            return UPGRADES[name](_decode(state, file, trust))
        case {"object": name, "state": state}:
            instance: Any = object.__new__(trust.class_named(name))
            getattr(instance, "__setstate__", vars(instance).update)(_decode(state, file, trust))
            return instance
        case {"skops": name}:
            import skops.io

            data = file.get_tensor(name).tobytes()
            names = skops.io.get_untrusted_types(data=data)
            for untrusted in names:
                trust.class_named(untrusted)
            return skops.io.loads(data, trusted=names)
    return node
