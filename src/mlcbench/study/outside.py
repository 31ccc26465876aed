"""The jobs of a method whose scores another program made on the exported folds."""

import os
import re
from pathlib import Path

from mlcbench.errors import InputError
from mlcbench.evaluate.rules import Decision
from mlcbench.paths import file_name
from mlcbench.report.facts import MethodFacts
from mlcbench.study import tasks
from mlcbench.study.datasets import PlannedData
from mlcbench.study.evaluation import evaluation
from mlcbench.study.jobs import Jobs
from mlcbench.study.settings import MethodEntry, Study

HALF = Decision("threshold", 0.5)
FIXED_RULES = ("threshold", "top_k")
LABELS = "_labels"  # ends the name of a file of chosen labels
FOLD_FILE = re.compile(rf"(r\d+f\d+(?:{LABELS})?)\..+")


def exchange_folder(dataset: str, variant: str) -> Path:
    """Where a variant's folds lie in an export, and its scores in a method's folder."""
    return Path(*map(file_name, filter(None, (dataset, variant))))


class OutsidePlanner:
    """Adds the jobs of an entry with `scores` to `jobs`. That folder is relative to `study_folder`."""

    def __init__(self, entry: MethodEntry, study: Study, study_folder: Path, jobs: Jobs) -> None:
        self.entry, self.study, self.jobs = entry, study, jobs
        self.folder = study_folder / os.path.expanduser(entry.scores or "")
        if not self.folder.is_dir():
            raise InputError(
                f"scores: {self.folder} is no folder; `mlcbench export` gives the folds to score"
            )
        asked = study.setting(entry, "decision").decision
        if "decision" in entry.model_fields_set and asked.needs_validation:
            raise InputError(
                f"the decision rule {asked.rule} needs fits on held-out rows, which outside scores lack; "
                "choose threshold, top_k or own"
            )
        self.is_stated = "decision" in entry.model_fields_set or asked.rule in FIXED_RULES
        has_labels = any(FOLD_FILE.fullmatch(path.name) for path in self.folder.rglob(f"*{LABELS}.*"))
        self.decision = asked if self.is_stated else Decision("own") if has_labels else HALF

    @property
    def facts(self) -> MethodFacts:
        """What the report says of it."""
        source = f"Scores made by another program, read from {self.entry.scores}"
        return MethodFacts("scores", basis="outside", source=source, decision=self.decision)

    def plan_cell(self, data: PlannedData, variant: str) -> tasks.Cell:
        """Read and evaluate the scores for one variant."""
        if data.has_views:
            raise InputError(f"{data.name} has two views, and takes no outside scores; list `datasets`")
        has_labels = self.decision.rule == "own"
        stems = [f"{fold}{end}" for fold in data.folds for end in ("", LABELS)[: 1 + has_labels]]
        task = tasks.Outside(
            data=data.folder,
            split=data.splits[variant],
            folds=data.folds,
            has_labels=has_labels,
            probabilities=not (self.is_stated or has_labels),
            files=[*map(self.jobs.declare, self._files(exchange_folder(data.name, variant), stems))],
        )
        label = [data.name, variant, "scores"]
        read = [self.jobs.add(task, label)]
        evaluated = self.jobs.add(evaluation(data, variant, self.decision, read), label)
        return tasks.Cell(data.name, variant, self.entry.name, read, evaluated)

    def _files(self, place: Path, stems: list[str]) -> list[Path]:
        found: dict[str, Path] = {}
        for path in sorted((self.folder / place).glob("*")):
            if match := FOLD_FILE.fullmatch(path.name):
                if match[1] in found:
                    raise InputError(f"{found[match[1]]} and {path.name} are for the same fold; keep one")
                if match[1].removesuffix(LABELS) not in stems and not self.study.only.folds:
                    raise InputError(f"{path}: the study has no such fold; export its folds again")
                found[match[1]] = path
        for stem in stems:
            if stem not in found:
                raise InputError(
                    f"{self.folder / place / stem}.csv: no such file. Every fold needs one; "
                    "`datasets` and `variants` limit where a method runs"
                )
        return [found[stem] for stem in stems]
