"""`python -m mlcbench.stages ORDERS DONE LOG` runs the planned job that ends by touching the file DONE."""

import os
import pickle
import sys
import traceback
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NoReturn, TextIO

from mlcbench.errors import InputError
from mlcbench.protocol.isolation import FitStopped, isolated_each
from mlcbench.stages.execution import Worker
from mlcbench.study.tasks import Fit, Order, Orders


def main(orders_file: str, done: str, log: str) -> int:
    """Send the job's output to `log`, and only an error's message to the terminal. Gives the exit status."""
    orders: Orders = pickle.loads(Path(orders_file).read_bytes())
    job, worker = "/".join(Path(done).parts[-2:]), Worker(orders)
    with open(os.dup(2), "w", buffering=1) as terminal:
        try:
            if job in orders.batches:
                _do_batch(job, worker, Path(log), terminal)
            elif not _do(job, worker, Path(log), terminal):
                return 1
            Path(done).touch()
        except OSError as error:  # the disk may be full
            print(f"error: {job.replace('/', ' ')}: {error}", file=terminal)
            return 1
    return 0


def _do_batch(batch: str, worker: Worker, log: Path, terminal: TextIO) -> None:
    """Each task has a log and a file under `work/done` of its own, just as if it had run alone."""
    orders = worker.orders
    jobs = orders.batches[batch]
    logs = {job: log.parents[1] / f"{job}.log" for job in jobs}
    log.write_text("".join(f"See {path}\n" for path in logs.values()))

    def do(job: str) -> None:
        if not _do(job, worker, logs[job], terminal):
            exit_with(1)
        (orders.work / "done" / job).write_text(batch)

    waiting, first = [*jobs], pickle.loads(orders.by_job[jobs[0]]).task
    if isinstance(first, Fit) and not first.time_limit:
        # One process does all the fits. If it dies, this one goes on from that fit, and forks for each task.
        with suppress(FitStopped), closing(isolated_each(partial(do, job) for job in jobs)) as finished:
            for _ in finished:
                waiting.pop(0)
    for job in waiting:
        do(job)


def _do(job: str, worker: Worker, log: Path, terminal: TextIO) -> bool:
    """Whether Snakemake may start the jobs that wait for this one.

    Holding back a batch would hold back the sound tasks in it. So in a run with batches, an error is handed
    on from task to task in their folders, and only the last job fails.
    """
    orders = worker.orders
    order: Order = pickle.loads(orders.by_job[job])
    inherited = [path for need in order.needs if (path := Path(need, ".error")).exists()]
    try:
        with log.open("w") as stream:
            sys.stdout.flush()
            os.dup2(stream.fileno(), 1)
            os.dup2(stream.fileno(), 2)
        if inherited:
            order.folder.mkdir(parents=True, exist_ok=True)
            (order.folder / ".error").write_bytes(inherited[0].read_bytes())
            return order.task.stage != "figures"
        worker.execute(order)
    except Exception as error:
        message = f"error: {error}"
        if not isinstance(error, InputError):
            message = f"error: {job.replace('/', ' ')}: {type(error).__name__}: {error} (see {log})"
        is_noted = False
        with suppress(OSError):  # the disk may be full
            (order.folder / ".error").write_text(message)
            is_noted = True
            traceback.print_exc()
        if not (is_noted and orders.is_watched):
            print(message, file=terminal)
        return is_noted and bool(orders.batches) and order.task.stage != "figures"
    return True


def exit_with(status: int) -> NoReturn:
    """End at once. Every file is closed, and unloading the libraries takes longer than many jobs."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    exit_with(main(*sys.argv[1:]))
