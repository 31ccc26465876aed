"""Figures: gather every evaluation into the study's result tables, and build the report from them."""

import platform
import shutil
from importlib import metadata
from pathlib import Path
from typing import Any

import pyarrow as pa

from mlcbench import __version__
from mlcbench.data.store import read_notes, read_table, write_table
from mlcbench.paths import atomic
from mlcbench.report.build import build_report
from mlcbench.report.results import Results
from mlcbench.stages.evaluate import SCHEMAS
from mlcbench.stages.folds import fold_file
from mlcbench.stages.supervisor import SETTLED, read_run

KEYS = ("dataset", "variant", "method")
LIBRARIES = ("snakemake", "numpy", "scipy", "scikit-learn", "torch", "pyarrow")


def run(job: dict[str, Any], folder: Path) -> bool:
    study = folder.parents[2]
    for earlier in folder.parent.iterdir():
        if earlier != folder:  # its receipt would vouch for files that are about to be replaced
            shutil.rmtree(earlier)
    results = gather(job)
    for name in SCHEMAS:
        write_table(study / f"{name}.parquet", getattr(results, name))
    summary = build_report(results, study).summary
    problems = publish_models(job["models"])
    (folder / "summary.txt").write_text("\n".join([*problems, summary]))
    statuses = {(read_run(model["folder"], 0, 0) or {})["status"] for model in job["models"]}
    return not {*statuses, *results.runs["status"].to_pylist()} <= set(SETTLED)


def gather(job: dict[str, Any]) -> Results:
    datasets = {name: shown | _read_facts(data) for name, shown, data in job["datasets"]}
    cells = {tuple(cell[key] for key in KEYS): cell for cell in job["cells"]}
    tables = {}
    for name, schema in SCHEMAS.items():
        parts = [(key, read_table(Path(cell["evaluated"], f"{name}.parquet"))) for key, cell in cells.items()]
        named = []
        for key, table in parts or [(("", "", ""), schema.empty_table())]:
            columns = {name: pa.repeat(value, len(table)) for name, value in zip(KEYS, key, strict=True)}
            columns |= dict(zip(table.column_names, table.columns, strict=True))
            if name == "labels":
                label_names = datasets.get(key[0], {}).get("label_names", [])
                columns["label"] = pa.array(label_names, pa.string()).take(table["label"])
            named.append(pa.table(columns))
        tables[name] = pa.concat_tables(named).combine_chunks()

    def artefact(name: str, *key: str) -> pa.Table | None:
        return _read_artefact(name, cells[key]) if key in cells else None

    versions = {"mlcbench": __version__, "python": platform.python_version()}
    versions |= {library: metadata.version(library) for library in LIBRARIES}
    provenance = {
        "command": job["command"],
        "versions": versions,
        "platform": f"{platform.system()} {platform.machine()}",
    }
    return Results(
        study=job["study"],
        datasets=datasets,
        methods=dict(job["methods"]),
        artefact=artefact,
        claims=job["claims"],
        provenance=provenance,
        **tables,
    )


def publish_models(models: list[dict[str, str]]) -> list[str]:
    """Copy each model to models/<dataset>/<method>, and say which could not be made."""
    problems = []
    for model in models:
        record = read_run(model["folder"], 0, 0) or {}
        if record["status"] == "ok":
            with atomic(Path(model["path"])) as scratch:
                shutil.copyfile(Path(model["folder"], "model"), scratch)
        else:
            Path(model["path"]).unlink(missing_ok=True)
            problems.append(
                f"No model of {model['method']} on {model['dataset']} was saved: {record['reason']}"
            )
    return problems


def _read_facts(data: str) -> dict[str, Any]:
    if not data:
        return {}
    notes = read_notes(Path(data, "rows.parquet"))
    facts = {key: notes[key] for key in ("label_names", "feature_names", "checksums")}
    return facts | {"profile": read_table(Path(data, "profile.parquet")).to_pylist()[0]}


def _read_artefact(name: str, cell: dict[str, Any]) -> pa.Table | None:
    tables = []
    for record in read_table(Path(cell["evaluated"], "runs.parquet")).to_pylist():
        for folder in [*cell["trained"], cell["evaluated"]] if record["status"] == "ok" else []:
            path = fold_file(folder, f"artefact-{name}", record["repeat"], record["fold"])
            if path.exists():
                table = read_table(path)
                for column in ("repeat", "fold"):
                    table = table.append_column(column, pa.repeat(record[column], len(table)))
                tables.append(table)
    return pa.concat_tables(tables, promote_options="permissive") if tables else None
