"""Asking each method about itself. That imports it, which can take seconds, so the answers are kept."""

import os
import pickle
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mlcbench.cache.fingerprints import Fingerprints, digest
from mlcbench.cache.journal import Journal
from mlcbench.cache.receipts import DependencyLists
from mlcbench.cache.recorder import Recorder
from mlcbench.errors import InputError, at
from mlcbench.paths import add_user_code, atomic
from mlcbench.protocol.isolation import FitStopped, isolated
from mlcbench.protocol.recipe import Description, Recipe
from mlcbench.registry import METHODS, import_target, target_of
from mlcbench.seeds import derive_seed
from mlcbench.study.settings import MethodEntry, Study

MEMORY = Path(".snakemake/mlcbench-methods")
TARGET = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*")


@dataclass(frozen=True)
class Question:
    """The arguments of `protocol.building.describe`."""

    recipe: Recipe
    space: bool | dict[str, list[object]]
    budget: int | None
    seed: int


def question_for(entry: MethodEntry, study: Study, study_folder: Path) -> Question:
    """What a method's entry comes to, with the study's settings."""
    name = entry.method or entry.name
    target = name if ":" in name else target_of(METHODS, "method", name)
    texts = [*texts_in([entry.params, entry.search])]
    named = [target, *filter(TARGET.fullmatch, texts)]
    recipe = Recipe(
        target,
        study_wide=study.model_dump(
            include={"device", *{"pca", "tokens", "encoders", "preset"} & study.model_fields_set}
        ),
        chain=entry.model_dump(
            include={"scale", "pca", "tokens", "encoders", "resample"}, exclude_unset=True
        ),
        params=dict(sorted(entry.params.items())),
        own_packages=tuple(sorted({re.split("[.:]", each)[0] for each in named} - {"mlcbench"})),
        paths=rewritten(possible_paths(texts, study_folder)),
    )
    space = study.search is not None if entry.search is None else entry.search
    return Question(
        recipe, space, study.search.budget if study.search else None, derive_seed(study.seed, "search")
    )


def describe_all(
    questions: Mapping[str, Question], study_folder: Path, work: Path, fingerprints: Fingerprints
) -> dict[str, Description]:
    """The answers, by the same keys, which are the entries' places for messages."""
    lists = DependencyLists(MEMORY, fingerprints)
    files = {
        place: MEMORY / f"{digest(repr((study_folder, each)))}.pickle" for place, each in questions.items()
    }
    answers = {}
    for place, file in files.items():
        with suppress(Exception):  # absent, damaged, or from another version
            used, answer = pickle.loads(file.read_bytes())
            if not lists.changes_in(used):
                answers[place] = answer
    if asked := {place: question for place, question in questions.items() if place not in answers}:
        MEMORY.mkdir(parents=True, exist_ok=True)
        journal = Journal(MEMORY / f".{os.getpid()}")
        try:
            answers |= isolated(lambda: _describe(asked, study_folder, work, journal, fingerprints))
            used = lists.store(journal.account().used)
        except FitStopped as stop:
            raise InputError(f"loading the study's methods failed: {stop.reason}") from None
        finally:
            journal.path.unlink(missing_ok=True)
        for place in asked:
            with atomic(files[place]) as scratch:
                scratch.write_bytes(pickle.dumps((used, answers[place])))
    return answers


def texts_in(value: object) -> Iterator[str]:
    """Every string among the values of nested settings."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def possible_paths(texts: Iterable[str], study_folder: Path) -> dict[str, str]:
    """Where each string would lead as a path. A user's class need not declare which are paths."""
    plausible = (text for text in texts if text.strip("./") and text.isprintable())
    return {text: os.path.join(study_folder, os.path.expanduser(text)) for text in plausible}


def rewritten(paths: Mapping[str, str]) -> dict[str, str]:
    """Those that exist. One stays as written if it already leads there, as it may be a word like `linear`."""
    return {
        text: path
        for text, path in paths.items()
        if os.path.exists(path) and os.path.realpath(path) != os.path.realpath(text)
    }


def _describe(
    asked: Mapping[str, Question],
    study_folder: Path,
    work: Path,
    journal: Journal,
    fingerprints: Fingerprints,
) -> dict[str, Description]:
    own_packages = [package for question in asked.values() for package in question.recipe.own_packages]
    recorder = Recorder(journal, fingerprints, own_packages, ignored=[work])
    recorder.start()
    add_user_code(str(study_folder))
    describe, answers = import_target("mlcbench.protocol.building:describe"), {}
    for place, question in asked.items():
        with at(place):
            answers[place] = describe(**vars(question))
    recorder.settle()
    return answers
