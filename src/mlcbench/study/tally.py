"""How far a run has come, and how long the rest may take."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from mlcbench import progress
from mlcbench.study import tasks
from mlcbench.study.plan import Plan

STAGES = ("download", "preprocess", "resample", "train", "evaluate", "figures")


@dataclass
class Tracked:
    """A job of this run. It has a unit of work for each fit, or one in all if it fits nothing.

    title: what it works on, in the study's own names.
    kind: jobs of one kind are expected to take equally long for a unit.
    token: the file that appears as it ends, when the `next` of its batch begins.
    """

    task: tasks.Task
    folder: Path
    title: str
    kind: object
    log: Path
    token: Path
    next: "Tracked | None" = None
    started: float | None = None
    ended: float | None = None
    finished: int = 0  # units
    share: float = 0.0  # of the unit that is running
    positions: list[progress.Position] = field(default_factory=list)

    @property
    def units(self) -> int:
        """How many it has in all."""
        return len(self.task.folds) if isinstance(self.task, tasks.Fit) else 1

    @property
    def is_running(self) -> bool:
        """On a cluster, a job that waits in the queue counts too."""
        return self.started is not None and self.ended is None

    def end(self, now: float) -> None:
        """Count all its units as done."""
        self.started = now if self.started is None else self.started
        self.ended, self.finished = self.ended or now, self.units

    def look(self) -> None:
        """Read from its folder how far its fits are. Until its first fit begins, that holds older work."""
        if isinstance(self.task, tasks.Fit) and (self.folder / progress.FILE).exists():
            finished = sum(fold.file(self.folder, "run").exists() for fold in self.task.folds)
            self.positions, share = progress.read(self.folder), 0.0
            for position in reversed(self.positions):
                share = (position.number - 1 + share) / position.total
            self.share = max(share, self.share if finished == self.finished else 0)
            self.finished = finished

    def describe(self) -> str:
        """Such as `train auto on tickets: fit 2 of 5, epoch 3 of 20`."""
        fit = [("fit", min(self.finished + 1, self.units), self.units)] * (self.units > 1)
        where = ", ".join(f"{loop} {number} of {total}" for loop, number, total in [*fit, *self.positions])
        return f"{self.task.step.replace('_', ' ')} {self.title}".strip() + (where and f": {where}")


class Tally:
    """The jobs that a plan has to run, by `<stage>/<name>`. All times are in seconds, on one clock.

    `batches` are the Snakemake jobs that do several of them, one after the other.
    """

    def __init__(self, plan: Plan, batches: Mapping[str, list[str]]) -> None:
        titles, self.batches, work = _titles(plan), batches, plan.jobs.work
        self.jobs: dict[str, Tracked] = {}
        self.unplanned: dict[str, Tracked] = {}  # those that Snakemake may run all the same
        for folder in (*plan.publication.jobs, plan.figures):
            job = plan.jobs[tasks.Folder(folder)]
            task = job.task
            kind = task.step, repr(task.recipe) if isinstance(task, tasks.Fit) else "", _data_of(task)
            files = work.with_name("logs") / f"{job.key}.log", work / "done" / job.key
            tracked = Tracked(task, Path(folder), titles.get(folder, ""), kind, *files)
            (self.unplanned if job.receipt else self.jobs)[job.key] = tracked

    def start(self, name: str, now: float) -> list[Tracked]:
        """Snakemake has started its job of this name. Gives ours that it is to do."""
        names = self.batches.get(name, [name])
        if unplanned := {key: self.unplanned.pop(key) for key in names if key in self.unplanned}:
            self.jobs = self.jobs | unplanned
        batch = [self.jobs[key] for key in names if key in self.jobs]
        for job, following in pairwise(batch):
            job.next = following
        for job in batch[:1]:
            job.started = now
        return batch

    def look(self, now: float) -> None:
        """Read from the disk how far the running jobs are."""
        for job in self.running:
            while job.next and job.token.exists():
                job.end(now)
                job = job.next
                job.started = now
            job.look()

    @property
    def running(self) -> list[Tracked]:
        """The jobs that have started and not ended."""
        return [job for job in self.jobs.values() if job.is_running]

    def fits(self) -> tuple[int, int]:
        """How many are done, and how many there are."""
        jobs = [job for job in self.jobs.values() if isinstance(job.task, tasks.Fit)]
        return sum(job.finished for job in jobs), sum(job.units for job in jobs)

    def seconds_left(self, now: float) -> float | None:
        """At the pace of each kind of job so far, or of all fits for a kind that has not begun."""
        spent, done = defaultdict[object, float](float), defaultdict[object, float](float)
        left = defaultdict[tuple[object, str], float](float)
        for job in self.jobs.values():
            work = min(job.finished + job.share, job.units)
            left[job.kind, job.task.stage] += job.units - work
            if job.started is not None:
                for key in job.kind, job.task.stage:
                    spent[key] += (job.ended or now) - job.started
                    done[key] += work
        if not done["train"]:
            return None
        total = 0.0
        for (kind, stage), units in left.items():
            usual = spent[stage] / max(done[stage], 1)
            total += units * (spent[kind] / done[kind] if done[kind] else max(usual, spent[kind]))
        return total / max(len(self.running), 1)

    def status(self, now: float) -> str:
        """Such as `train: 12 of 40 fits done, about 3 min left`."""
        stages = {job.task.stage for job in self.running or self.jobs.values() if job.ended is None}
        has_begun = any(job.started is not None for job in self.jobs.values() if job.task.stage == "train")
        (done, fits), left = self.fits(), self.seconds_left(now)
        stage = (
            "train" if has_begun and "train" in stages else min(stages, key=STAGES.index, default=STAGES[-1])
        )
        words = stage + f": {done:,} of {fits:,} fits done" * bool(fits)
        return words + (f", about {duration(left)} left" if left and done < fits else "")


def duration(seconds: float) -> str:
    """Such as `40 s`, `12 min` or `2.5 h`."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def _data_of(task: tasks.Task) -> tasks.Folder | None:
    return task.data if isinstance(task, tasks.OnFolds | tasks.Split) else None


def _titles(plan: Plan) -> dict[str, str]:
    figures = plan.jobs[plan.figures].task
    assert isinstance(figures, tasks.Figures)
    datasets = {folder: name for name, folder in figures.data.items()}
    titles: dict[str, str] = {}
    named = [(cell.evaluated, cell.method, cell.dataset, cell.variant) for cell in figures.cells]
    for replay in figures.replays:
        tried = (pair for methods in replay.tries.values() for pair in methods.items())
        named += [(folder, f"{method} (replay)", replay.dataset, replay.variant) for method, folder in tried]
    for evaluated, method, dataset, variant in reversed(named):  # a shared job goes by its first name
        evaluation = plan.jobs[evaluated].task
        assert isinstance(evaluation, tasks.Evaluate)
        title = f"{method} on {dataset}" + (variant and f", {variant}")
        titles |= dict.fromkeys((*evaluation.trained, *evaluation.validated, evaluated), title)
    titles |= {model.fitted: f"{model.method} on {model.dataset}" for model in figures.models}
    for folder, job in plan.jobs.items():
        if isinstance(task := job.task, tasks.Validate) and task.trained:
            titles[folder] = titles.get(task.trained, "")
        elif isinstance(task, tasks.Download):
            titles[folder] = task.entry.name
        titles.setdefault(folder, datasets.get(_data_of(task) or folder, ""))
    return titles
