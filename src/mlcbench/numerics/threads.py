"""Threads for work that releases the GIL."""

import os
from concurrent.futures import ThreadPoolExecutor


def thread_pool() -> ThreadPoolExecutor:
    """As many threads as OMP_NUM_THREADS says, which Snakemake sets for a job; or else one for each core."""
    return ThreadPoolExecutor(int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1))
