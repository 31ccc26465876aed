"""Runs a job's fits in a child process, so that an error, a hang or a kill costs only that fit."""

import errno
import multiprocessing
import os
import resource
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa

from mlcbench.data.store import read_table, write_table
from mlcbench.errors import Declined
from mlcbench.stages.folds import fold_file

Record: TypeAlias = dict[str, Any]
Fit: TypeAlias = Callable[[int, int], Record]

SETTLED = ("ok", "declined")  # another try would change nothing
RUN_SCHEMA = pa.schema(
    [("repeat", pa.int32()), ("fold", pa.int32()), ("status", pa.string()), ("reason", pa.string())]
    + [(f"{name}_seconds", pa.float64()) for name in ("fit", "search", "predict", "cpu")]
    + [("peak_memory_mb", pa.float64()), ("parameters", pa.string()), ("chosen", pa.string())]
    + [("seed", pa.int64()), ("device", pa.string())]
    + [(name, pa.int64()) for name in ("train_rows", "test_rows", "rows_added", "rows_dropped")]
    + [("hidden_share", pa.float64())]
)


def read_run(folder: str | Path, repeat: int, fold: int) -> Record | None:
    path = fold_file(folder, "run", repeat, fold)
    return read_table(path).to_pylist()[0] if path.exists() else None


def supervise(fit: Fit, job: dict[str, Any], folder: Path) -> bool:
    """Record the outcome of every fold that has none yet. True if any failed."""
    waiting = [fold for fold in job["folds"] if (read_run(folder, *fold) or {}).get("status") not in SETTLED]
    failed = False
    while waiting:
        results, sender = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(target=_work, args=(fit, waiting, sender))
        child.start()
        sender.close()
        try:
            while waiting and not results.closed:
                record = _await(results, child, job["time_limit"])
                repeat, fold = waiting.pop(0)
                print(f"repeat {repeat}, fold {fold}: {record['status']} {record['reason']}", flush=True)
                table = pa.Table.from_pylist([record | {"repeat": repeat, "fold": fold}], RUN_SCHEMA)
                write_table(fold_file(folder, "run", repeat, fold), table)
                failed |= record["status"] not in SETTLED
        finally:
            child.kill()
            child.join()
    return failed


def _await(results: Connection, child: Any, time_limit: float | None) -> Record:
    try:
        if results.poll(time_limit):
            return results.recv()
        _kill_descendants(child.pid)
        status, reason = "timeout", f"it ran past the time limit of {time_limit:g} s"
    except EOFError:
        child.join()
        status, reason = "failed", f"its process ended with status {child.exitcode}"
        if child.exitcode == -signal.SIGKILL:
            status, reason = "killed", "its process was killed, most likely for lack of memory"
        elif child.exitcode < 0:
            reason = f"its process crashed with {signal.Signals(-child.exitcode).name}"
    results.close()
    return {"status": status, "reason": reason}


def _kill_descendants(pid: int) -> None:
    import psutil

    for process in psutil.Process(pid).children(recursive=True):
        process.kill()


def _work(fit: Fit, folds: list[list[int]], sender: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    for repeat, fold in folds:
        try:
            record = {"status": "ok", "reason": ""} | fit(repeat, fold)
        except Exception as error:
            record = _outcome(error)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            2**20 if sys.platform == "darwin" else 2**10
        )
        sys.stdout.flush()
        sender.send(record | {"peak_memory_mb": peak})


def _outcome(error: Exception) -> Record:
    if isinstance(error, Declined):
        return {"status": "declined", "reason": str(error)}
    if not (isinstance(error, OSError) and error.errno == errno.ENOSPC):
        traceback.print_exc()
    if isinstance(error, FloatingPointError):
        return {"status": "diverged", "reason": str(error)}
    if isinstance(error, MemoryError):
        return {"status": "killed", "reason": f"it ran out of memory. {error}".strip()}
    return {"status": "failed", "reason": f"{type(error).__name__}: {error}"[:1000]}


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
