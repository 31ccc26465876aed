"""What every benchmark shares: timing, real data, and the record of one comparison."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mlcbench.data.catalogue import mirror_folders


class Unavailable(Exception):
    """A benchmark's data or peer is missing. The message says how to get it."""


@dataclass(frozen=True)
class Comparison:
    """`peer / ours` should reach `target`. Both are costs, so less is better.

    A time has a target only if a user would wait a second or more on one of the two sides.
    """

    what: str
    ours: float
    peer: float
    peer_name: str
    target: float | None = None
    unit: str = "s"
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer / self.ours


def use_one_thread() -> None:
    """For the numerical libraries that are loaded from now on, here and in the processes that start here."""
    for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{pool}_NUM_THREADS"] = "1"


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several calls, which other processes disturb less than the wall clock."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def mirrored(path: str) -> Path:
    """A raw file from the mirror folders, such as `tabular/delicious/delicious.arff`."""
    for folder in mirror_folders():
        if (folder / path).exists():
            return folder / path
    raise Unavailable(f"{path} is in no folder of MLCBENCH_DATA")
