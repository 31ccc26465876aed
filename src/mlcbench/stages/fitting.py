"""What the train stage's three kinds of job share: making the method, tuning it, and scoring rows."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.data.features import Features, Views, count_rows
from mlcbench.data.store import Blocks
from mlcbench.methods.base import Method
from mlcbench.methods.training import Training
from mlcbench.protocol.recipe import Params, build
from mlcbench.registry import import_target
from mlcbench.seeds import seed_global_generators


class Clock:
    """Wall time by activity, and the CPU time of all of them."""

    def __init__(self) -> None:
        self.seconds = {f"{name}_seconds": 0.0 for name in ("fit", "search", "predict", "cpu")}

    @contextmanager
    def __call__(self, activity: str) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        self.seconds[f"{activity}_seconds"] += time.perf_counter() - wall
        self.seconds["cpu_seconds"] += time.process_time() - cpu


def method_for(job: dict[str, Any], seed: int, chosen: Params | None = None) -> Method:
    files = job["files"]
    method = build(_with_paths(job["recipe"], files), seed, _with_paths(chosen, files))
    if job["own_code"]:
        seed_global_generators(seed)
    return method


def tune(job: dict[str, Any], raw: Training, seed: int) -> tuple[Params, dict[str, Any]]:
    """The best candidate, and the table of all that were tried."""
    # Loaded by name, so that untuned fits do not depend on the code of metrics.
    search = import_target("mlcbench.protocol.search:search")
    return search(lambda chosen: method_for(job, seed, chosen), raw, seed=seed, **job["search"])


def scored(method: Method, X: Features, labels: int) -> Blocks:
    scores, chosen = method.scores_and_decisions(X)
    if isinstance(scores, dict):
        return {"scores": Views({view: _checked(values) for view, values in scores.items()})}
    if chosen.shape != (count_rows(X), labels):
        raise ValueError(f"it gave shape {chosen.shape} for {count_rows(X)} rows and {labels} labels")
    return {"chosen": sparse.csr_matrix(chosen)} | ({} if scores is None else {"scores": _checked(scores)})


def _checked(scores: np.ndarray) -> np.ndarray:
    if not np.isfinite(scores).all():
        raise FloatingPointError("its scores hold NaN or an infinite value")
    return scores if scores.dtype.kind == "f" else scores.astype(np.float64)


def _with_paths(value: Any, files: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_paths(item, files) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_paths(item, files) for item in value]
    return files.get(value, value) if isinstance(value, str) else value
