"""Made-up results of any size, for timing and testing the report without running a study."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from mlcbench.evaluate.registry import METRICS
from mlcbench.report.claims.file import Paper
from mlcbench.report.facts import DatasetFacts, MethodFacts, Provenance, SplitFacts, StudyFacts
from mlcbench.report.results import Results
from mlcbench.validation import validated

TABULAR = [name for name, metric in METRICS.items() if metric.needs != "two views"]
KEYS = ["dataset", "variant", "method"]
COLUMNS = {
    "metrics": [*KEYS, "repeat", "fold", "metric", "value"],
    "notes": [*KEYS, "repeat", "fold", "note", "count"],
    "labels": [*KEYS, "label", "support", "predicted", "correct"],
}


def results_of(cells: dict[tuple[str, ...], Any], labels: int = 4, **changes: Any) -> Results:
    """`cells` maps (dataset, method[, variant]) to {metric: a value for each fold}, or to a failed status.

    A value of None is a fold that failed. `changes` replace fields of the Results.
    """
    rng = np.random.default_rng(0)
    rows: dict[str, list] = {name: [] for name in (*COLUMNS, "runs")}
    datasets: dict[str, DatasetFacts] = {}
    methods: dict[str, MethodFacts] = {}
    names = [f"label {number}" for number in range(labels)]
    support = 400 // np.arange(1, labels + 1) + 1
    for (dataset, method, *rest), values in cells.items():
        key = (dataset, rest[0] if rest else "", method)
        series = [None] * 5 if isinstance(values, str) else next(iter(values.values()))
        profile = {"rows": 100, "features": 9, "labels": labels, "cardinality": 1.5, "mean_ir": 2.5}
        known = {"profile": profile, "label_names": names, "checksums": {"data.csv": "0" * 64}}
        facts = DatasetFacts(SplitFacts(folds=len(series)), {}, credit="Made up", **known)
        datasets.setdefault(dataset, facts).variants[key[1]] = {}
        methods[method] = MethodFacts(method, {"alpha": 1.0})
        for fold, first in enumerate(series):
            status = "ok" if first is not None else values if isinstance(values, str) else "failed"
            run = {
                "repeat": 0,
                "fold": fold,
                "status": status,
                "reason": "" if status == "ok" else "it broke",
            }
            run |= {"fit_seconds": rng.exponential(len(methods)), "train_rows": 80, "test_rows": 20}
            run |= {"device": "cpu", "parameters": "{}", "chosen": json.dumps({"alpha": 0.5 ** (fold % 2)})}
            rows["runs"].append(dict(zip(KEYS, key, strict=True)) | run)
            if status == "ok":
                rows["metrics"] += [(*key, 0, fold, name, float(v[fold])) for name, v in values.items()]
                rows["notes"].append((*key, 0, fold, "rows with no true label", 2))
        if not isinstance(values, str) and "map" not in values:
            correct = rng.binomial(support, 0.5)
            counts = zip(names, support.tolist(), (2 * correct).tolist(), correct.tolist(), strict=True)
            rows["labels"] += [(*key, *row) for row in counts]
    tables = {
        name: pa.table({column: [row[place] for row in rows[name]] for place, column in enumerate(columns)})
        for name, columns in COLUMNS.items()
    }
    results = Results(
        study=StudyFacts("made_up"),
        datasets=datasets,
        methods=methods,
        runs=pa.Table.from_pylist(rows["runs"]),
        artefact=lambda *key: None,
        claims=[],
        provenance=Provenance("mlcbench run made_up.yaml", {"mlcbench": "0"}, "any"),
        **tables,
    )
    return replace(results, **changes)


def change(entries: dict[str, Any], name: str, **changes: Any) -> None:
    """Change fields of one data set or method of a Results."""
    entries[name] = replace(entries[name], **changes)


def paper_of(*claims: dict[str, Any], name: str = "p") -> Paper:
    """A claims file with these claims, validated as a user's is."""
    return validated(Paper, {"paper": name, "claims": list(claims)})


def random_cells(
    datasets: Sequence[str], methods: Sequence[str], metrics: Sequence[str] = TABULAR, folds: int = 5
) -> dict[tuple[str, ...], Any]:
    """Cells for `results_of`, in which earlier methods tend to be better."""
    rng = np.random.default_rng(0)
    cells: dict[tuple[str, ...], Any] = {}
    for dataset in datasets:
        level = rng.uniform(0.5, 0.8)
        for place, method in enumerate(methods):
            merits = rng.normal(rng.normal(level - 0.01 * place, 0.01), 0.005, (len(metrics), folds))
            pairs = zip(metrics, merits, strict=True)
            cells[dataset, method] = {
                name: 1 - v if METRICS[name].lower_is_better else v for name, v in pairs
            }
    return cells
