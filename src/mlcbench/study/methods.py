"""The jobs that train and evaluate one of a study's methods."""

import copy
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from mlcbench.data.catalogue import entries
from mlcbench.evaluate.registry import LISTED_METRIC, METRICS, metrics_named
from mlcbench.preprocess.encoders.pretrained import Pretrained
from mlcbench.protocol.recipe import Description, Search
from mlcbench.registry import RESAMPLERS, target_of
from mlcbench.report.facts import MethodFacts
from mlcbench.study import tasks
from mlcbench.study.datasets import LARGE, PlannedData, plan_download
from mlcbench.study.descriptions import possible_paths, rewritten, texts_in
from mlcbench.study.evaluation import evaluation
from mlcbench.study.jobs import Jobs, Request
from mlcbench.study.pretrained import declared, find_beside, plan_encoding
from mlcbench.study.settings import MethodEntry, Study, Tuning
from mlcbench.study.tasks import ALL_ROWS, Cell, Declared, Folder, FoldNumber, SavedModel

AnyFit = TypeVar("AnyFit", bound=tasks.Fit)

LIGHT = Request(runtime=720, priority=10)
HEAVY = Request(mem_mb=8000, runtime=1440, priority=20, group=False)
SPARE_MINUTES = 5
SEARCH_FOLDS = 3


@dataclass
class Locations:
    """The files that parameters name: the path for each name, and what a job that uses them depends on."""

    paths: dict[str, str] = field(default_factory=dict)
    files: list[Declared] = field(default_factory=list)
    downloads: list[Folder] = field(default_factory=list)
    revisions: dict[str, str] = field(default_factory=dict)  # of those that are pretrained models
    encoded: list[Folder] = field(default_factory=list)


