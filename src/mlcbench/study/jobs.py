"""The jobs of a study: each one's folder, and whether what the folder holds is still right."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass, replace
from math import inf
from pathlib import Path

from pydantic import BaseModel

from mlcbench.cache.fingerprints import Fingerprints, digest
from mlcbench.cache.receipts import DependencyLists, Receipt, input_digests, read_receipt
from mlcbench.errors import InputError
from mlcbench.study.tasks import Declared, Fit, Folder, Task

DOWNLOADS = "results/_data"


@dataclass(frozen=True)
class Request:
    """What a job asks of Snakemake. `runtime` is in minutes; jobs of one `group` may share a submission."""

    threads: int = 1
    mem_mb: int = 4000
    runtime: int = 120
    gpu: int = 0
    gpu_partition: str | None = None
    priority: int = 50
    group: bool = True


@dataclass(frozen=True)
class Job:
    """A planned task.

    name: the folder's name, and from the second time that it is made, a number. Snakemake runs a job until
        `work/done/<stage>/<name>` exists, so a new name has it run again, and planning deletes nothing.
    receipt: None if the job is to run.
    """

    task: Task
    folder: Folder
    name: str
    needs: list[Folder]
    request: Request
    receipt: Receipt | None

    @property
    def key(self) -> str:
        """`<stage>/<name>`."""
        return f"{self.task.stage}/{self.name}"


class Jobs(dict[Folder, Job]):
    """The jobs of one study by their folders, each after those that it needs.

    small_data: the read jobs of the data sets whose tasks are quick enough to be done in batches.
    """

    def __init__(self, work: Path, fingerprints: Fingerprints) -> None:
        self.work, self.fingerprints = work, fingerprints
        self.lists = DependencyLists(work / "used", fingerprints)
        self.small_data: set[Folder] = set()
        self._identities: dict[int, tuple[object, str, list[Folder]]] = {}
        self._times_made: dict[str, int] = {}
        for token in work.glob("done/*/*"):
            name, _, number = token.name.partition("~")
            with suppress(ValueError):
                self._times_made[name] = max(int(number or 1), self._times_made.get(name, 0))

    def add(self, task: Task, label: Iterable[str], request: Request = Request()) -> Folder:
        """Plan a task, unless an equal one is planned, and give its folder. `label` begins that name."""
        parts = [self._identified(getattr(task, field.name)) for field in fields(task) if field.compare]
        found = dict.fromkeys(folder for _, folders in parts for folder in folders)
        key = digest(" ".join([task.step, *(identity for identity, _ in parts)]))[:16]
        words = (re.sub(r"[^\w=+.-]+", "_", part, flags=re.ASCII)[:40] for part in label if part)
        name = f"{'.'.join(words).lstrip('.-')}.{key}"
        folder = Folder(f"{DOWNLOADS if task.stage == 'download' else self.work / task.stage}/{name}")
        if folder not in self:
            receipt = self._valid_receipt(Path(folder), found)
            number = self._times_made.get(name, 0) + (receipt is None)
            name = f"{name}~{number}" if number > 1 else name
            self[folder] = Job(task, folder, name, [*found], request, receipt)
        elif _time_limit(task) > _time_limit(self[folder].task):  # a shared fit gets the longest
            self[folder] = replace(self[folder], task=task, request=request)
        return folder

    def batch_of(self, job: Job) -> str:
        """The batch that last did this job, which its file under `work/done` names; "" if it ran alone."""
        with suppress(OSError, ValueError), open(f"{self.work}/done/{job.key}") as token:
            return token.read()
        return ""

    def behind(self, last: Folder) -> list[Folder]:
        """The jobs that this one waits for. The others, such as the split of an unused variant, never run."""
        needed = set(self[last].needs)
        for folder in reversed(self):
            needed.update(self[folder].needs if folder in needed else ())
        return [folder for folder in self if folder in needed]

    def declare(self, path: Path) -> Declared:
        """A file or folder of the user's, with its hash."""
        content = self.fingerprints.tree(str(path))
        if content is None:
            raise InputError(f"{path}: {'it cannot be read' if os.path.exists(path) else 'no such file'}")
        return Declared(str(path), content)

    def _identified(self, value: object) -> tuple[str, list[Folder]]:
        """A hash of a task's field, and the folders in it. Hundreds of tasks share most of their values."""
        if id(value) not in self._identities:
            found: dict[Folder, None] = {}
            self._identities[id(value)] = value, digest(repr(_identity(value, found))), [*found]
        return self._identities[id(value)][1:]

    def _valid_receipt(self, folder: Path, needs: Iterable[Folder]) -> Receipt | None:
        earlier = [self[need].receipt for need in needs]
        receipt = read_receipt(folder) if all(earlier) else None
        holds = receipt and self.lists.still_holds(folder, receipt, input_digests(filter(None, earlier)))
        return receipt if holds else None


def _time_limit(task: Task) -> float:
    return task.time_limit if isinstance(task, Fit) and task.time_limit else inf


def _identity(value: object, folders: dict[Folder, None]) -> object:
    """Plain data that tells two tasks apart. It gathers the `folders` that it meets."""
    match value:
        case Folder():
            folders[value] = None
        case str() | int() | float() | None:
            pass
        case Path():
            return value.name  # a file counts by its content, wherever it lies
        case BaseModel():
            return _identity(dict(value), folders)
        case Mapping():  # in order, which matters for views and may for a parameter
            return {key: _identity(item, folders) for key, item in value.items()}
        case list() | tuple():
            return [_identity(item, folders) for item in value]
        case _ if is_dataclass(value):
            compared = {field.name: getattr(value, field.name) for field in fields(value) if field.compare}
            return type(value).__name__, _identity(compared, folders)
    return value
