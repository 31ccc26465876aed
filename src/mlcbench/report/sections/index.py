"""The report's sections, in the order of the page. Each module has `section(results) -> Section | None`.

A plain name is a module of this folder; one with a dot is relative to `mlcbench.report`.
"""

PAPERS = ("label_specific", "label_dependency", "joint_embedding", "label_attention", "bimodal")
SECTIONS = (
    *("caveats", "ranking", "claims", "scores", "significance", "resampling", "missing_labels"),
    *(f"papers.{paper}" for paper in PAPERS),
    *("learned", "published", "data", "labels", "cost", "methods", "left_out", "provenance"),
)