class MethodPlanner:
    """Adds the jobs of one method's entry to `jobs`. Paths in it are relative to `study_folder`."""

    def __init__(
        self, entry: MethodEntry, description: Description, study: Study, study_folder: Path, jobs: Jobs
    ) -> None:
        self.entry, self.description, self.study = entry, description, study
        self.study_folder, self.jobs = study_folder, jobs
        self.method = entry.method or entry.name
        self.decision = study.setting(entry, "decision").decision
        self.time_limit = study.setting(entry, "time_limit").time_limit
        self.retrieval = entry.retrieval or description.retrieval
        self.resamplers = [target_of(RESAMPLERS, "resampler", name) for name in description.resamplers]
        self.is_searched = len(description.candidates) > 1
        self.find_model = cache(partial(find_beside, study_folder=study_folder))
        self.locations = self._locate(description.locations)
        self.named = self._possible_paths()

    @property
    def facts(self) -> MethodFacts:
        """What the report says of it."""
        return MethodFacts(
            method=self.method,
            params=self.description.params,
            basis=self.description.basis,
            source=self.description.source,
            masks_unknown=self.description.masks_unknown,
            decision=self.decision,
            retrieval=self.retrieval,
            candidates=len(self.description.candidates),
            grid=self.description.grid if self.is_searched else {},
            ranked=self.entry.ranked,
        )

    def plan_cell(self, data: PlannedData, variant: str) -> Cell:
        """Train and evaluate on one variant. A heavy method gets a job for each fold."""
        label, split = [data.name, variant, self.method], data.splits[variant]
        transformed, resampled = self._plan_shared_steps(data, variant)
        earlier = {"preparation": self.description.preparation, "resample": self.description.resample}
        trained, validated = [], []
        for folds in [[fold] for fold in data.folds] if self._is_heavy(data) else [data.folds]:
            numbered = [*label, str(folds[0]) if len(folds) < len(data.folds) else ""]
            fit = self._fit(
                tasks.Train, data, split, folds, transformed=transformed, resampled=resampled, **earlier
            )
            trained.append(self._add(data, fit, numbered))
            validated.append(self._plan_validation(data, fit, trained[-1], numbered))
        evaluate = evaluation(
            data, variant, self.decision, trained, [*filter(None, validated)], self.retrieval
        )
        return Cell(data.name, variant, self.entry.name, trained, self.jobs.add(evaluate, label))

    def plan_model(self, data: PlannedData) -> SavedModel:
        """Fit on all rows. The decision rule joins the model only when it is published."""
        label, fit = [data.name, self.method, "model"], self._fit(tasks.FinalModel, data, None, [ALL_ROWS])
        fitted = self._add(data, fit, label)
        validated = self._plan_validation(data, fit, fitted, label)
        return SavedModel(data.name, self.entry.name, fitted, validated, self.decision)

    def _retrieves(self, data: PlannedData) -> bool:
        return data.has_views or self.description.takes == ("views",)

    def _is_heavy(self, data: PlannedData) -> bool:
        return self.description.heavy or (self.description.heavy_on_large_data and data.is_large)

    def search_on(self, data: PlannedData) -> Search | None:
        """Its search on this data set; None if it has only one setting."""
        if not self.is_searched:
            return None
        tuning = self.study.search or Tuning()
        share, folds = tuning.test_share, tuning.folds or SEARCH_FOLDS
        search = partial(
            Search, self.description.candidates, {"test_share": share} if share else {"folds": folds}
        )
        if tuning.metric:
            return search(metrics_named(tuning.metric))
        usual = "map" if self._retrieves(data) else "average_precision"
        wanted = self.study.rank_by or usual
        if (METRICS[wanted].needs == "two views") != self._retrieves(data):
            wanted = usual
        fallback = None if wanted == usual else metrics_named([usual])
        return search(metrics_named([wanted]), fallback, metrics_named([LISTED_METRIC]))

    def _plan_validation(
        self, data: PlannedData, fit: tasks.Fit, trained: Folder, label: list[str]
    ) -> Folder | None:
        if not self.decision.needs_validation or self._retrieves(data):
            return None
        if self.decision.rule == "held_out" and self.description.held_out_for == [self.decision.metric]:
            return None  # a costly method has held rows out itself
        task = self._fit(
            tasks.Validate,
            data,
            fit.split,
            fit.folds,
            trained=None if data.is_large and fit.split and not fit.search else trained,
            fits=self.decision.validation_fits,
            optional=self.decision.rule == "held_out",
        )
        return self._add(data, task, [*label, "validate"])

    def _fit(
        self,
        kind: type[AnyFit],
        data: PlannedData,
        split: Folder | None,
        folds: Sequence[FoldNumber],
        **own_fields: Any,
    ) -> AnyFit:
        used = self._with_encoders(self.locations, data)
        return kind(
            data=data.folder,
            split=split,
            folds=folds,
            group_copies=data.group_copies,
            recipe=replace(self.description.recipe, paths=used.paths),
            resamplers=self.resamplers,
            search=self.search_on(data),
            seed=data.seed,
            time_limit=self.time_limit,
            named=self.named,
            files=used.files,
            needs=used.downloads,
            revisions=used.revisions,
            encoded=used.encoded,
            **own_fields,
        )

    def _add(self, data: PlannedData, fit: tasks.Fit, label: list[str]) -> Folder:
        request = HEAVY if self._is_heavy(data) else LIGHT
        # Long fits go first, or they would run alone at the end.
        is_shorter = isinstance(fit, tasks.Validate) and not fit.trained and fit.fits == 1
        request = replace(request, priority=request.priority + data.magnitude - is_shorter)
        if self.time_limit:
            minutes = math.ceil(self.time_limit * len(fit.folds) / 60)
            request = replace(request, runtime=minutes + SPARE_MINUTES)
        if str(self.description.params.get("device")).startswith("cuda"):
            request = replace(request, gpu=1, group=False)
        for asked in self.study.resources, self.entry.resources:
            request = replace(request, **asked.model_dump(exclude_none=True))
        return self.jobs.add(fit, label, request)

    def _plan_shared_steps(self, data: PlannedData, variant: str) -> tuple[Folder | None, Folder | None]:
        """Costly transforms and resampling are jobs of their own, which methods with equal settings share."""
        preparation, transformed, resampled = self.description.preparation, None, None
        used = self._locate(name for name in self.description.locations if name in texts_in(preparation))
        used = self._with_encoders(used, data)
        transform = tasks.Transform(
            data=data.folder,
            split=data.splits[variant],
            folds=data.folds,
            group_copies=data.group_copies,
            preparation=preparation,
            paths=used.paths,
            files=used.files,
            needs=used.downloads,
            revisions=used.revisions,
            encoded=used.encoded,
        )
        counts_words = preparation["text_as"] != "raw" and "text" not in (preparation["encoders"] or {})
        if preparation["pca"] or (data.has_text and counts_words):
            form = "pca" if preparation["pca"] else preparation["text_as"]
            transformed = self.jobs.add(transform, [data.name, variant, form], LARGE)
        if self.description.resample:
            resample = tasks.Resample(
                **vars(transform),
                transformed=transformed,
                resample=self.description.resample,
                resampler=self.resamplers[0],
                seed=data.seed,
                random_state=self.entry.params.get("random_state"),
            )
            resampled = self.jobs.add(resample, [data.name, variant, self.description.resamplers[0]])
        return transformed, resampled

    def _locate(self, names: Iterable[str]) -> Locations:
        """Each name is a catalogue entry, a pretrained model or a path."""
        found = Locations()
        for name in names:
            path = self.study_folder / os.path.expanduser(name)
            if name in entries():
                downloads, paths = plan_download(entries()[name], self.jobs)
                found.downloads += downloads
                found.paths[name] = str(paths["path"])
            elif name in self.description.hub_names:
                found.files += declared(self._pin(name, found), self.jobs)
            else:
                found.files.append(self.jobs.declare(path))
                found.paths[name] = str(path)
        return found

    def _with_encoders(self, located: Locations, data: PlannedData) -> Locations:
        found = copy.deepcopy(located)
        for form, name in self.description.encoders:
            if form == "text" or data.has_images:  # that a column is text may show only when it is read
                found.encoded.append(plan_encoding(data, form, self._pin(name, found), self.study, self.jobs))
        return found

    def _pin(self, name: str, found: Locations) -> Pretrained:
        model = self.find_model(name)
        found.paths[name], found.revisions[name] = model.pinned, model.revision
        return model

    def _possible_paths(self) -> list[str]:
        """Where the strings lead that a user's class is given."""
        if not self.description.recipe.own_packages:
            return []
        texts = texts_in([self.description.params, self.description.candidates])
        possible = possible_paths(
            (text for text in texts if text not in self.locations.paths), self.study_folder
        )
        self.locations.paths |= rewritten(possible)
        return [*possible.values()]
