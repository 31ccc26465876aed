"""The metrics that a study may name. The planner reads this without loading NumPy."""

from collections.abc import Iterable

from mlcbench.errors import unknown_name
from mlcbench.evaluate.metric import Metric

# Metrics that share their work share an accumulator.
_RANKING = "evaluate.ranking:Ranking"
_TOP = "evaluate.top_labels:TopLabels"
_CURVES = "evaluate.label_curves:LabelCurves"
_RARE_RANKS = "evaluate.rare_labels:RareLabelRanks"
_RARE_SETS = "evaluate.rare_labels:RareLabelSets"
_SETS = "evaluate.label_sets:LabelSets"
_RETRIEVAL = "evaluate.retrieval:Retrieval"

LISTED_METRIC = "ndcg@5"  # the default in place of average_precision, where only top-k scores are kept

METRICS = {
    "average_precision": Metric(_RANKING, "all scores"),
    "ranking_loss": Metric(_RANKING, "all scores", lower_is_better=True),
    "one_error": Metric(_TOP, "top scores", lower_is_better=True, depth=1),
    "coverage": Metric(_RANKING, "all scores", lower_is_better=True),
    "coverage_normalised": Metric(_RANKING, "all scores", lower_is_better=True),
    "example_auc": Metric(_RANKING, "all scores"),
    **{f"p@{k}": Metric(_TOP, "top scores", depth=k) for k in (1, 3, 5)},
    **{f"ndcg@{k}": Metric(_TOP, "top scores", depth=k) for k in (3, 5)},
    "recall@5": Metric(_TOP, "top scores", depth=5),
    **{
        f"psp@{k}": Metric(_RARE_RANKS, "top scores", depth=k, also_needs="training labels")
        for k in (1, 3, 5)
    },
    "macro_auc": Metric(_CURVES, "all scores"),
    "macro_auprc": Metric(_CURVES, "all scores"),
    "micro_auprc": Metric("evaluate.label_curves:PooledCurve", "all scores"),
    "hamming_loss": Metric(_SETS, "chosen labels", lower_is_better=True),
    "subset_accuracy": Metric(_SETS, "chosen labels"),
    "jaccard": Metric(_SETS, "chosen labels"),
    "example_precision": Metric(_SETS, "chosen labels"),
    "example_recall": Metric(_SETS, "chosen labels"),
    "example_f1": Metric(_SETS, "chosen labels"),
    "micro_precision": Metric(_SETS, "chosen labels"),
    "micro_recall": Metric(_SETS, "chosen labels"),
    "micro_f1": Metric(_SETS, "chosen labels"),
    "macro_f1": Metric(_SETS, "chosen labels"),
    "lost_labels": Metric(_SETS, "chosen labels", lower_is_better=True),
    "hierarchical_f1": Metric("evaluate.hierarchy:Hierarchy", "chosen labels", also_needs="a hierarchy"),
    **dict.fromkeys(
        ("head_recall@5", "middle_recall@5", "tail_recall@5"),
        Metric(_RARE_RANKS, "top scores", depth=5, also_needs="training labels"),
    ),
    **dict.fromkeys(
        ("head_f1", "middle_f1", "tail_f1"), Metric(_RARE_SETS, "chosen labels", also_needs="training labels")
    ),
    "auc_text": Metric(_RETRIEVAL, "two views"),
    "auc_image": Metric(_RETRIEVAL, "two views"),
    "map_text_to_image": Metric(_RETRIEVAL, "two views"),
    "map_image_to_text": Metric(_RETRIEVAL, "two views"),
    "map": Metric(_RETRIEVAL, "two views"),
}


def metrics_named(names: Iterable[str]) -> dict[str, Metric]:
    """The entries of the given metrics, in that order. Raises InputError for an unknown name."""
    try:
        return {name: METRICS[name] for name in names}
    except KeyError as error:
        raise unknown_name("metric", error.args[0], METRICS) from None
