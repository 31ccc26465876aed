"""`python -m mlcbench.stages ORDERS DONE LOG` runs the planned job that ends by touching the file DONE."""

import gc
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

# Their tasks run in a child, so that a crash is handed on like any error. Fits have their own supervisor.
GUARDED_STAGES = ("preprocess", "resample", "evaluate")
# Python's own 700 has a batch or a report spend several percent of its time looking for cycles.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main(orders_file: str, done: str, log: str) -> int:
    """Send the job's output to `log`, and only an error's message to the terminal. Gives the exit status."""
    orders: Orders = pickle.loads(Path(orders_file).read_bytes())
    name = "/".join(Path(done).parts[-2:])
    with open(os.dup(2), "w", buffering=1) as terminal:
        try:
            if not SnakemakeJob(name, orders, Path(log), terminal).run():
                return 1
            Path(done).touch()
        except OSError as error:  # the disk may be full
            print(f"error: {name.replace('/', ' ')}: {error}", file=terminal)
            return 1
    return 0


class SnakemakeJob:
    """One task, or a batch. There each has a log and a file under `work/done`, as if it had run alone.

    Holding back a batch would hold back the sound tasks in it. So in a run with batches, an error is handed
    on from task to task in their folders, and only the last job fails.
    """

    def __init__(self, name: str, orders: Orders, log: Path, terminal: TextIO) -> None:
        self.name, self.orders, self.terminal, self.worker = name, orders, terminal, Worker(orders)
        self.logs = {name: log}
        if name in orders.batches:
            self.logs = {key: log.parents[1] / f"{key}.log" for key in orders.batches[name]}
            log.write_text("".join(f"See {path}\n" for path in self.logs.values()))

    def run(self) -> bool:
        """Do its tasks. Gives whether Snakemake may start the jobs that wait for this one."""
        waiting = [*self.logs]
        task = self._order(waiting[0]).task
        if self.name in self.orders.batches or task.stage == "figures":
            gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        if isinstance(task, Fit) and not task.time_limit and self.name in self.orders.batches:
            # One process does all the fits. If it dies, this one goes on from there, and forks for each task.
            with suppress(FitStopped):
                if not self._do_in_a_child(waiting):
                    return False
        elif self.orders.batches and task.stage in GUARDED_STAGES:
            while waiting:
                try:
                    return self._do_in_a_child(waiting)
                except FitStopped as stop:
                    if not self._note_error(waiting[0], stop.reason):
                        return False
                    self._mark_done(waiting.pop(0))
        return all(map(self._do, waiting))

    def _do_in_a_child(self, waiting: list[str]) -> bool:
        """Tasks leave `waiting` as they end. If the process dies, FitStopped concerns the first one left."""
        with closing(isolated_each(partial(self._do, key) for key in waiting)) as results:
            for may_go_on in results:
                if not may_go_on:
                    return False
                waiting.pop(0)
        return True

    def _do(self, key: str) -> bool:
        order = self._order(key)
        inherited = [path for need in order.needs if (path := Path(need, ".error")).exists()]
        try:
            with self.logs[key].open("w") as stream:
                sys.stdout.flush()
                os.dup2(stream.fileno(), 1)
                os.dup2(stream.fileno(), 2)
            if inherited:
                order.folder.mkdir(parents=True, exist_ok=True)
                (order.folder / ".error").write_bytes(inherited[0].read_bytes())
                if order.task.stage == "figures":
                    return False
            else:
                self.worker.execute(order)
        except Exception as error:
            with suppress(OSError):  # the disk may be full
                traceback.print_exc()
            problem = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            if not self._note_error(key, problem):
                return False
        self._mark_done(key)
        return True

    def _note_error(self, key: str, problem: InputError | str) -> bool:
        """Gives whether the error is handed on."""
        order, message = self._order(key), f"error: {problem}"
        if not isinstance(problem, InputError):
            message = f"error: {key.replace('/', ' ')}: {problem} (see {self.logs[key]})"
        is_noted = False
        with suppress(OSError):  # the disk may be full
            (order.folder / ".error").write_text(message)
            is_noted = True
        if not (is_noted and self.orders.is_watched):
            print(message, file=self.terminal)
        return is_noted and bool(self.orders.batches) and order.task.stage != "figures"

    def _mark_done(self, key: str) -> None:
        if self.name in self.orders.batches:
            (self.orders.work / "done" / key).write_text(self.name)

    def _order(self, key: str) -> Order:
        return pickle.loads(self.orders.by_job[key])


def exit_with(status: int) -> NoReturn:
    """End at once. Every file is closed, and unloading the libraries takes longer than many jobs."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    exit_with(main(*sys.argv[1:]))
