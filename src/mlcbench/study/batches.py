"""Which tasks share a Snakemake job. On small data, starting a job costs more than doing its task."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain

from mlcbench.cache.fingerprints import digest
from mlcbench.study import tasks
from mlcbench.study.jobs import Job, Jobs
from mlcbench.study.tasks import Folder

FEWEST_TASKS = 40  # with fewer to do, batches would save a second or two
MOST_GROUPS = 100  # in one batch, which holds a file open for each task; macOS allows 256


def batches(jobs: Jobs, wanted: Sequence[str], cores: int | None) -> dict[str, list[Folder]]:
    """Each Snakemake job by `<stage>/<name>`, with the folders of its tasks in the order of their doing.

    A finished task stays in the batch that did it, as Snakemake would run a batch with a new name. Of the
    others among those `wanted`, each kind is shared out among the `cores`; None, for a cluster, leaves them.
    """
    found: dict[str, list[Folder]] = defaultdict(list)
    kinds: dict[Hashable, dict[Folder, list[Folder]]] = defaultdict(lambda: defaultdict(list))
    for folder in map(Folder, wanted):
        job = jobs[folder]
        if job.receipt:
            found[jobs.batch_of(job) or job.key].append(folder)
        elif cores and (kind := _kind(job, jobs)):
            # A fit and the one that validates it form a group.
            group = (isinstance(job.task, tasks.Validate) and job.task.trained) or folder
            kinds[kind, job.request.threads, job.request.mem_mb][group].append(folder)
    if cores and sum(len(group) for groups in kinds.values() for group in groups.values()) >= FEWEST_TASKS:
        for groups in kinds.values():
            for batch in _shared_out([*groups.values()], cores, jobs):
                found[_name([jobs[folder] for folder in batch])] = batch
    placed = {folder for batch in found.values() for folder in batch}
    return found | {job.key: [folder] for folder, job in jobs.items() if folder not in placed}


def _kind(job: Job, jobs: Jobs) -> Hashable | None:
    """Tasks of one kind load the same code, so sharing a process ties none to another's. None stays alone."""
    task = job.task
    if isinstance(task, tasks.Read):
        return task.reader if job.folder in jobs.small_data else None
    is_small = isinstance(task, tasks.Split | tasks.OnFolds) and task.data in jobs.small_data
    if not (is_small and job.request.group) or getattr(task, "encoded", None):  # vectors stay in a process
        return None
    match task:
        case tasks.Train() | tasks.Validate() if task.split:
            return None if task.recipe.own_packages else repr([task.recipe, task.search, task.time_limit])
        case tasks.Transform():
            return task.step, repr(task.preparation), getattr(task, "resampler", "")
        case tasks.Split() | tasks.Evaluate():
            return task.step
    return None


def _shared_out(groups: list[list[Folder]], cores: int, jobs: Jobs) -> Iterator[list[Folder]]:
    count = min(len(groups), cores * math.ceil(len(groups) / MOST_GROUPS / cores))
    # Neighbours on the same folds share what they read.
    groups.sort(key=lambda group: jobs[group[0]].needs)
    for first in range(count):
        # Validation loads the code of metrics and splits, on which the fits before it do not depend.
        yield sorted(chain(*groups[first::count]), key=lambda folder: jobs[folder].task.step == "validate")


def _name(batch: list[Job]) -> str:
    if len(batch) == 1:
        return batch[0].key
    label = batch[0].key.rpartition(".")[0]
    return f"{label}.and_{len(batch) - 1}_more.{digest(' '.join(job.key for job in batch))[:16]}"
