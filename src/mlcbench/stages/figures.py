"""Figures: gather every evaluation into the study's result tables, and build the report from them."""

import platform
import shutil
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from mlcbench import __version__
from mlcbench.cache.journal import JOURNAL, Journal
from mlcbench.data.store import read_notes, read_table, write_table
from mlcbench.paths import SLICE
from mlcbench.report.build import build_report
from mlcbench.report.facts import DatasetFacts, Provenance
from mlcbench.report.results import Results
from mlcbench.report.summary import summarise
from mlcbench.stages import replays
from mlcbench.stages.evaluate import SCHEMAS
from mlcbench.stages.predictions import Outputs
from mlcbench.stages.runs import all_settled
from mlcbench.stages.saved_models import publish_models, retire_models
from mlcbench.stages.stored import StoredData
from mlcbench.study.publications import write_record
from mlcbench.study.tasks import Cell, Figures, FoldNumber, Outcome

KEYS = ("dataset", "variant", "method")
LIBRARIES = ("snakemake", "numpy", "scipy", "scikit-learn", "torch", "pyarrow")


def run(task: Figures, folder: Path) -> Outcome:
    """Publish the tables, the report and the models. `folder` gets the terminal's summary."""
    place, outputs = task.publication.folder, Outputs(task)
    results = replace(gather(task), tested=outputs.tested)
    replayed = replays.read_runs(task)
    (optimistic := place / replays.FILE).unlink(missing_ok=True)
    if task.replays:
        results = replace(results, optimistic=replays.optimistic_table(task, replayed))
    report, record = build_report(results, place), write_record(task.publication, folder)
    tables = [place / f"{name}.parquet" for name in SCHEMAS]
    floor = next((name for name, method in task.methods.items() if method.floor), "")
    for path in tables:  # they hold the methods that the study lists
        table = getattr(results, path.stem)
        write_table(path, table.filter(pc.not_equal(table["method"], floor)))
    if results.optimistic is not None:
        write_table(optimistic, results.optimistic)
        tables.append(optimistic)
    outputs.write(predictions := place / "predictions.parquet", summarise(results))
    models, messages = publish_models(task)
    messages += retire_models(place, [*models.published])
    messages += (lost := replays.unfinished(task, replayed))
    (folder / "summary.txt").write_text("\n".join([*messages, report.summary]), "utf-8")
    if not task.publication.is_slice:  # a slice beside the whole is always the later of the two
        shutil.rmtree(place / SLICE, ignore_errors=True)
        Journal(folder / JOURNAL).append(used={f"exists:{place / SLICE}": None})
    failed = models.failed or bool(lost) or not all_settled(results.runs)
    return Outcome(failed, [record, *tables, predictions, *report.files, *models.published])


def gather(task: Figures) -> Results:
    """Every cell's tables as one of each kind, and the rest that the report needs."""
    datasets = {name: _as_read(facts, task, name) for name, facts in task.datasets.items()}
    label_names = {name: pa.array(facts.label_names, pa.string()) for name, facts in datasets.items()}
    cells = {(cell.dataset, cell.variant, cell.method): cell for cell in task.cells}
    tables = {}
    for name, schema in SCHEMAS.items():
        parts = [(key, read_table(Path(cell.evaluated, f"{name}.parquet"))) for key, cell in cells.items()]
        named = []
        for key, table in parts or [((next(iter(datasets)), "", ""), schema.empty_table())]:
            columns = {name: pa.repeat(value, len(table)) for name, value in zip(KEYS, key, strict=True)}
            columns |= dict(zip(table.column_names, table.columns, strict=True))
            if name == "labels":
                columns["label"] = label_names[key[0]].take(table["label"])
            named.append(pa.table(columns))
        tables[name] = pa.concat_tables(named).combine_chunks()

    def artefact(name: str, dataset: str, variant: str, method: str) -> pa.Table | None:
        cell = cells.get((dataset, variant, method))
        return cell and _read_artefact(name, cell)

    versions = {"mlcbench": __version__, "python": platform.python_version()}
    versions |= {library: metadata.version(library) for library in LIBRARIES} | dict(task.revisions)
    return Results(
        study=task.study,
        datasets=datasets,
        methods=task.methods,
        artefact=artefact,
        claims=task.claims,
        provenance=Provenance(
            task.command, versions, f"{platform.system()} {platform.machine()}", [*dict(task.revisions)]
        ),
        **tables,
    )


def _as_read(facts: DatasetFacts, task: Figures, name: str) -> DatasetFacts:
    if name not in task.data:
        return facts
    data = StoredData(task.data[name])
    layouts = data.layout.get("views", {"": data.layout}).values()
    return replace(
        facts,
        profile=read_table(data.folder / "profile.parquet").to_pylist()[0],
        label_names=data.labels.space.names,
        feature_names=data.feature_names,
        checksums=data.checksums,
        leaked_rows=read_notes(Path(task.splits[name], "folds.parquet"))["leaked_rows"],
        leaks={column: reason for layout in layouts for column, reason in layout.get("left_out", {}).items()},
    )


def _read_artefact(name: str, cell: Cell) -> pa.Table | None:
    tables = []
    for run in read_table(Path(cell.evaluated, "runs.parquet"), ["repeat", "fold", "status"]).to_pylist():
        fold = FoldNumber(run["repeat"], run["fold"])
        for path in (fold.file(folder, f"artefact-{name}") for folder in (*cell.trained, cell.evaluated)):
            if run["status"] == "ok" and path.exists():
                table = read_table(path)
                for column, number in fold._asdict().items():
                    table = table.append_column(column, pa.repeat(number, len(table)))
                tables.append(table)
    return pa.concat_tables(tables, promote_options="permissive") if tables else None
