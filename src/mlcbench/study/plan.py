"""Every job of a study. Any mistake in the study is found here, before a job starts."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from mlcbench.cache.fingerprints import Fingerprints, digest
from mlcbench.errors import InputError, at, unknown_name
from mlcbench.registry import METHODS, target_of
from mlcbench.report.claims.file import read_claims
from mlcbench.report.facts import DatasetFacts, ReplayFacts, SearchFacts, Share, Slice, StudyFacts, SweepPoint
from mlcbench.study import tasks
from mlcbench.study.datasets import PlannedData, fold_numbers, plan_dataset
from mlcbench.study.descriptions import Question, describe_all, question_for
from mlcbench.study.jobs import Jobs
from mlcbench.study.methods import MethodPlanner
from mlcbench.study.outside import OutsidePlanner
from mlcbench.study.pretrained import revisions_in
from mlcbench.study.publications import destination
from mlcbench.study.replays import ReplayPlanner
from mlcbench.study.settings import DatasetEntry, MethodEntry, Study

Entry = TypeVar("Entry", DatasetEntry, MethodEntry)

FLOOR = "prior"


@dataclass(frozen=True)
class Plan:
    """A study's jobs, the last of which writes its results."""

    jobs: Jobs
    figures: tasks.Folder
    publication: tasks.Publication

    def cores_per_fit(self, cores: int) -> int:
        """The `cores`, shared among the fit jobs that could run at once. Those of `prior` take no time.

        Finished jobs count too, so that a fit's time does not depend on what else was left to do.
        """
        floor = target_of(METHODS, "method", FLOOR)
        at_once = sum(
            isinstance(task := job.task, tasks.Fit)
            and task.recipe.target != floor
            and not (isinstance(task, tasks.Validate) and task.trained)
            for job in self.jobs.values()
        )
        return max(1, cores // max(1, at_once))


def make_plan(study: Study, file: Path, command: str = "") -> Plan:
    """Plan the `study` that was read from `file`. The report shows `command` as what made it."""
    folder, results = file.absolute().parent, Path("results", study.study)
    environment = {name: digest(f"{name}={value}") for name, value in os.environ.items()}
    jobs = Jobs(results / "work", Fingerprints([str(folder), *map(os.path.abspath, sys.path)], environment))

    facts: dict[str, DatasetFacts] = {}
    planned: dict[str, PlannedData] = {}
    for place, dataset in _selected(study.datasets, study.only.datasets, file, "datasets").items():
        with at(place):
            facts[dataset.name], data = plan_dataset(dataset, study, folder, jobs)
        planned |= {dataset.name: data} if data else {}

    entries, points = _with_sweeps(_selected(study.methods, study.only.methods, file, "methods"))
    questions: dict[str, Question] = {}
    if floor := _floor_for([*entries.values()]):
        entries[f"{file.name}: the floor"] = floor
    for place, entry in entries.items():
        with at(place):
            questions |= {} if entry.scores else {place: question_for(entry, study, folder)}
            for name in entry.by_dataset:
                questions[f"{place}.by_dataset.{name}"] = question_for(entry.on(name), study, folder)
    descriptions = describe_all(questions, folder, jobs.work, jobs.fingerprints)
    cells: list[tasks.Cell] = []
    methods, models, planners = {}, [], {}
    for place, entry in entries.items():
        with at(place):
            method = (
                OutsidePlanner(entry, study, folder, jobs)
                if entry.scores
                else MethodPlanner(entry, descriptions[place], study, folder, jobs)
            )
            apart = {
                name: MethodPlanner(
                    entry.on(name), descriptions[f"{place}.by_dataset.{name}"], study, folder, jobs
                )
                for name in entry.by_dataset
            }
            point = points.get(entry.name)
            methods[entry.name] = replace(
                method.facts,
                floor=entry is floor,
                ranked=entry.is_ranked,
                ablates=entry.ablates,
                swept=point,
                by_dataset={name: planner.facts for name, planner in apart.items()},
            )
            for name, variants in _variants_by_dataset(entry, study).items():
                if entry is floor:  # only beside other methods
                    variants = [*dict.fromkeys(cell.variant for cell in cells if cell.dataset == name)]
                if point and "" in variants:
                    variants = [""]
                if name in planned and variants:
                    planner = apart.get(name, method)
                    cells += [planner.plan_cell(planned[name], variant) for variant in variants]
                    if isinstance(planner, MethodPlanner):
                        planners[name, entry.name] = planner
                        if study.save_models and not (entry is floor or point):
                            models.append(planner.plan_model(planned[name]))

    with at(f"{file.name}: claims"):
        claims = [read_claims(name, folder) for name in study.claims]
    part = _slice_of(study, facts)
    search = SearchFacts(study.search.budget, study.search.metric) if study.search else None
    place_of_results = destination(results, file, bool(part))
    behind: list[str] = []
    publication = tasks.Publication(place_of_results, os.path.relpath(file), bool(part), behind)
    figures = tasks.Figures(
        study=StudyFacts(
            study.study,
            study.title,
            study.description,
            study.seed,
            study.rank_by,
            study.metrics,
            search,
            part,
            focus=study.focus if study.focus in methods else None,
            quote_rows=study.quote_rows,
            replays=[ReplayFacts(**entry.model_dump(exclude={"setting"})) for entry in study.replays],
        ),
        datasets=facts,
        data={name: data.folder for name, data in planned.items()},
        splits={name: next(iter(data.splits.values())) for name, data in planned.items()},
        methods=methods,
        cells=cells,
        models=models,
        claims=claims,
        publication=publication,
        command=command,
        revisions=revisions_in(jobs),
        replays=ReplayPlanner(cells, planners, planned, jobs).plan(study, file),
    )
    plan = Plan(jobs, jobs.add(figures, ["report"]), publication)
    behind += jobs.behind(plan.figures)
    jobs.fingerprints.save()
    return plan


def _selected(entries: Sequence[Entry], only: list[str] | None, file: Path, key: str) -> dict[str, Entry]:
    """The entries that `only` leaves, by their places in the study."""
    names = [entry.name for entry in entries]
    for name in sorted(set(only or ()) - set(names)):
        raise InputError(f"{file.name}: only.{key}: {unknown_name('name', name, names)}")
    places = {f"{file.name}: {key}[{index}]": entry for index, entry in enumerate(entries)}
    return {place: entry for place, entry in places.items() if entry.name in (only or names)}


def _with_sweeps(entries: dict[str, MethodEntry]) -> tuple[dict[str, MethodEntry], dict[str, SweepPoint]]:
    """The entries, then one for each point of their sweeps; and those points by their entries' names."""
    added, points = {}, {}
    for place, entry in entries.items():
        for parameter, values in entry.sweep.items():
            for index, value in enumerate(values):
                swept = added[f"{place}.sweep.{parameter}[{index}]"] = entry.swept(parameter, value)
                if swept.name in points or any(other.name == swept.name for other in entries.values()):
                    raise InputError(f"{place}.sweep: {swept.name!r} would be in the study twice")
                points[swept.name] = SweepPoint(entry.name, parameter, value)
    return entries | added, points


def _floor_for(entries: list[MethodEntry]) -> MethodEntry | None:
    """`prior`, which ignores the features, unless it is among the entries. Every method should beat it."""
    if any((entry.method or entry.name) == FLOOR and not entry.scores for entry in entries):
        return None
    name = f"{FLOOR} (floor)" if any(entry.name == FLOOR for entry in entries) else FLOOR
    return MethodEntry(name=name, method=FLOOR, ranked=False, search=False, pca=None, time_limit=None)


def _variants_by_dataset(entry: MethodEntry, study: Study) -> dict[str, list[str]]:
    """The data sets and variants that a method runs on."""
    variants = {dataset.name: list(dataset.variants.by_key()) for dataset in study.datasets}
    for key in "datasets", "by_dataset":
        for name in sorted(set(getattr(entry, key) or ()) - set(variants)):
            raise InputError(f"{key}: {unknown_name('data set', name, variants)}")
    known = [key for keys in variants.values() for key in keys]
    for pattern in entry.variants + (study.only.variants or []):
        if not _matching(known, [pattern]):
            raise InputError(f"variants: {unknown_name('variant', pattern, known)}")
    return {
        name: _matching(_matching(keys, entry.variants), study.only.variants or ["*"])
        for name, keys in variants.items()
        if entry.datasets is None or name in entry.datasets
    }


def _matching(keys: list[str], patterns: list[str]) -> list[str]:
    return [key for key in keys if any(fnmatchcase(key, pattern) for pattern in patterns)]


def _slice_of(study: Study, datasets: dict[str, DatasetFacts]) -> Slice | None:
    """None if `only` leaves everything."""
    variants = list({key: None for facts in datasets.values() for key in facts.variants})
    folds = max(len(fold_numbers(facts.split)) for facts in datasets.values())
    part = Slice(
        datasets=Share(len(datasets), len(study.datasets)),
        methods=Share(len(set(study.only.methods or ())) or len(study.methods), len(study.methods)),
        variants=Share(len(_matching(variants, study.only.variants or ["*"])), len(variants)),
        folds=Share(min(study.only.folds or folds, folds), folds),
    )
    return part if any(share.kept < share.whole for share in vars(part).values()) else None
