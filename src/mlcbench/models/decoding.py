"""Objects from the tree that encoding.py wrote, or that anyone edited: nothing in it is taken on faith."""

import io
from collections import defaultdict, deque
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.errors import InputError
from mlcbench.models import scikit_learn
from mlcbench.models.encoding import SCALARS, Node
from mlcbench.models.trust import BUILT_FROM_ARGUMENTS, Trust, is_ours, package_of

SPARSE = {
    f"{form}_{kind}": getattr(sparse, f"{form}_{kind}")
    for form in ("csr", "csc", "coo", "bsr", "dia", "dok", "lil")
    for kind in ("matrix", "array")
}
BIT_GENERATORS = {
    name: getattr(np.random, name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
}


class Decoder:
    """Builds the values that nodes describe, as far as `trust` allows."""

    def __init__(self, tensors: dict[str, np.ndarray], trust: Trust) -> None:
        self.tensors, self.trust = tensors, trust
        self.estimators = scikit_learn.Inspector(trusted="sklearn" in trust.packages)

    def value(self, node: Node) -> Any:
        """The value of one node. Each tensor serves once, so no check is undone through a shared array."""
        match node:
            case list():
                return [item if type(item) in SCALARS else self.value(item) for item in node]
            case {"dict": items}:
                return dict(zip(items, self.value(list(items.values())), strict=True))
            case {"keys": keys, "values": values}:
                return dict(zip(self.value(keys), self.value(values), strict=True))
            case {"tuple": items}:
                return tuple(self.value(items))
            case {"set": items}:
                return set(self.value(items))
            case {"defaultdict": items, "factory": factory}:
                return defaultdict(self.value(factory), self.value(items))
            case {"container": name, "items": items}:
                return _container(self.trust.class_named(name), self.value(items))
            case {"record": name, "fields": fields}:
                return tuple.__new__(self.trust.class_named(name), self.value(fields))
            case {"global": name}:
                return self.trust.global_named(name)
            case {"object": name} if self.estimators.skips(name):
                return None
            case {"object": name}:
                return self._object(name, node)
            case dict():
                return self._numbers(node)
        return node

    def _numbers(self, node: Node) -> Any:
        match node:
            case {"array": name, "shape": shape, "fortran": fortran}:
                return np.asarray(self.tensors.pop(name).reshape(shape), order="F" if fortran else "C")
            case {"npy": name}:
                return np.lib.format.read_array(
                    io.BytesIO(self.tensors.pop(name).tobytes()), allow_pickle=False
                )
            case {"objects": items, "shape": shape}:
                return np.fromiter(self.value(items), object).reshape(shape)
            case {"masked": data, "mask": mask}:
                return np.ma.MaskedArray(self._numbers(data), self._numbers(mask))
            case {"item": array}:
                return self._numbers(array)[()]
            case {"dtype": array}:
                return self._numbers(array).dtype
            case {"bytes": name}:
                return self.tensors.pop(name).tobytes()
            case {"sparse": kind, "parts": parts, "shape": shape}:
                form = sparse.csc_array if kind.startswith("csc") else sparse.csr_array
                matrix = form(tuple(map(self.tensors.pop, parts)), shape=tuple(shape))
                check_sparse(matrix)
                return SPARSE[kind](matrix)
            case {"random_state": state}:
                state = self.value(state)
                generator = np.random.RandomState(_bit_generator(state))
                generator.set_state(state)
                return generator
            case {"generator": state}:
                return np.random.Generator(_bit_generator(self.value(state)))
            case {"tensor": array, "parameter": parameter}:
                torch = self.trust.torch()
                tensor = torch.tensor(self._numbers(array))
                return torch.nn.Parameter(tensor, requires_grad=False) if parameter else tensor
        raise ValueError(f"a node with the keys {', '.join(node)}")

    def _object(self, name: str, node: Node) -> Any:
        kind = self.trust.class_named(name)
        trusted = self.trust.covers(name)
        arguments, state = self.value(node.get("arguments")), self.value(node["state"])
        if "parameters" in node:
            state = self.value(node["parameters"]) | state
        if scikit_learn.is_tree(kind):
            return self.estimators.tree(kind, arguments, state)
        if arguments is None:
            instance = kind.__new__(kind)
        elif trusted or name in BUILT_FROM_ARGUMENTS or issubclass(kind, Enum):
            instance = kind(*arguments)
        else:
            raise self.trust.refusal(name, f"it calls {name!r}")
        if state is not None:
            self._fill(instance, state, trusted)
        self.estimators.check(instance)
        return instance

    def _fill(self, instance: Any, state: Any, trusted: bool) -> None:
        kind = type(instance)
        if isinstance(state, dict):
            state = scikit_learn.without_version(state)
            if not trusted:
                check_attributes(kind, state)
            if "torch" not in self.trust.packages and "torch" in map(package_of, kind.__mro__):
                _check_torch_module(kind, state)
        elif not trusted and package_of(getattr(kind, "__setstate__", dict)) in (
            "builtins",
            "sklearn",
            "torch",
        ):
            raise ValueError(f"the state of a {kind.__name__} is not a mapping")
        if hasattr(kind, "__setstate__") and not is_ours(kind):
            instance.__setstate__(state)
        else:
            vars(instance).update(state)


def check_attributes(kind: type, names: Any) -> None:
    """Refuse attributes that would hide a method of the class, or join one of Python's or NumPy's protocols.

    A class's plain values, such as `cut`, may be overridden, except those of scikit-learn's, some of which
    choose compiled code.
    """
    parameters = getattr(kind, "__dataclass_fields__", {})
    for name in names:
        owner = next((owner for owner in kind.__mro__ if name in vars(owner)), object)
        hidden = vars(owner).get(name)
        if name in parameters or isinstance(hidden, property | cached_property):
            continue
        if (
            name.startswith("__")
            or callable(hidden)
            or hasattr(hidden, "__get__")
            or package_of(owner) == "sklearn"
        ):
            raise InputError(f"it would replace {kind.__name__}.{name}, which a model file may not do")


def check_sparse(matrix: sparse.csr_array | sparse.csc_array) -> None:
    """Raise ValueError unless every index lies within the matrix."""
    # SciPy skips its full check of a matrix that claims to be empty.
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():
        raise ValueError("a sparse matrix's rows are out of order")
    matrix.check_format(full_check=True)


def _check_torch_module(kind: type, state: dict[str, Any]) -> None:
    for name, value in state.items():
        if (name.endswith("_hooks") and value) or (name == "_compiled_call_impl" and value is not None):
            raise InputError(f"its {kind.__name__} has hooks; if you trust the file, add --trust torch")
        if name in ("_parameters", "_buffers", "_modules"):  # their keys act as attributes
            check_attributes(object, value)


def _container(kind: Any, items: Any) -> Any:
    if not issubclass(kind, dict | list | set | frozenset | deque):
        raise ValueError(f"{kind.__name__} is not a container")
    if hasattr(kind, "__getattr__"):  # its keys act as attributes
        check_attributes(object, items)
    if not issubclass(kind, dict):
        return kind(items)
    mapping = kind.__new__(kind)
    for key, item in items.items():
        mapping[key] = item
    return mapping


def _bit_generator(state: dict[str, Any]) -> np.random.BitGenerator:
    # NumPy does not check a generator's position in its buffer.
    if (
        not 0 <= state["state"].get("pos", 0) <= len(state["state"].get("key", ()))
        or state.get("buffer_pos", 0) < 0
    ):
        raise ValueError("a random generator's position is outside its state")
    generator: np.random.BitGenerator = BIT_GENERATORS[state["bit_generator"]](0)
    generator.state = state
    return generator
