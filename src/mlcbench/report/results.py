"""Everything that the report is built from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import pyarrow as pa

from mlcbench.registry import METHODS

Record: TypeAlias = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Results:
    """One study's results. The whole data set is the variant "".

    study: the study file with defaults filled in: `study`, `title`, `description`, `seed`, `rank_by`
        (a metric, or None for the first of average_precision and map that was measured), `metrics`
        (those to show first), `search` (`budget`, `folds`, `metric`; or None), `decision`.
    datasets: by name, in the study's order: `credit`, `note`, `nature` ("real", "synthetic" or
        "substitute"), `checksums` (by file name), `split`, `variants` (each key's settings, such as
        {"missing=0.3": {"missing": 0.3}}), `ranked` (False keeps it out of the ranking), and either
        `not_run` (why, and how to supply it) or `profile`, `label_names` and `feature_names`.
    methods: by name, in the study's order: `method` (the registered name or module:Class), `params`
        (all of them, with `resample`, `scale`, `pca` and `tokens`), `basis`, `source`, `masks_unknown`,
        `decision`, `retrieval`, `candidates` (how many settings were tried), `ranked` (False for
        ablations and controls, which stay out of the ranking).
    metrics: dataset, variant, method, repeat, fold, metric, value.
    runs: dataset, variant, method, repeat, fold, status ("ok", "declined", "failed", "diverged",
        "timeout" or "killed"), reason, fit_seconds, search_seconds, predict_seconds, peak_memory_mb,
        cpu_seconds, parameters and chosen (JSON), seed, device, train_rows, test_rows,
        rows_added, rows_dropped, hidden_share.
    notes: dataset, variant, method, repeat, fold, note, count: what an evaluation left out, and why.
    labels: dataset, variant, method, label, support, predicted, correct: test counts summed over folds.
    artefact: (name, dataset, variant, method) -> that artefact of every fold as one table, with
        `repeat` and `fold` columns added; None if the method wrote none.
    claims: the parsed claims files that the study names.
    provenance: `command`, `versions` (by package), `platform`.
    """

    study: Record
    datasets: dict[str, Record]
    methods: dict[str, Record]
    metrics: pa.Table
    runs: pa.Table
    notes: pa.Table
    labels: pa.Table
    artefact: Callable[[str, str, str, str], pa.Table | None]
    claims: list[Record]
    provenance: Record

    def family(self, package: str) -> list[str]:
        """The study's methods that come from this sub-package of `methods`."""
        return [
            name
            for name, entry in self.methods.items()
            if METHODS.get(entry["method"], "").startswith(f"methods.{package}.")
        ]
