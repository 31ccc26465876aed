"""Judged claims as rows, with what each verdict rests on."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from mlcbench.report.claims.case import joined
from mlcbench.report.claims.judge import Check, Judgement
from mlcbench.report.results import Record
from mlcbench.report.summary import MARKED_BASES


def _texts(*names: str) -> list[tuple[str, pa.DataType]]:
    return [(name, pa.string()) for name in names]


SCHEMA = pa.schema(
    [
        *_texts("paper", "claim", "dataset", "verdict"),
        ("effect", pa.float64()),
        ("interval", pa.list_(pa.float64())),
        *_texts("claim_verdict", "says", "test", "variant", "metric", "method", "against"),
        *_texts("evidence", "detail", "budget", "basis", "data"),
        ("datasets", pa.list_(pa.string())),
        ("methods", pa.list_(pa.string())),
    ]
)


def footing(checks: Sequence[Check]) -> dict[str, str]:
    """The search budget, the methods that are not the originals, and the data that is not."""
    cases = [check.case for check in checks if check.finding.verdict != "not run"]
    if not cases:
        return dict.fromkeys(("budget", "basis", "data"), "")
    results = cases[0].summary.results
    methods = {name: results.methods[name] for case in cases for name in case.methods()}
    datasets = {name: results.datasets.get(name, {}) for case in cases for name in case.datasets}
    tried = [method.get("candidates") or 1 for method in methods.values()]
    span = " to ".join(map(str, sorted({min(tried, default=1), max(tried, default=1)})))
    data = _grouped(datasets, "nature", ("synthetic", "substitute"))
    return {
        "budget": "" if not tried else "no search" if span == "1" else f"search of {span} settings",
        "basis": "; ".join(_grouped(methods, "basis", MARKED_BASES)),
        "data": "; ".join(["substitute protocol"] * cases[0].claim.get("substitute", False) + data),
    }


def _grouped(entries: dict[str, Record], key: str, marks: Iterable[str]) -> list[str]:
    groups = {mark: [name for name, entry in entries.items() if entry.get(key) == mark] for mark in marks}
    return [f"{mark}: {', '.join(names)}" for mark, names in groups.items() if names]


def check_row(judgement: Judgement, check: Check) -> Record:
    case, finding = check.case, check.finding
    effect = finding.effect
    return footing([check]) | {
        "paper": judgement.paper["paper"],
        "claim": case.claim["id"],
        "dataset": "all" if check.across else case.datasets[0],
        "verdict": finding.verdict,
        "effect": effect and effect.value,
        "interval": list(effect.interval) if effect and effect.interval else None,
        "claim_verdict": judgement.verdict,
        "says": case.claim["says"],
        "test": case.claim["test"],
        "variant": case.variant or "",
        "metric": ", ".join(map(joined, case.metrics)),
        "method": joined(case.method),
        "against": ", ".join(map(joined, case.rivals)),
        "evidence": finding.evidence,
        "detail": finding.detail,
        "datasets": case.datasets,
        "methods": case.methods(),
    }


def claims_table(judgements: Sequence[Judgement]) -> pa.Table:
    rows = [check_row(judgement, check) for judgement in judgements for check in judgement.checks]
    return pa.Table.from_pylist(rows, SCHEMA)
