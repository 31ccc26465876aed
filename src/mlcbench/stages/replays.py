"""Figures, for `replays`: pick each one's setting by its test results, and gather those."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from mlcbench.data.store import read_table
from mlcbench.evaluate.metric import Metric
from mlcbench.stages.runs import all_settled
from mlcbench.study.tasks import Figures, Replay

FILE = "optimistic.parquet"
SCHEMA = pa.schema(
    [("replay", pa.int32())]
    + [(name, pa.string()) for name in ("kind", "dataset", "variant", "method", "setting")]
    + [("repeat", pa.int32()), ("fold", pa.int32())]
    + [("metric", pa.string()), ("optimistic_value", pa.float64())]
)


def read_runs(task: Figures) -> dict[str, pa.Table]:
    """The status of each replayed fit, by the folder of its evaluate job."""
    folders = {
        folder for replay in task.replays for tried in replay.tries.values() for folder in tried.values()
    }
    return {folder: read_table(Path(folder, "runs.parquet"), ["status"]) for folder in folders}


def optimistic_table(task: Figures, runs: Mapping[str, pa.Table]) -> pa.Table:
    """The content of FILE. It leaves out a method that did not finish every fold."""
    rows = []
    for replay in task.replays:
        metrics = _search_metrics(replay)
        qualities = {
            key: _quality(_finished(next(iter(tried.values())), runs), metrics)
            for key, tried in replay.tries.items()
        }
        setting = max(qualities, key=qualities.__getitem__)  # the earlier wins a tie, as in a search
        shared = {"replay": replay.number, "kind": task.study.replays[replay.number].kind, "setting": setting}
        shared |= {"dataset": replay.dataset, "variant": replay.variant}
        for method, folder in replay.tries[setting].items():
            values = _finished(folder, runs).to_pylist()
            rows += [row | shared | {"method": method, "optimistic_value": row["value"]} for row in values]
    return pa.Table.from_pylist(rows, SCHEMA)


def unfinished(task: Figures, runs: Mapping[str, pa.Table]) -> list[str]:
    """A line for each replayed fit that gave no result, and so could not be the best."""
    return [
        f"Replay {replay.number + 1}: {method} on {replay.dataset} did not finish with {setting}"
        for replay in task.replays
        for setting, tried in replay.tries.items()
        for method, folder in tried.items()
        if not all_settled(runs[folder])
    ]


def _finished(evaluated: str, runs: Mapping[str, pa.Table]) -> pa.Table:
    """An evaluate job's metrics; none unless every fold has them."""
    table = read_table(Path(evaluated, "metrics.parquet"))
    return table if set(runs[evaluated]["status"].to_pylist()) == {"ok"} else table.slice(0, 0)


def _quality(values: pa.Table, metrics: Mapping[str, Metric]) -> float:
    """The sum of the metrics' means over the test folds; larger is better."""
    rows = values.group_by("metric", use_threads=False).aggregate([("value", "mean")])
    means = dict(zip(rows["metric"].to_pylist(), rows["value_mean"].to_pylist(), strict=True))
    if not means.keys() >= metrics.keys():
        return float("-inf")
    return sum(metric.sign * means[name] for name, metric in metrics.items())


def _search_metrics(replay: Replay) -> Mapping[str, Metric]:
    """Those by which the search of its first method chose; none if nothing was measured."""
    paths = (Path(next(iter(tried.values())), "metrics.parquet") for tried in replay.tries.values())
    measured = {name for path in paths for name in read_table(path)["metric"].to_pylist()}
    return next((metrics for metrics in replay.metrics if measured >= metrics.keys()), {})
