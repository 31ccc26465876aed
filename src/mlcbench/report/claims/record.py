"""Judged claims as rows, with what each verdict rests on."""

from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa

from mlcbench.report.claims.judge import Check, Judgement
from mlcbench.report.summary import MARKED_BASES, MARKED_NATURES, joined

COLUMNS = (
    *(
        "paper",
        "claim",
        "dataset",
        "verdict",
        "effect",
        "interval",
        "claim_verdict",
        "says",
        "test",
        "variant",
    ),
    *(
        "metric",
        "method",
        "against",
        "evidence",
        "detail",
        "budget",
        "basis",
        "data",
        "datasets",
        "methods",
        "hypothesis",
    ),
)
TYPES = {"effect": pa.float64(), "interval": pa.list_(pa.float64()), "hypothesis": pa.bool_()}
TYPES |= dict.fromkeys(("datasets", "methods"), pa.list_(pa.string()))
SCHEMA = pa.schema([(name, TYPES.get(name, pa.string())) for name in COLUMNS])


def footing(checks: Sequence[Check]) -> dict[str, str]:
    """The search budget of the checks that ran, their methods that are not the originals, and such data."""
    cases = [check.case for check in checks if check.finding.verdict != "not run"]
    if not cases:
        return dict.fromkeys(("budget", "basis", "data"), "")
    results = cases[0].summary.results
    methods = {name: results.methods[name] for case in cases for name in case.methods()}
    natures = {
        name: data.nature for name, data in results.datasets.items() if any(name in c.datasets for c in cases)
    }
    tried = [method.on(name).candidates for method in methods.values() for name in natures]
    span = " to ".join(map(str, sorted({min(tried, default=1), max(tried, default=1)})))
    return {
        "budget": "" if not tried else "no search" if span == "1" else f"search of {span} settings",
        "basis": "; ".join(_grouped({name: one.basis for name, one in methods.items()}, MARKED_BASES)),
        "data": "; ".join(
            ["substitute protocol"] * cases[0].claim.substitute + _grouped(natures, MARKED_NATURES)
        ),
    }


def _grouped(kinds: Mapping[str, str], marks: Iterable[str]) -> list[str]:
    groups = {mark: [name for name, kind in kinds.items() if kind == mark] for mark in marks}
    return [f"{mark}: {', '.join(names)}" for mark, names in groups.items() if names]


def check_texts(check: Check) -> dict[str, str]:
    """What a check compared and what it found, by the columns of claims.parquet."""
    case, finding = check.case, check.finding
    return {
        "claim": case.claim.id,
        "verdict": finding.verdict,
        "dataset": "all" if check.across else case.datasets[0],
        "variant": case.claim.variant or "",
        "metric": ", ".join(map(joined, case.metrics)),
        "method": joined(case.claim.method),
        "against": ", ".join(map(joined, case.rivals)),
        "evidence": finding.evidence,
        "detail": finding.detail,
        **footing([check]),
    }


def claims_table(judgements: Sequence[Judgement]) -> pa.Table:
    """The content of claims.parquet: one row for each check."""
    rows = []
    for judgement in judgements:
        claim = judgement.claim
        whole = {"paper": judgement.paper.paper, "claim_verdict": judgement.verdict, "says": claim.says}
        about = {"test": claim.test, "hypothesis": claim.hypothesis}
        for check in judgement.checks:
            effect = check.finding.effect
            figures = {"effect": effect.value, "interval": effect.interval} if effect else {}
            covered = {"datasets": check.case.datasets, "methods": check.case.methods()}
            rows.append({**whole, **about, **check_texts(check), **figures, **covered})
    return pa.Table.from_pylist(rows, SCHEMA)
