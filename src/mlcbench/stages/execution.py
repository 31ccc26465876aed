"""Around every job: keep what still holds in its folder, watch what it uses, and write its receipt."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from mlcbench.cache.fingerprints import Fingerprints, Used, files_in
from mlcbench.cache.journal import CHANGED, JOURNAL, Account, Journal
from mlcbench.cache.receipts import (
    RECEIPT,
    DependencyLists,
    Receipt,
    damaged,
    described,
    fold_of,
    input_digests,
    read_receipt,
)
from mlcbench.cache.recorder import Recorder
from mlcbench.errors import InputError
from mlcbench.numerics.threads import grant_threads
from mlcbench.paths import add_user_code, lock
from mlcbench.protocol.isolation import between_steps
from mlcbench.registry import import_target
from mlcbench.study import tasks
from mlcbench.study.tasks import Folder, Order, Orders, Outcome

# Tables of names. A task holds the entries that it uses, so a new entry reruns no other.
TABLES = ("registry.py", "evaluate/registry.py", "data/readers/registry.py")
# Dependencies of these kinds were certainly read, and no other job has reason to write them.
CERTAIN = ("module", "code", "file", "declared")


class Worker:
    """Does the orders of one process. Each also depends on the code that those before it have loaded."""

    def __init__(self, orders: Orders) -> None:
        self.orders, self.fingerprints = orders, Fingerprints(orders.search_path, orders.environment)
        self._recorder: Recorder | None = None
        self._loaded: Used = {}
        self._modules = 0  # how many were loaded when the recorder last looked
        grant_threads(orders.cores_per_fit)

    def execute(self, order: Order) -> None:
        """Do what is left of the order's task."""
        task, began = order.task, _cpu_seconds()
        lock(order.folder, wait=True)  # a job of a killed run may still be finishing
        folder, lists = order.folder, DependencyLists(self.orders.work / "used", self.fingerprints)
        inputs = input_digests(_receipt_of(need) for need in order.needs)
        receipt, journal = read_receipt(folder), Journal(folder / JOURNAL)
        if receipt and not order.afresh and lists.still_holds(folder, receipt, inputs):
            return  # the jobs before it were redone, to the same effect
        if isinstance(task, tasks.Figures):
            _refuse_mixed_results(task.publication.jobs, lists)

        if isinstance(task, tasks.Download):  # raw files are the same whichever code fetched them
            for name in damaged(folder, receipt.outputs) if receipt else ():
                (folder / name).unlink(missing_ok=True)
            outcome, account = _run(task, folder), journal.account()
            _check_declared(task, self.fingerprints)
        else:
            earlier = lists.account(receipt) if receipt else journal.account()
            may_resume = isinstance(task, tasks.Fit) and not order.afresh
            can_resume = may_resume and earlier and not lists.changes(earlier.used)
            kept = _clear(folder, earlier if can_resume else None, inputs)
            unsteady = [key for key, found in earlier.used.items() if found == CHANGED] if earlier else []
            journal.append(**kept._asdict())
            outcome, account = self._recorded(task, folder, journal, unsteady)

        files = (
            name for path in files_in(str(folder)) if "/." not in (name := path.removeprefix(str(folder)))
        )
        names = sorted({name[1:] for name in files} - {RECEIPT})
        names += [os.path.relpath(path, folder) for path in outcome.published]
        used, outputs = lists.store(account.used), described(folder, names, account.outputs)
        Receipt(outcome.failed, used, inputs, outputs, _cpu_seconds() - began).write(folder)
        journal.path.unlink(missing_ok=True)

    def _recorded(
        self, task: tasks.Task, folder: Path, journal: Journal, unsteady: list[str]
    ) -> tuple[Outcome, Account]:
        journal.append(used=self._loaded)
        recorder = self._recorder = self._recorder or self._start_recording(task, journal, unsteady)
        recorder.journal, recorder.state.quiet = journal, False
        try:
            for file in task.files:
                recorder.watch("declared", file.path)
            _check_declared(task, self.fingerprints)  # after `watch`, which answers for any later change
            for path in task.named if isinstance(task, tasks.Fit) else ():
                recorder.watch("named", path)
            outcome = _run(task, folder)
        finally:
            recorder.settle()
            recorder.state.quiet, account = True, journal.account()
            for dependency in (
                [key for key in recorder.seen if key.startswith("declared:")] if task.files else ()
            ):
                recorder.seen.remove(dependency)
                recorder.watched.pop(dependency, None)
            self._loaded = {
                key: found for key, found in account.used.items() if key in recorder.seen or key == "python:"
            }
        return outcome, account

    def _start_recording(self, task: tasks.Task, journal: Journal, unsteady: list[str]) -> Recorder:
        own_packages, work = task.recipe.own_packages if isinstance(task, tasks.Fit) else (), self.orders.work
        ignored = [work, work.with_name("logs"), work.parents[1] / "_data"]
        untracked = () if isinstance(task, tasks.Figures) else TABLES
        recorder = Recorder(journal, self.fingerprints, own_packages, ignored, untracked, unsteady)
        recorder.start()
        between_steps(partial(self._settle, recorder))
        if own_packages:
            add_user_code(self.orders.study_folder)
        else:
            _start_arrow_without_pandas()
        return recorder

    def _settle(self, recorder: Recorder) -> None:
        """Going through every module takes as long as a small fit, so it waits for a reason."""
        has_news = recorder.own_packages or recorder.watched or len(sys.modules) != self._modules
        if has_news and not recorder.state.quiet:
            self._modules = len(sys.modules)
            recorder.settle()


