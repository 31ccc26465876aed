"""Evaluate: apply the decision rule and compare with the test labels, which no method has seen."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlcbench.data.features import Views
from mlcbench.data.store import RowFile, read_notes, write_table
from mlcbench.evaluate.decisions import choose
from mlcbench.evaluate.label_sets import label_counts
from mlcbench.evaluate.retrieval import precision_recall_curves
from mlcbench.evaluate.scoring import left_out, score
from mlcbench.stages.folds import Folds, fold_file, read_labels
from mlcbench.stages.supervisor import RUN_SCHEMA, Record, read_run

FOLD = [("repeat", pa.int32()), ("fold", pa.int32())]
SCHEMAS = {
    "runs": RUN_SCHEMA,
    "metrics": pa.schema([*FOLD, ("metric", pa.string()), ("value", pa.float64())]),
    "notes": pa.schema([*FOLD, ("note", pa.string()), ("count", pa.int64())]),
    "labels": pa.schema([(name, pa.int64()) for name in ("label", "support", "predicted", "correct")]),
}
NO_SCORES = "Ranking metrics are unavailable, because the method has only predict and gives no scores"


def run(job: dict[str, Any], folder: Path) -> None:
    folds, labels = Folds(job), RowFile(Path(job["data"], "labels.parquet")).read()["Y"]
    records: dict[str, list[Record]] = {name: [] for name in SCHEMAS}
    counts, seen = np.zeros((3, labels.shape[1]), dtype=np.int64), set()
    for repeat, fold in job["folds"]:
        trained, record = _find(job["trained"], repeat, fold)
        validated, validation = _find(job["validated"], repeat, fold) if job["validated"] else ("", None)
        if (
            record["status"] == "ok"
            and validation
            and validation["status"] != "ok"
            and _has_scores(trained, repeat, fold)
        ):
            record |= {
                "status": validation["status"],
                "reason": f"tuning its threshold: {validation['reason']}",
            }
        records["runs"].append(record)
        if record["status"] != "ok":
            continue

        rows = folds.rows(repeat, fold)
        Y = labels[rows.test].toarray()[:, rows.columns]
        output = RowFile(fold_file(trained, "scores", repeat, fold)).read()
        scores, chosen, notes = output.get("scores"), None, {}
        if isinstance(scores, Views):
            scores = scores.named
            curves = precision_recall_curves(Y, scores, job["retrieval"])
            write_table(fold_file(folder, "artefact-precision_recall", repeat, fold), curves)
        else:
            chosen, notes = output["chosen"].toarray(), left_out(Y)
            if scores is None:
                notes = notes | {NO_SCORES: len(Y)}
            else:
                tuning = _tuning_rows(job, validated, len(rows.train), repeat, fold) if validated else None
                chosen = choose(job["decision"], scores, chosen, tuning)
            counts[:, rows.columns] += label_counts(Y, chosen)
            seen.update(rows.columns.tolist())
        number = {"repeat": repeat, "fold": fold}
        metrics = score(Y, scores, chosen, retrieval=job["retrieval"])
        records["metrics"] += [number | {"metric": name, "value": value} for name, value in metrics.items()]
        records["notes"] += [number | {"note": note, "count": count} for note, count in notes.items()]

    names = SCHEMAS["labels"].names
    records["labels"] = [dict(zip(names, (label, *counts[:, label]), strict=True)) for label in sorted(seen)]
    for name, schema in SCHEMAS.items():
        write_table(folder / f"{name}.parquet", pa.Table.from_pylist(records[name], schema))


def _find(folders: list[str], repeat: int, fold: int) -> tuple[str, Record]:
    return next((folder, record) for folder in folders if (record := read_run(folder, repeat, fold)))


def _has_scores(trained: str, repeat: int, fold: int) -> bool:
    """False for two views and for a method with only predict, which no decision rule applies to."""
    return {"scores", "chosen"} <= read_notes(fold_file(trained, "scores", repeat, fold))["layout"].keys()


def _tuning_rows(job: dict[str, Any], validated: str, rows: int, repeat: int, fold: int) -> tuple[Any, Any]:
    Y = read_labels(fold_file(job["split"], "labels", repeat, fold))[:rows]
    return Y, RowFile(fold_file(validated, "scores", repeat, fold)).read()["scores"]
