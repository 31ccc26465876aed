"""A resampler from its name, or from a mapping such as `{method: mlsmote, k: 5}`."""

from dataclasses import fields
from typing import Any

from mlcbench.errors import unknown_name
from mlcbench.registry import RESAMPLERS, import_target, target_of
from mlcbench.resample.base import Resampler


def make_resampler(setting: str | dict[str, Any], random_state: int = 0) -> Resampler:
    options = {"method": setting} if isinstance(setting, str) else dict(setting)
    name = options.pop("method", "")
    resampler = import_target(target_of(RESAMPLERS, "resampler", name))
    valid = [field.name for field in fields(resampler)]
    for key in options.keys() - valid:
        raise unknown_name(f"{name} parameter", key, valid)
    return resampler(**{"random_state": random_state, **options})
