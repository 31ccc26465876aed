"""Train, for `save_models`: tune and fit on all rows, and save the model. No metric comes from it."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from mlcbench.data.features import take_rows
from mlcbench.data.store import RowFile, read_notes, read_table
from mlcbench.evaluate.decisions import settled
from mlcbench.evaluate.registry import TUNED_RULES
from mlcbench.methods.training import Training
from mlcbench.models.file import save_model
from mlcbench.models.model import Model
from mlcbench.protocol.search import out_of_fold_scores
from mlcbench.seeds import derive_seed
from mlcbench.stages.fitting import method_for, scored, tune
from mlcbench.stages.folds import column_of, read_labels
from mlcbench.stages.supervisor import Record, supervise


def run(job: dict[str, Any], folder: Path) -> bool:
    return supervise(lambda repeat, fold: fit_and_save(job, folder), job, folder)


def fit_and_save(job: dict[str, Any], folder: Path) -> Record:
    data, seed = Path(job["data"]), derive_seed(job["seed"], "model")
    notes = read_notes(data / "rows.parquet")
    X, Y = RowFile(data / "features.parquet").read()["X"], read_labels(data / "labels.parquet")
    raw = Training(X, Y, notes["label_texts"], column_of(read_table(data / "rows.parquet"), "group"))
    chosen = tune(job, raw, seed)[0] if job["search"] else {}
    make = partial(method_for, job, seed, chosen)
    method, decision = make().fit_raw(raw), job["decision"]
    output = scored(method, method.transformed(take_rows(X, slice(64))), Y.shape[1])  # refuses NaN
    if not {"scores", "chosen"} <= output.keys():
        decision = {"rule": "own"}
    elif decision["rule"] in TUNED_RULES:
        decision = settled(decision, (Y, out_of_fold_scores(make, raw, seed)))
    save_model(Model(method, notes["label_names"], notes["layout"], decision), folder / "model")
    return {"chosen": json.dumps(chosen), "seed": method.random_state}
