"""Building a method from its recipe, and describing it before any job starts."""

import json
import math
import random
from dataclasses import asdict, replace
from itertools import chain

import numpy as np

from mlcbench.errors import InputError
from mlcbench.methods.base import Method
from mlcbench.methods.factory import find_class, make_method
from mlcbench.methods.plugin import Plugin
from mlcbench.protocol.recipe import Description, Params, Recipe, with_paths
from mlcbench.resample.factory import as_mapping
from mlcbench.seeds import seed_global_generators

MAX_CANDIDATES = 10_000
MERGED = ("tokens", "encoders")  # an entry replaces only the keys that it gives
WORD_VECTORS = "tokens__vectors"
INHERITED_BASES = ("reconstructed", "stand-in")


def build(recipe: Recipe, seed: int = 0, chosen: Params | None = None) -> Method:
    """The method with its preset, then the study's settings, the entry's, and those `chosen` by a search."""
    params, chosen = with_paths([recipe.params, chosen or {}], recipe.paths)
    preset = {key: value for key, value in (recipe.study_wide | params | chosen).items() if key == "preset"}
    method = make_method(recipe.target, random_state=seed, **preset)
    for key, value in (*recipe.study_wide.items(), *recipe.chain.items()):
        if key != "preset":
            setattr(method, key, {**(getattr(method, key) or {}), **value} if key in MERGED else value)
    method.set_params(**params).set_params(**chosen)
    if recipe.paths:
        method.set_params(**with_paths(method.locations(), recipe.paths))
        if (pinned := with_paths(used := method.encoders_used(), recipe.paths)) != used:
            method.encoders = (method.encoders or {}) | pinned
    if recipe.own_packages:
        seed_global_generators(seed)
    return method


def parameters_of(method: Method) -> Params:
    """Every parameter but the seed, ready for JSON."""
    params = method.get_params()
    if isinstance(method, Plugin):
        del params["target"]
        params |= params.pop("arguments")
    params.pop("random_state")
    return json.loads(json.dumps(params, default=repr))


def describe(recipe: Recipe, space: bool | Params, budget: int | None, seed: int) -> Description:
    """Raises InputError for a mistake in the method's entry.

    `space` is the entry's search space, or whether to use the method's own. `budget` limits the candidates,
    which are drawn with `seed`.
    """
    plain = make_method(recipe.target)
    reads_tokens = plain.text_as == "tokens"
    applies = {"pca": not reads_tokens, "tokens": reads_tokens, "encoders": True} | {
        key: hasattr(plain, key) for key in ("device", "preset")
    }
    if hasattr(plain, "uses_device"):  # that depends on its parameters
        applies["device"] = getattr(build(replace(recipe, study_wide={}, paths={})), "uses_device", True)
    study_wide = {key: value for key, value in recipe.study_wide.items() if applies[key]}
    if "encoders" in study_wide and not plain.encodes_text:
        study_wide["encoders"] = study_wide["encoders"] | {"text": None}
    paths, recipe = recipe.paths, replace(recipe, study_wide=study_wide, paths={})
    method, suggested = build(recipe), []
    if space is True:
        space = _not_fixed(method.default_search(), recipe)
        suggested = [_not_fixed(point, recipe) for point in method.suggested]
    grid = {key: [*map(_plain, values)] for key, values in (space or {}).items()}
    candidates = _candidates(recipe, suggested, grid, budget, seed)
    built = [build(recipe, chosen=candidate) for candidate in candidates]
    if paths and recipe.own_packages:  # its constructor may open them
        checked = [build(replace(recipe, paths=paths), chosen=candidate) for candidate in candidates]
    else:
        checked = built
    for candidate in checked:
        _check(candidate)
    # A user's class may as well write to a path as read it, so its jobs find out which.
    located = [
        (key, name)
        for candidate in built
        for key, name in candidate.locations().items()
        if key == WORD_VECTORS or not recipe.own_packages
    ]
    return Description(
        recipe=recipe,
        params=parameters_of(method),
        preparation=asdict(method.preparation()),
        resample=as_mapping(method.resample) if method.resample else None,
        grid=grid,
        candidates=candidates,
        resamplers=[*dict.fromkeys(as_mapping(each.resample)["method"] for each in built if each.resample)],
        locations=[*dict.fromkeys(name for _, name in located)],
        hub_names=[name for key, name in located if key != WORD_VECTORS],
        encoders=[*dict.fromkeys(pair for each in built for pair in each.encoders_used().items())],
        takes=tuple(method.takes),
        retrieval=method.retrieval,
        basis=_basis_of(method),
        source=method.source,
        masks_unknown=method.masks_unknown,
        held_out_for=[*dict.fromkeys(getattr(each, "held_out_for", None) for each in built)],
        heavy=method.heavy,
        heavy_on_large_data=method.heavy_on_large_data,
    )


def _basis_of(method: Method) -> str:
    """A user's class is theirs unless it says otherwise, or inherits a basis that warns the reader."""
    lineage = type(method).__mro__
    declaring = next(each for each in lineage if "basis" in vars(each))
    own, declared = (each.__module__.partition(".")[0] != "mlcbench" for each in (lineage[0], declaring))
    return "yours" if own and not declared and method.basis not in INHERITED_BASES else method.basis


def _plain(value: object) -> object:
    value = value.item() if isinstance(value, np.generic) else value
    try:
        json.dumps(value)
    except TypeError:
        raise InputError(f"search: {value!r:.60} is not a number, text, list or mapping") from None
    return value


def _not_fixed(values: Params, recipe: Recipe) -> Params:
    """What the entry sets is not searched."""
    fixed = recipe.params.keys() | recipe.chain.keys()
    return {key: value for key, value in values.items() if fixed.isdisjoint({key, key.partition("__")[0]})}


def _candidates(
    recipe: Recipe, suggested: list[Params], space: Params, budget: int | None, seed: int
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
        point[key] = values[position]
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