def _run(task: tasks.Task, folder: Path) -> Outcome:
    print(f"{task.step}: {folder}", flush=True)
    if isinstance(task, tasks.Fit):  # a user's code may change the working folder
        earlier = {name: path for name, path in vars(task).items() if isinstance(path, Folder)}
        anchored: dict[str, Any] = {name: Folder(os.path.abspath(path)) for name, path in earlier.items()}
        task, folder = replace(task, **anchored), folder.absolute()
    return import_target(f"mlcbench.stages.{task.step}:run")(task, folder) or Outcome()


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _receipt_of(folder: str) -> Receipt:
    if not (receipt := read_receipt(Path(folder))):
        raise InputError(f"{folder} was deleted or damaged during this run; run the study again")
    return receipt


def _check_declared(task: tasks.Task, fingerprints: Fingerprints) -> None:
    for file in task.files:
        if fingerprints.tree(file.path) != file.digest:
            raise InputError(f"{file.path} changed after this run started; run the study again")


def _refuse_mixed_results(jobs: Sequence[str], lists: DependencyLists) -> None:
    """A report must not set a result from before an edit beside one from after it."""
    for folder in jobs:
        for dependency in lists.changes_in(_receipt_of(folder).used):
            kind, _, name = dependency.partition(":")
            # What is absent here may lie on the disk of another cluster node.
            if kind in CERTAIN and lists.fingerprints.current(dependency):
                raise InputError(f"{name} changed during this run; run the study again to redo what used it")


def _clear(folder: Path, earlier: Account | None, inputs: dict[str, str]) -> Account:
    """Empty the folder, but for `earlier`'s intact folds with unchanged inputs. Gives their account."""
    kept, lost = Account({}, {}, inputs), None
    if earlier and earlier.inputs.get("") == inputs[""]:
        lost = {"", *map(fold_of, damaged(folder, earlier.outputs))}
        lost |= {fold for fold in inputs if earlier.inputs.get(fold) != inputs[fold]}
        outputs = {name: file for name, file in earlier.outputs.items() if fold_of(name) not in lost}
        kept = Account(earlier.used, outputs, inputs)
    # The account goes last, so that it still speaks for whatever a kill leaves behind.
    for path in sorted(folder.iterdir(), key=lambda path: path.name in (RECEIPT, JOURNAL)):
        if path.is_dir():  # a fold's checkpoints
            if lost is None or fold_of(path.name) in lost:
                shutil.rmtree(path)
        elif path.name != ".lock" and path.name not in kept.outputs:
            path.unlink()
    return kept


def _start_arrow_without_pandas() -> None:
    """Wherever pandas is installed, pyarrow imports it on first use: 0.2 s, or half of a small job.

    The server cannot do this for all jobs, as pyarrow would then not know the frames of a user's code.
    """

    class NoPandas:
        def find_spec(self, name: str, path: object = None, target: object = None) -> None:
            if name == "pandas":
                raise ModuleNotFoundError(name)

    sys.meta_path.insert(0, NoPandas())
    import numpy as np
    import pyarrow as pa

    pa.array(np.zeros(1))
    pa.array([""])
    sys.meta_path.pop(0)
