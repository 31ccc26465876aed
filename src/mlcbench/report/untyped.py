"""Types the dicts that the planner still gives. It goes once the planner builds the facts itself."""

from dataclasses import fields
from typing import Any

from mlcbench.evaluate.rules import Decision
from mlcbench.report import facts
from mlcbench.report.claims.file import Paper


def _built(kind: Any, given: Any) -> Any:
    return kind(**{field.name: given[field.name] for field in fields(kind) if field.name in given})


def convert(results: Any) -> None:
    study = results.study
    if not isinstance(study, dict):
        return
    given = study["search"]
    search = given and facts.SearchFacts(given.get("budget"), given.get("metric", ()))
    vars(results).update(
        study=_built(facts.StudyFacts, study | {"name": study["study"], "search": search}),
        datasets={
            name: _built(facts.DatasetFacts, entry | {"split": _built(facts.SplitFacts, entry["split"])})
            for name, entry in results.datasets.items()
        },
        methods={
            name: _built(facts.MethodFacts, entry | {"decision": Decision(**entry["decision"])})
            for name, entry in results.methods.items()
        },
        claims=[Paper.model_validate(paper) for paper in results.claims],
        provenance=_built(facts.Provenance, results.provenance),
    )
