"""`mlcbench export`: a study's folds as files, made by the very jobs that the study runs."""

from pathlib import Path
from tempfile import TemporaryDirectory

from mlcbench.cache.fingerprints import Fingerprints
from mlcbench.data.features import Column, Features, Inputs
from mlcbench.data.images import Images
from mlcbench.data.writers import WRITERS, Part
from mlcbench.errors import Declined, InputError, at
from mlcbench.registry import import_target
from mlcbench.stages.stored import Folds
from mlcbench.study.datasets import plan_dataset
from mlcbench.study.jobs import Jobs
from mlcbench.study.outside import exchange_folder
from mlcbench.study.settings import read_study
from mlcbench.study.tasks import FoldNumber, OnFolds


def export(file: Path, output: Path, format_: str) -> list[str]:
    """Write each fold of the study in `file` under `output`, and give a line on each data set."""
    study, lines = read_study([file]), []
    if output.exists() and any(output.iterdir()):
        raise InputError(f"{output} is not empty; its files could be taken for this study's folds")
    with TemporaryDirectory() as work:
        jobs, planned = Jobs(Path(work), Fingerprints([], {})), []
        for entry in study.datasets:
            if entry.name in (study.only.datasets or [entry.name]):
                with at(f"{file.name}: {entry.name}"):
                    facts, data = plan_dataset(entry, study, file.absolute().parent, jobs)
                planned += [data] if data else []
                lines += [] if data else [f"{entry.name} was left out. {facts.not_run}"]
        for folder, job in jobs.items():
            if not job.receipt:  # only downloads have one, as studies share them
                Path(folder).mkdir(parents=True, exist_ok=True)
                import_target(f"mlcbench.stages.{job.task.step}:run")(job.task, Path(folder))
        for data in planned:
            for variant, split in data.splits.items():
                folds, written = Folds(OnFolds(data=data.folder, split=split, folds=data.folds)), []
                place = output / exchange_folder(data.name, variant)
                for fold in data.folds:
                    try:
                        with at(data.name):
                            _write(folds, fold, place / str(fold), format_)
                        written.append(str(fold))
                    except Declined as reason:
                        lines.append(f"{place / str(fold)} was left out: {reason}")
                lines.append(f"{place}: {' '.join(written)}")
    return lines


def _write(folds: Folds, fold: FoldNumber, folder: Path, format_: str) -> None:
    rows, data, shown = folds.rows(fold), folds.data, folds.labels(fold)
    for name, positions, labels in (
        ("train", rows.train, shown[: len(rows.train)]),
        ("validation", rows.validation, shown[len(rows.train) :]),
        ("test", rows.test, data.labels[rows.test, rows.columns]),
    ):
        if len(positions):
            X = _with_image_files(data.features.read(positions)["X"], folder.with_name("images"))
            part = Part(name, data.ids(positions), X, labels, data.feature_names)
            folder.mkdir(parents=True, exist_ok=True)
            WRITERS[format_](folder, part)


def _with_image_files(X: Features, folder: Path) -> Features:
    """Any images as their paths from a fold's folder. Their files are copied to `folder`, beside that one."""
    inputs = Inputs.of(X)
    named: dict[str, Column] = {}
    for name, column in inputs.named.items():
        if isinstance(column, Images):
            named[name or "image"] = [
                f"../{folder.name}/{_copied(column, row, folder)}" for row in range(len(column))
            ]
        else:
            named[name] = column
    return Inputs(named).features


def _copied(images: Images, row: int, folder: Path) -> str:
    from mlcbench.data.pictures import format_of

    content = images.content(row)
    path = folder / f"{images.digests[row][:24]}.{format_of(content)}"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return path.name
