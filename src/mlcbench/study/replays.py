"""The jobs of a study's replays: protocols that let test labels flatter a method, run to see by how much.

They are ordinary train and evaluate jobs, but no cell of the study names them, so only the report's
section on them reads their results.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import cast

from mlcbench.errors import InputError, at, unknown_name
from mlcbench.protocol.recipe import Params
from mlcbench.study import tasks
from mlcbench.study.datasets import LARGE, PlannedData
from mlcbench.study.descriptions import describe_all, question_for
from mlcbench.study.jobs import Jobs
from mlcbench.study.methods import MethodPlanner
from mlcbench.study.settings import MethodEntry, ReplayEntry, Study
from mlcbench.study.tasks import ALL_ROWS, Cell, Folder

DRAWN_SPLITS = ("stratified", "random", "interleaved")  # the others have no place for an added row
DONE_FIRST = ("pca", "resample")  # what `resample_first` applies before the split


@dataclass(frozen=True)
class Fit:
    """A method's changed entry, and the data to fit it on."""

    entry: MethodEntry
    data: PlannedData


@dataclass(frozen=True)
class Wanted:
    """A replay before its fits are planned. A folder in place of a fit is the method's fair result."""

    place: str
    replay: tasks.Replay
    tries: dict[str, dict[str, Fit | Folder]]


