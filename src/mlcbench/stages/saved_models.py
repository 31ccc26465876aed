"""Figures, for `save_models`: the folder models/, which holds the present study's models and no others."""

import shutil
from pathlib import Path

from mlcbench.cache.fingerprints import digest
from mlcbench.errors import Declined
from mlcbench.models.file import copy_model, read_summary
from mlcbench.models.model import Origin
from mlcbench.paths import file_name
from mlcbench.stages.evaluate import NotTuned, settled
from mlcbench.stages.runs import read_run
from mlcbench.stages.stored import Folds
from mlcbench.study.tasks import ALL_ROWS, Figures, OnFolds, Outcome, SavedModel

OUTDATED = "outdated_models"


def publish_models(task: Figures) -> tuple[Outcome, list[str]]:
    """Write models/<dataset>/<method>, and give what the terminal should say of them."""
    written, messages, failed = [], [], False
    for model in task.models:
        path = task.publication.folder / "models" / file_name(model.dataset) / file_name(model.method)
        fitted = read_run(model.fitted, ALL_ROWS)
        status, reason = fitted.status, fitted.reason
        try:
            if status == "ok":
                _publish(task, model, path)
                written.append(path)
                messages += [f"{path}: {notice}"] if (notice := read_summary(path).notice) else []
                continue
        except NotTuned as stop:
            status, reason = stop.status, stop.reason
        except Declined as error:
            status, reason = "declined", str(error)
        failed |= status != "declined"
        messages.append(f"No model of {model.method} on {model.dataset} was saved: {reason}")
    return Outcome(failed, written), messages


def retire_models(results: Path, current: list[Path]) -> list[str]:
    """Move every other model out of models/. It may be the only copy, so it is not deleted."""
    outdated = sorted(set(results.glob("models/*/*")) - set(current))
    for path in outdated:
        target = results / OUTDATED / path.parent.name / path.name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)
    return [f"Models that no longer match the study moved to {results / OUTDATED}"] if outdated else []


def _publish(task: Figures, model: SavedModel, path: Path) -> None:
    folds = Folds(OnFolds(data=task.data[model.dataset], split=None, folds=[ALL_ROWS]))
    checksums = [*folds.data.checksums.values()]
    origin = Origin(
        study=task.study.name,
        dataset=model.dataset,
        data_checksum=checksums[0] if len(checksums) == 1 else digest(" ".join(checksums)),
    )
    decision = settled(model.decision, folds, ALL_ROWS, model.validated)
    copy_model(ALL_ROWS.file(model.fitted, "model", suffix=""), path, decision=decision, origin=origin)
