"""Threads for work that releases the GIL, and whose result does not depend on their number."""

import os
from concurrent.futures import ThreadPoolExecutor

_granted = 1


def grant_threads(count: int) -> None:
    """Let this process's pools have at least so many. BLAS and torch get no more: their sums would change."""
    global _granted
    _granted = count


def thread_pool() -> ThreadPoolExecutor:
    """As many threads as OMP_NUM_THREADS says, which Snakemake sets for a job; or else one for each core."""
    return ThreadPoolExecutor(max(_granted, int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)))