class ReplayPlanner:
    """Plans replays of the fair `cells`. `planners` made those, and are by (data set, method)."""

    def __init__(
        self,
        cells: Sequence[Cell],
        planners: Mapping[tuple[str, str], MethodPlanner],
        data: Mapping[str, PlannedData],
        jobs: Jobs,
    ) -> None:
        self.cells = {(cell.dataset, cell.variant, cell.method): cell for cell in cells}
        self.planners, self.data, self.jobs = planners, data, jobs

    def plan(self, study: Study, file: Path) -> list[tasks.Replay]:
        """Add the jobs of every replay of the `study` that was read from `file`."""
        wanted: list[Wanted] = []
        for number, entry in enumerate(study.replays):
            with at(place := f"{file.name}: replays[{number}]"):
                _check_names(entry, study)
                found = [*self._wanted(number, entry, place)]
                if not found and not study.only.model_fields_set and len(self.data) == len(study.datasets):
                    raise InputError(f"{entry.methods[0]!r} runs on none of these data sets and variants")
            wanted += found

        def place_of(one: Wanted, fit: Fit) -> str:
            return f"{one.place}: {fit.entry.name} on {fit.data.name} with {fit.entry.params}"

        folder = file.absolute().parent
        fits = [(one, fit) for one in wanted for tried in one.tries.values() for fit in tried.values()]
        questions = {
            place_of(one, fit): question_for(fit.entry, study, folder)
            for one, fit in fits
            if isinstance(fit, Fit)
        }
        descriptions = describe_all(questions, folder, self.jobs.work, self.jobs.fingerprints)

        def evaluated(one: Wanted, fit: Fit | Folder) -> Folder:
            if isinstance(fit, Folder):
                return fit
            with at(place := place_of(one, fit)):
                planner = MethodPlanner(fit.entry, descriptions[place], study, folder, self.jobs)
                return planner.plan_cell(fit.data, one.replay.variant).evaluated

        return [
            replace(
                one.replay,
                tries={
                    setting: {name: evaluated(one, fit) for name, fit in tried.items()}
                    for setting, tried in one.tries.items()
                },
            )
            for one in wanted
        ]

    def _wanted(self, number: int, entry: ReplayEntry, place: str) -> Iterator[Wanted]:
        for dataset, variant in self._places(entry):
            names = [name for name in entry.methods if (dataset, variant, name) in self.cells]
            planners = [self.planners[dataset, name] for name in names]
            for group in [[one] for one in planners] if entry.kind == "best_on_test" else [planners]:
                if entry.kind == "resample_first":
                    tries = {"{}": self._resampled_first(group, dataset, variant)}
                else:
                    tries = self._settings(group, dataset, entry.setting)
                search = group[0].search_on(self.data[dataset])
                choices = (search.metrics, search.fallback, search.listed_metrics) if search else ()
                replay = tasks.Replay(number, dataset, variant, {}, [*filter(None, choices)])
                yield Wanted(place, replay, tries)

    def _places(self, entry: ReplayEntry) -> Iterator[tuple[str, str]]:
        """Where its first method runs. Unless it names variants, the whole data set stands for them."""
        for dataset, variant, method in self.cells:
            patterns = entry.variants or ([""] if (dataset, "", method) in self.cells else ["*"])
            is_named = method == entry.methods[0] and dataset in (entry.datasets or [dataset])
            if is_named and any(fnmatchcase(variant, pattern) for pattern in patterns):
                yield dataset, variant

    def _settings(
        self, planners: list[MethodPlanner], dataset: str, given: Params
    ) -> dict[str, dict[str, Fit | Folder]]:
        """The `given` setting, or each that the first method's search tries. All take their part of it."""
        known = [
            {*one.description.params, *one.description.grid}
            - (set() if one.description.resample else {"resample"})
            for one in planners
        ]
        for key in given:
            if not any(_outer(key) in names or key in names for names in known):
                raise InputError(f"setting: {unknown_name('parameter', key, sorted(set().union(*known)))}")
        tries: dict[str, dict[str, Fit | Folder]] = {}
        candidates, defaults = planners[0].description.candidates, planners[0].description.params
        if len(planners) > 1:  # a rival takes the first method's defaults too, of what the search varies
            varied = {key: defaults[key] for one in candidates for key in one if key in defaults}
            candidates = [varied | candidate for candidate in candidates]
        for setting in [given] if given else candidates:
            tried = tries[json.dumps(setting)] = {}
            for planner, names in zip(planners, known, strict=True):
                own = {key: value for key, value in setting.items() if _outer(key) in names or key in names}
                if len(planners) > 1 and not own and not any(_outer(key) == "resample" for key in setting):
                    raise InputError(
                        f"{planner.entry.name!r} would share no parameter; name some in `setting`"
                    )
                changes = {"params": planner.entry.params | own, "search": False}
                tried[planner.entry.name] = Fit(planner.entry.model_copy(update=changes), self.data[dataset])
        return tries

    def _resampled_first(
        self, planners: list[MethodPlanner], dataset: str, variant: str
    ) -> dict[str, Fit | Folder]:
        if not planners[0].description.resample:
            raise InputError(f"{planners[0].entry.name!r} has no resampler; list a method that has one first")
        tried: dict[str, Fit | Folder] = {}
        for planner in planners:
            entry, cell = planner.entry, self.cells[dataset, variant, planner.entry.name]
            tried[entry.name] = cell.evaluated
            if planner.description.resample:
                search = _after_split(entry.search) if isinstance(entry.search, dict) else entry.search
                changes = dict.fromkeys(DONE_FIRST) | {"params": _after_split(entry.params), "search": search}
                tried[entry.name] = Fit(entry.model_copy(update=changes), self._enlarged(cell))
        return tried

    def _enlarged(self, cell: Cell) -> PlannedData:
        """The cell's data set, resampled as a whole and then split."""
        data, train = self.data[cell.dataset], cast(tasks.Train, self.jobs[cell.trained[0]].task)
        split = cast(tasks.Split, self.jobs[data.splits[cell.variant]].task)
        if (kind := split.split.get("kind")) not in DRAWN_SPLITS:
            raise InputError(f"{data.name} has a {kind} split, which has no place for added rows")
        of_folds = tasks.ResampleFirst(**vars(self.jobs[cast(Folder, train.resampled)].task))
        task = replace(of_folds, split=None, folds=[ALL_ROWS], transformed=None)
        folder = self.jobs.add(task, [data.name, "optimistic"], LARGE)
        folds = self.jobs.add(replace(split, data=folder), [data.name, cell.variant, "optimistic", "split"])
        return replace(data, folder=folder, splits={cell.variant: folds}, has_text=False)


def _check_names(entry: ReplayEntry, study: Study) -> None:
    for what, names, known in (
        ("method that the study fits", entry.methods, [one.name for one in study.methods if not one.scores]),
        ("data set", entry.datasets, [one.name for one in study.datasets]),
    ):
        for name in sorted(set(names) - set(known)):
            raise unknown_name(what, name, known)


def _outer(key: str) -> str:
    """`resample` for `resample__k`."""
    return key.partition("__")[0]


def _after_split(values: Params) -> Params:
    return {key: value for key, value in values.items() if _outer(key) not in DONE_FIRST}
