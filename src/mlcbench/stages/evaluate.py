"""Evaluate: apply the decision rule and compare with the test labels, which no method has seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from mlcbench.data.labels import Labels
from mlcbench.data.lineage import Lineage
from mlcbench.data.predictions import Predictions
from mlcbench.data.store import RowFile, read_notes, read_table, write_table
from mlcbench.errors import Declined
from mlcbench.evaluate.accumulation import Evaluation, evaluate
from mlcbench.evaluate.bootstrap import RESAMPLES, Bootstrap
from mlcbench.evaluate.decisions import decide, tune
from mlcbench.evaluate.left_out import left_out
from mlcbench.evaluate.retrieval import precision_recall_curves
from mlcbench.evaluate.rules import Decision
from mlcbench.stages.runs import RUN_SCHEMA, Run, has_scores, read_run
from mlcbench.stages.stored import REMEMBERED_FOLDS, Folds
from mlcbench.study.tasks import Evaluate, Folder, FoldNumber, OnFolds

FOLD = [("repeat", pa.int32()), ("fold", pa.int32())]
SCHEMAS = {
    "runs": RUN_SCHEMA,
    "metrics": pa.schema([*FOLD, ("metric", pa.string()), ("value", pa.float64())]),
    "notes": pa.schema([*FOLD, ("note", pa.string()), ("count", pa.int64())]),
    "labels": pa.schema([(name, pa.int64()) for name in ("label", "support", "predicted", "correct")]),
}
DECISIONS = "decisions.parquet"
NO_SCORES = "Ranking metrics are unavailable, because the method has only predict and gives no scores"
NOT_TUNED = "Labels are the method's own choice, because it could not be fitted without the held-out rows"


class NotTuned(Exception):
    """A decision rule's validation fits have no result, for the reason in their `run`."""

    def __init__(self, run: Run) -> None:
        self.status, self.reason = run.status, f"tuning its threshold: {run.reason}"


def run(task: Evaluate, folder: Path) -> None:
    """Write one table of each of the SCHEMAS into `folder`, for all folds."""
    folds = _folds(task.data, task.split, task.group_copies)
    rows: dict[str, list[dict[str, object]]] = {name: [] for name in SCHEMAS}
    counts, seen = np.zeros((3, len(folds.data.labels.space.names)), np.int64), set[int]()
    decisions = []
    for fold in task.folds:
        record = read_run(folder_with(fold, task.trained), fold, whole=True)
        try:
            if record.status == "ok":
                evaluation, decision, notes = _evaluate(task, folds, fold, folder)
                number = fold._asdict()
                rows["metrics"] += [number | {"metric": k, "value": v} for k, v in evaluation.values.items()]
                rows["notes"] += [number | {"note": note, "count": count} for note, count in notes.items()]
                if evaluation.label_counts is not None:
                    counts[:, (columns := folds.rows(fold).columns)] += evaluation.label_counts
                    seen.update(columns.tolist())
                    decisions.append((fold, vars(decision)))
        except NotTuned as stop:
            record = replace(record, status=stop.status, reason=stop.reason)
        except Declined as reason:
            record = replace(record, status="declined", reason=str(reason))
        rows["runs"].append(vars(record))
    tables = {name: pa.Table.from_pylist(rows[name], schema) for name, schema in SCHEMAS.items()}
    labels = np.array(sorted(seen), np.int64)
    tables["labels"] = pa.table([labels, *counts[:, labels]], schema=SCHEMAS["labels"])
    for name, table in tables.items():
        write_table(folder / f"{name}.parquet", table)
    write_table(folder / DECISIONS, {}, by_fold=decisions)


def read_decisions(folder: str) -> dict[FoldNumber, Decision]:
    """The folds on which an evaluate job had labels chosen, in order, and each one's rule."""
    by_fold = read_notes(Path(folder, DECISIONS))["by_fold"]
    return {FoldNumber(*fold): Decision.of(decision) for fold, decision in by_fold}


