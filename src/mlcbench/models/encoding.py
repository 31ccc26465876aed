"""Objects as a tree of JSON and plain arrays. decoding.py is its inverse, case by case."""

import io
import sys
from collections import defaultdict, deque
from dataclasses import fields
from enum import Enum
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from mlcbench.methods.base import Method
from mlcbench.models.trust import stored_name

Node: TypeAlias = Any  # any JSON value
SCALARS = (str, int, float, bool, type(None))
# What a class's __reduce__ names when it asks for an empty object, to be filled with its state.
EMPTY_MAKERS = ("__newobj__", "newObj")


class Encoder:
    """Describes values as nodes, and gathers their arrays in `tensors`."""

    def __init__(self) -> None:
        self.tensors: dict[str, np.ndarray] = {}

    def node(self, value: Any) -> Node:
        """The value as JSON. Raises TypeError for what only pickle could store."""
        kind = type(value)
        if kind in SCALARS:
            return value
        if kind is list:
            return [item if type(item) in SCALARS else self.node(item) for item in value]
        if kind in (tuple, set):
            return {kind.__name__: self.node(list(value))}
        if kind is dict:
            if all(type(key) is str for key in value):
                return {"dict": dict(zip(value, self.node(list(value.values())), strict=True))}
            return {"keys": self.node(list(value)), "values": self.node(list(value.values()))}
        if kind in (bytes, bytearray):
            return {"bytes": self._stored(np.frombuffer(value, np.uint8))}
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, np.generic):
            return {"item": self._array(np.array(value))}
        if isinstance(value, np.dtype):
            return {"dtype": self._array(np.empty(0, value))}
        if kind is np.random.RandomState:
            return {"random_state": self.node(value.get_state(legacy=False))}
        if kind is np.random.Generator:
            return {"generator": self.node(value.bit_generator.state)}
        if sparse.issparse(value):
            rows = value if value.format == "csc" else value.tocsr()
            parts = [self._stored(part) for part in (rows.data, rows.indices, rows.indptr)]
            return {"sparse": kind.__name__, "parts": parts, "shape": list(map(int, value.shape))}
        if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
            return {"tensor": self._array(value.numpy(force=True)), "parameter": kind.__name__ == "Parameter"}
        if isinstance(value, type) or (callable(value) and hasattr(value, "__name__")):
            return {"global": stored_name(value)}
        return self._object(value)

    def _object(self, value: Any) -> Node:
        name = stored_name(type(value))
        if isinstance(value, Enum):
            return {"object": name, "arguments": [self.node(value.value)], "state": None}
        if isinstance(value, tuple):
            return {"record": name, "fields": self.node(list(value))}
        if isinstance(value, defaultdict):
            return {"defaultdict": self.node(dict(value)), "factory": self.node(value.default_factory)}
        if isinstance(value, dict | list | set | frozenset | deque):
            items = dict(value) if isinstance(value, dict) else list(value)
            return {"container": name, "items": self.node(items)}
        if isinstance(value, Method):
            state = dict(value.__getstate__())  # type: ignore[call-overload]
            parameters = {field.name: state.pop(field.name) for field in fields(value) if field.name in state}
            return {"object": name, "parameters": self.node(parameters), "state": self.node(state)}
        if isinstance(value, ModuleType):
            raise TypeError(f"the module {value.__name__}")
        recipe: Any = value.__reduce_ex__(2)
        if isinstance(recipe, str):  # a named constant, such as torch.float32
            return {"global": f"{type(value).__module__}:{recipe}"}
        maker, arguments, state = recipe[0], recipe[1], recipe[2] if len(recipe) > 2 else None
        if getattr(maker, "__name__", "").startswith("__pyx_unpickle"):  # a compiled class
            state, arguments = arguments[2] or state, []
        elif getattr(maker, "__name__", "") in EMPTY_MAKERS:
            if not (arguments := arguments[1:]):
                return {"object": name, "state": self.node(state)}
        else:
            name = stored_name(maker)
        return {"object": name, "arguments": self.node(list(arguments)), "state": self.node(state)}

    def _array(self, array: np.ndarray) -> Node:
        if isinstance(array, np.ma.MaskedArray):
            return {"masked": self._array(array.data), "mask": self._array(np.ma.getmaskarray(array))}
        if array.dtype == object:
            return {"objects": self.node(list(array.flat)), "shape": array.shape}
        if array.dtype.kind in "biuf" and array.dtype.isnative and array.itemsize <= 8:
            return {"array": self._stored(array), "shape": array.shape, "fortran": bool(np.isfortran(array))}
        npy = io.BytesIO()  # safetensors has no strings, dates or records
        np.save(npy, array, allow_pickle=False)
        return {"npy": self._stored(np.frombuffer(npy.getvalue(), np.uint8))}

    def _stored(self, array: np.ndarray) -> str:
        name = str(len(self.tensors))
        self.tensors[name] = np.ascontiguousarray(array)
        return name
