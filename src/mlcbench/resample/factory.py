"""A resampler from its name, or from a mapping such as `{method: mlsmote, k: 5}`."""

from dataclasses import fields
from typing import Any, TypeAlias

from mlcbench.errors import unknown_name
from mlcbench.registry import RESAMPLERS, import_target, target_of
from mlcbench.resample.base import Resampler

# A resampler's name, or a mapping of `method` and the resampler's parameters.
ResamplerSetting: TypeAlias = str | dict[str, Any]


def as_mapping(setting: ResamplerSetting) -> dict[str, Any]:
    """A new mapping for either form of the setting: `mlsmote` means `{method: mlsmote}`."""
    return {"method": setting} if isinstance(setting, str) else dict(setting)


def make_resampler(setting: ResamplerSetting, random_state: int = 0) -> Resampler:
    """The resampler that the setting names. `random_state` serves unless the setting has its own."""
    options = as_mapping(setting)
    name = options.pop("method", "")
    resampler = import_target(target_of(RESAMPLERS, "resampler", name))
    valid = [field.name for field in fields(resampler)]
    for key in options.keys() - valid:
        raise unknown_name(f"{name} parameter", key, valid)
    return resampler(**{"random_state": random_state, **options})
