"""A method as a study file gives it: building it, and checking it before any job starts."""

import json
import math
import random
from dataclasses import asdict
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from mlcbench.errors import InputError
from mlcbench.methods.base import Method
from mlcbench.methods.factory import find_class, make_method
from mlcbench.methods.plugin import Plugin

Params: TypeAlias = dict[str, Any]

MAX_CANDIDATES = 10_000


def build(recipe: Params, seed: int = 0, chosen: Params | None = None) -> Method:
    """The method with the study's settings, then the entry's, then those that a search chose."""
    method = make_method(recipe["target"], random_state=seed)
    for key, value in (*recipe["study_wide"].items(), *recipe["chain"].items()):
        setattr(method, key, {**(method.tokens or {}), **value} if key == "tokens" else value)
    return method.set_params(**_restored(recipe["params"])).set_params(**_restored(chosen or {}))


def _restored(value: Any) -> Any:
    """Undo `json_safe` of the study's settings."""
    if isinstance(value, dict):
        return {key: _restored(item) for key, item in value.get("__pairs__", value.items())}
    return [_restored(item) for item in value] if isinstance(value, list) else value


def parameters_of(method: Method) -> Params:
    """Every parameter but the seed, ready for JSON."""
    params = method.get_params()
    if isinstance(method, Plugin):
        del params["target"]
        params |= params.pop("arguments")
    params.pop("random_state")
    return json.loads(json.dumps(params, default=repr))


def describe(recipe: Params, space: bool | Params, budget: int | None, seed: int) -> Params:
    """What the plan needs to know of a method. Raises InputError for a mistake in its entry."""
    plain = make_method(recipe["target"])
    applies = {
        "pca": plain.text_as != "tokens",
        "tokens": plain.text_as == "tokens",
        "device": hasattr(plain, "device"),
    }
    recipe = recipe | {
        "study_wide": {key: value for key, value in recipe["study_wide"].items() if applies[key]}
    }
    method = build(recipe)
    suggested = []
    if space is True:
        space = _not_fixed(method.search_space, recipe)
        suggested = [_not_fixed(point, recipe) for point in method.suggested]
    candidates = _candidates(recipe, suggested, space or {}, budget, seed)
    built = [build(recipe, chosen=candidate) for candidate in candidates]
    for candidate in built:
        _check(candidate)
    resamplers = [each.resample for each in built if each.resample]
    return {
        "recipe": recipe,
        "params": parameters_of(method),
        "preparation": asdict(method.preparation()),
        "candidates": candidates,
        "resamplers": list(
            dict.fromkeys(each if isinstance(each, str) else each["method"] for each in resamplers)
        ),
        "resample": method.resample,
        "takes": list(method.takes),
        "retrieval": method.retrieval,
        **{key: getattr(method, key) for key in ("basis", "source", "masks_unknown", "heavy")},
    }


def _not_fixed(values: Params, recipe: Params) -> Params:
    """What the entry sets is not searched."""
    fixed = recipe["params"].keys() | recipe["chain"].keys()
    return {key: value for key, value in values.items() if fixed.isdisjoint({key, key.partition("__")[0]})}


def _candidates(
    recipe: Params, suggested: list[Params], space: Params, budget: int | None, seed: int
) -> list[Params]:
    """The defaults, the suggested settings, then the grid: as many distinct ones as the budget allows."""
    size = math.prod(map(len, space.values()))
    if min(size, budget or size) > MAX_CANDIDATES:
        raise InputError(
            f"search: {size:,} settings is past the limit of {MAX_CANDIDATES:,}; give a smaller budget"
        )
    # A larger budget tries the same points first.
    draws = random.Random(seed)
    order = (
        range(size)
        if budget is None or budget > size
        else (draws.randrange(size) for _ in range(100 * budget))
    )
    found: dict[str, Params] = {}
    for point in chain([{}], suggested, (_grid_point(space, index) for index in order)):
        if len(found) == budget:
            break
        found.setdefault(_identity(build(recipe, chosen=point)), point)
    return list(found.values())


def _grid_point(space: Params, index: int) -> Params:
    point = {}
    for key, values in reversed(space.items()):
        index, position = divmod(index, len(values))
        point[key] = values[position].item() if isinstance(values[position], np.generic) else values[position]
    return point


def _identity(method: Method) -> str:
    # Through float, so that 1 and 1.0 are one setting.
    return json.dumps(json.loads(json.dumps(parameters_of(method)), parse_int=float), sort_keys=True)


def _check(method: Method) -> None:
    for key, value in method.get_params().items():
        if key == "base" and isinstance(value, str) and ":" in value:
            find_class(value)
    method.check_settings()
    if isinstance(method, Plugin):
        try:
            method.build()
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"making {method.target} failed: {type(error).__name__}: {error}") from None
