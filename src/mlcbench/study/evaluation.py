"""The job that evaluates a method's scores, whoever made them."""

from collections.abc import Sequence

from mlcbench.evaluate.registry import METRICS
from mlcbench.evaluate.rules import Decision
from mlcbench.study.datasets import PlannedData
from mlcbench.study.tasks import Evaluate, Folder


def evaluation(
    data: PlannedData,
    variant: str,
    decision: Decision,
    trained: Sequence[Folder],
    validated: Sequence[Folder] = (),
    retrieval: str = "distance",
) -> Evaluate:
    """The task for the scores that the jobs `trained` wrote on one variant."""
    return Evaluate(
        data=data.folder,
        split=data.splits[variant],
        folds=data.folds,
        group_copies=data.group_copies,
        trained=trained,
        validated=validated,
        decision=decision,
        retrieval=retrieval,
        metrics=METRICS,
        bootstrap_seed=data.seed if len(data.folds) == 1 else None,
    )
