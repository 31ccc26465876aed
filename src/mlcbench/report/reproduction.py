"""Compare a study's results with a reference copy, and name everything that moved."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from mlcbench.errors import InputError
from mlcbench.report.facts import NO_VERDICT

RUN = ("dataset", "variant", "method", "repeat", "fold")
CHECK = ("paper", "claim", "dataset", "variant", "metric", "method", "against")

# A row of a stored table, whose columns depend on the version that wrote it.
Record: TypeAlias = dict[str, Any]


def compare(results_folder: Path, reference_folder: Path, tolerances: Mapping[str, float]) -> list[str]:
    """One line for each mean figure or verdict that moved or is missing; none if the results reproduce.

    `tolerances` gives the largest absolute change of a mean, by metric; `default` serves for the others.
    It is multiplied by `network_factor` for a method that has a `device` parameter, unless both sides ran it
    on a CPU with `precision: float32`.
    The results may be a slice of the reference. Means are then taken over the slice's folds on both sides,
    and a verdict is compared only if it rests on the same runs. A reference need not have every metric.
    """
    if "default" not in tolerances:
        raise InputError("the tolerances need a 'default'")
    folders = Path(results_folder), Path(reference_folder)
    runs, former_runs = ({_key(row, RUN): row for row in _read(folder, "runs")} for folder in folders)
    figures, former_figures = (_figures(_read(folder, "metrics")) for folder in folders)
    known = {key[-1] for key in former_figures}
    figures = {key: folds for key, folds in figures.items() if key[-1] in known}
    problems = list(_moved_figures(runs, former_runs, figures, former_figures, tolerances))
    if not any(run in runs for folds in former_figures.values() for run in folds):
        return [f"{folders[0]} has no run in common with {folders[1]}", *problems]
    checks, former_checks = ({_key(row, CHECK): row for row in _read(folder, "claims")} for folder in folders)
    differing = {(run[0], run[2]) for run in runs.keys() ^ former_runs.keys()}
    return problems + list(_moved_verdicts(checks, former_checks, differing, tolerances))


def _read(folder: Path, name: str) -> list[Record]:
    path = folder / f"{name}.parquet"
    try:
        return pq.ParquetFile(path).read().to_pylist()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read: {error}") from None


def _key(row: Record, names: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple(row[name] for name in names)


def _figures(rows: list[Record]) -> dict[tuple, dict[tuple, float]]:
    figures: dict[tuple, dict[tuple, float]] = defaultdict(dict)
    for row in rows:
        figures[_key(row, (*RUN[:3], "metric"))][_key(row, RUN)] = row["value"]
    return figures


def _moved_figures(
    runs: dict[tuple, Record],
    former_runs: dict[tuple, Record],
    figures: dict,
    former: dict,
    tolerances: Mapping[str, float],
) -> Iterator[str]:
    for key in sorted(figures.keys() | former.keys()):
        name, now = " / ".join(filter(None, key)), figures.get(key, {})
        before = {run: value for run, value in former.get(key, {}).items() if run in runs}
        if lost := [run for run in before if run not in now]:
            status = ", ".join(sorted({runs[run]["status"] for run in lost} - {"ok"})) or "not computed"
            yield f"{name}: missing on {len(lost)} of {len(before)} folds ({status})"
        elif new := now.keys() - before.keys():
            yield f"{name}: the reference lacks {len(new)} of its {len(now)} folds"
        elif now:
            mean, former_mean = fmean(now.values()), fmean(before.values())
            allowed = tolerances.get(key[-1], tolerances["default"])
            if any(_rounds_coarsely(side[next(iter(now))]) for side in (runs, former_runs)):
                allowed *= tolerances.get("network_factor", 1)
            if not abs(mean - former_mean) <= allowed:
                change = f"moved by {mean - former_mean:+.2g}, tolerance {allowed:g}"
                yield f"{name}: {mean:.4f}, was {former_mean:.4f} ({change})"


def _rounds_coarsely(run: Record) -> bool:
    """Whether it is a network whose arithmetic differs much from one machine to another."""
    parameters = json.loads(run.get("parameters") or "{}")
    if "fine_tune" in parameters:  # auto has a device only for that
        return bool(parameters["fine_tune"])
    return "device" in parameters and (parameters["device"], parameters.get("precision")) != (
        "cpu",
        "float32",
    )


def _moved_verdicts(
    checks: dict, former: dict, differing: set[tuple[str, str]], tolerances: Mapping[str, float]
) -> Iterator[str]:
    """`differing` holds each (data set, method) whose runs are not the same on both sides."""
    papers = {key[0] for key in checks}
    for key, before in former.items():
        name, now = " / ".join(filter(None, key)), checks.get(key)
        involved = [pair for pair in differing if pair[0] in before["datasets"]]
        if any(method in before["methods"] or not before["methods"] for _, method in involved):
            continue
        if now is None:
            if key[0] in papers or not differing:  # a slice need not name the claims
                yield f"claim {name}: missing, was {before['verdict']}"
        elif now["verdict"] != before["verdict"] and _alike_in_evidence(now, before):
            allowed = tolerances.get(before["metric"], tolerances["default"])
            if not _on_the_edge(now["interval"], before["interval"], allowed):
                yield f"claim {name}: {now['verdict']}, was {before['verdict']}"


def _alike_in_evidence(now: Record, before: Record) -> bool:
    """False if a slice withholds the verdict, or only the new results have an interval for a single split."""
    return now["detail"] != NO_VERDICT and not (
        "no interval" in before["evidence"] and now["evidence"] not in ("", before["evidence"])
    )


def _on_the_edge(interval: list[float] | None, former: list[float] | None, allowed: float) -> bool:
    """Whether an end of the interval crossed zero, and neither end moved beyond the tolerance."""
    ends = list(zip(interval, former, strict=True)) if interval and former else []
    crossed = any(now != before and now * before <= 0 for now, before in ends)
    return crossed and all(abs(now - before) <= allowed for now, before in ends)