def settled(decision: Decision, folds: Folds, fold: FoldNumber, validated: str | None) -> Decision:
    """The rule with the thresholds that it finds on the scores in the folder `validated`, if it needs any.

    The default rule gives way to the method's own where no such scores can be had.
    """
    if not validated:
        return Decision("own") if decision.needs_validation else decision
    if not has_scores(validated, fold):
        if (validation := read_run(validated, fold)).status == "declined" and decision.rule == "held_out":
            return Decision("own")
        raise NotTuned(validation)
    held_out = Predictions.from_blocks(RowFile(fold.file(validated, "scores")).read())
    return tune(decision, folds.labels(fold)[held_out.ids], held_out)


def _evaluate(
    task: Evaluate, folds: Folds, fold: FoldNumber, folder: Path
) -> tuple[Evaluation, Decision, dict[str, int]]:
    """The fold's metrics, the rule with its thresholds, and counts of what the metrics leave out."""
    rows, trained = folds.rows(fold), folder_with(fold, task.trained)
    (labels, training, undefined), file = _truth(folds, fold), RowFile(fold.file(trained, "scores"))
    first = Predictions.from_blocks(next(file.batches()))
    scores = first.scores
    decision, notes = Decision("own"), {}
    if isinstance(scores, dict):
        whole = Predictions.from_blocks(file.read()).scores
        assert isinstance(whole, dict)
        curves = precision_recall_curves(labels.dense(), whole, task.retrieval)
        write_table(fold.file(folder, "artefact-precision_recall"), curves)
    elif scores is None:
        notes = undefined | {NO_SCORES: len(labels)}
    else:
        validated = folder_with(fold, task.validated) if task.validated else None
        decision, notes = settled(task.decision, folds, fold, validated), dict(undefined)
        if validated and decision.rule == "own":
            notes[f"{NOT_TUNED}: {read_run(validated, fold).reason}"] = len(labels)

    lineage = Lineage.of(labels.space)

    def batches(rule: Decision = decision) -> Iterator[Predictions]:
        return (decide(rule, Predictions.from_blocks(blocks), lineage) for blocks in file.batches())

    seed, only = task.bootstrap_seed, [*batches()] if len(first) == len(labels) else []
    bootstrap = (
        None if seed is None else Bootstrap.draw(len(labels), RESAMPLES, seed, folds.groups(rows.test))
    )
    evaluation = evaluate(
        labels, lambda: only or batches(), task.metrics, task.retrieval, training, bootstrap
    )
    if bootstrap and evaluation.resampled:
        write_table(fold.file(folder, "artefact-bootstrap"), evaluation.resampled)
    if task.decision.rule == "precision" and decision.rule == "threshold":
        usual = partial(batches, settled(Decision("tuned"), folds, fold, validated))
        recall = evaluate(labels, usual, {"micro_recall": task.metrics["micro_recall"]}).values
        write_table(
            fold.file(folder, "artefact-best_f1"), {"micro_recall": [recall.get("micro_recall", np.nan)]}
        )
    if scores is not None:
        notes |= {
            f"{name} is unavailable: {why}": len(labels) for name, why in evaluation.unavailable.items()
        }
    if (of_fit := fold.file(trained, "artefact-notes")).exists():
        notes |= dict.fromkeys(read_table(of_fit)["note"].to_pylist(), len(rows.train))
    return evaluation, decision, notes


@lru_cache(1)
def _folds(data: Folder, split: Folder | None, group_copies: bool) -> Folds:
    """A batch evaluates one method after another on the same folds."""
    return Folds(OnFolds(data=data, split=split, folds=(), group_copies=group_copies))


@lru_cache(REMEMBERED_FOLDS)
def _truth(folds: Folds, fold: FoldNumber) -> tuple[Labels, Labels, dict[str, int]]:
    """The labels of the test rows and of the training rows, and what metrics leave out of the former."""
    rows = folds.rows(fold)
    labels = folds.data.labels[rows.test, rows.columns]
    return labels, folds.labels(fold)[: len(rows.train)], left_out(labels)


def folder_with(fold: FoldNumber, folders: Sequence[str]) -> str:
    """The one of these jobs that fitted this fold."""
    return next(folder for folder in folders if fold.file(folder, "run").exists())
