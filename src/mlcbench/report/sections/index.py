"""The report's sections, in the order of the page. Each module has `section(results) -> Section | None`.

A plain name is a module of this folder; a paper's section shows only in a study that names its claims.
"""

PAPERS = ("label_specific", "label_dependency", "joint_embedding", "label_attention", "bimodal")
SECTIONS = (
    *("caveats", "focus", "ranking", "claims", "scores", "significance"),
    *("precision", "errors", "ablations", "resampling", "replays", "missing_labels"),
    *(f"papers.{paper}" for paper in PAPERS),
    *("retrieval", "learned", "published", "data", "labels", "cost", "methods", "left_out", "provenance"),
)
