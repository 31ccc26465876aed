"""The metrics and decision rules that a study may name. The planner reads this without loading NumPy."""

# Metrics that share their work are computed by one function, which returns them all by name.
METRICS = {
    **dict.fromkeys(
        (
            *("average_precision", "ranking_loss", "one_error", "coverage", "coverage_normalised"),
            *("example_auc", "p@1", "p@3", "p@5", "ndcg@3", "ndcg@5"),
        ),
        "evaluate.ranking:ranking_metrics",
    ),
    "macro_auc": "evaluate.label_auc:label_auc_metrics",
    **dict.fromkeys(
        (
            *("hamming_loss", "subset_accuracy", "jaccard", "example_precision", "example_recall"),
            *("example_f1", "micro_f1", "macro_f1", "lost_labels"),
        ),
        "evaluate.label_sets:label_set_metrics",
    ),
    **dict.fromkeys(
        ("auc_text", "auc_image", "map_text_to_image", "map_image_to_text", "map"),
        "evaluate.retrieval:retrieval_metrics",
    ),
}
LOWER_IS_BETTER = frozenset(
    ("ranking_loss", "one_error", "coverage", "coverage_normalised", "hamming_loss", "lost_labels")
)
TUNED_RULES = ("tuned", "per_label")  # the decision rules that need validation scores
