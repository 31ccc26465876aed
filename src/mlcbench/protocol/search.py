"""Choosing parameters and thresholds inside training rows.

Each inner fold refits the whole chain (imputing, scaling, PCA, vocabulary, resampling) on its own
training part, so no validated row has shaped the model and no synthetic row is validated on.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import islice
from typing import TypeAlias

import numpy as np

from mlcbench import progress
from mlcbench.data.features import Features, take_rows
from mlcbench.data.labels import Labels
from mlcbench.data.predictions import Predictions
from mlcbench.errors import Declined
from mlcbench.evaluate.accumulation import evaluate
from mlcbench.evaluate.rules import VALIDATION_FOLDS
from mlcbench.methods.base import Method
from mlcbench.methods.output import lists_best
from mlcbench.methods.training import Training
from mlcbench.preprocess.splits import Split, make_folds
from mlcbench.protocol.isolation import isolated
from mlcbench.protocol.predicting import predict
from mlcbench.protocol.recipe import Params, Search
from mlcbench.protocol.timing import Clock, TimedChain
from mlcbench.seeds import derive_seed

Make: TypeAlias = Callable[[Params], Method]

DIVERGED = (FloatingPointError, np.linalg.LinAlgError)  # a setting that raises these simply loses


@dataclass(frozen=True)
class InnerFold:
    """Raw rows to fit on, and those that they leave out: their positions, features and labels."""

    part: Training
    rows: np.ndarray
    X: Features
    truth: Labels


def inner_folds(raw: Training, inner: Split, seed: int) -> Iterator[InnerFold]:
    """The folds of the split `inner` of these rows: stratified, or in time if the rows have times."""
    split: Split = {**inner, "kind": "stratified" if raw.times is None else "time"}
    for fold in make_folds(raw.truth, split, derive_seed(seed, "inner"), raw.groups, times=raw.times):
        part = replace(raw.subset(fold.train), checkpoints=None)
        yield InnerFold(part, fold.test, take_rows(raw.X, fold.test), raw.truth[fold.test])


def qualities(make: Make, raw: Training, search: Search, seed: int, isolate: bool = False) -> np.ndarray:
    """Each candidate's sum of the search's metrics, as a mean over the inner folds; larger is better.

    With `isolate`, each fit has a process of its own, so that nothing that it learns reaches another.
    """
    needs_all = any(metric.needs == "all scores" for metric in search.metrics.values())
    if search.listed_metrics and needs_all and lists_best(raw.X, raw.truth.shape[1]):
        search = replace(search, metrics=search.listed_metrics)
    raw = replace(raw, scores_only=all(metric.needs != "chosen labels" for metric in search.metrics.values()))
    by_fold = []
    for number, fold in enumerate(inner_folds(raw, search.inner, seed), 1):
        progress.note("inner fold", number, search.inner.get("folds", 1))
        if isolate:
            alone = (partial(_qualities_in, fold, make, search, [i]) for i in range(len(search.candidates)))
            quality = np.concatenate([*map(isolated, alone)])
        else:
            quality = _qualities_in(fold, make, search, range(len(search.candidates)))
        if not np.isnan(quality).any():
            by_fold.append(quality)
    progress.note("inner fold", 0, 0)
    if not by_fold and search.fallback:
        return qualities(make, raw, replace(search, metrics=search.fallback, fallback=None), seed, isolate)
    if not by_fold:
        needed = " and ".join(search.metrics)
        raise Declined(f"the search needs {needed}, which its output on this data does not give")
    return np.mean(by_fold, axis=0)


def held_out_predictions(
    make: Callable[[], Method],
    raw: Training,
    seed: int,
    fits: int,
    isolate: bool = False,
    excused: tuple[type[Exception], ...] = (),
    clock: Clock = nullcontext,
) -> Iterator[Predictions]:
    """For each of the first `fits` inner folds, its rows' scores from a model that never saw them.

    An error of an `excused` kind is raised as Declined. `clock` runs while a model learns and scores; with
    `isolate`, for as long as its process does.
    """

    @contextmanager
    def excusing() -> Iterator[None]:
        try:
            yield
        except excused as error:
            raise Declined(str(error)) from error

    @excusing()
    def predictions(fold: InnerFold) -> Predictions:
        method = make().fit_raw(fold.part, TimedChain(clock))
        X = method.transformed(fold.X)
        with clock():
            batches = [*predict(method, X, fold.rows, fold.truth.shape[1])]
        return Predictions.stack(batches)

    latest_only = raw.times is not None and fits == 1
    inner: Split = {"test_share": 1 / VALIDATION_FOLDS} if latest_only else {"folds": VALIDATION_FOLDS}
    with excusing():  # there may be too few rows to divide
        for fold in islice(inner_folds(replace(raw, scores_only=True), inner, seed), fits):
            with clock() if isolate else nullcontext():
                held_out = isolated(partial(predictions, fold)) if isolate else predictions(fold)
            yield held_out


def _qualities_in(fold: InnerFold, make: Make, search: Search, tried: Sequence[int]) -> np.ndarray:
    """Candidates with the same preparation and resampler share them, and whatever `learn_each` shares."""
    by_chain: dict[str, list[tuple[int, Method]]] = {}
    for index in tried:
        method = make(search.candidates[index])
        chain = json.dumps([asdict(method.preparation()), method.resample])
        by_chain.setdefault(chain, []).append((index, method))
    quality = np.full(len(search.candidates), -np.inf)

    def note_next() -> None:
        if left := sum(map(len, by_chain.values())):
            progress.note("candidate", tried[-left] + 1, len(quality))

    note_next()
    for waiting in by_chain.values():
        first = waiting[0][1]
        data, learn_each = first.prepare(fold.part), first.learn_each
        X, lineage = first.preparation_.transform(fold.X), first.lineage
        while waiting:
            try:
                for fitted in learn_each([method for _, method in waiting], data):
                    fitted.lineage_ = lineage
                    quality[waiting[0][0]] = _quality(fitted, X, fold, search)
                    waiting.pop(0)
                    note_next()
                    vars(fitted).clear()  # a grid of fitted models need not fit in memory
            except DIVERGED:
                waiting[:] = [(index, make(search.candidates[index])) for index, _ in waiting[1:]]
    return quality[tried]


def _quality(method: Method, X: Features, fold: InnerFold, search: Search) -> float:
    try:
        batches = [*predict(method, X, fold.rows, fold.truth.shape[1])]
    except FloatingPointError:
        return -np.inf
    values = evaluate(fold.truth, lambda: batches, search.metrics, method.retrieval, fold.part.truth).values
    return sum(metric.sign * values.get(name, np.nan) for name, metric in search.metrics.items())
