"""The report's sections, in the order of the page. Each module has `section(results) -> Section | None`."""

SECTIONS = (
    "holes",
    "ranking",
    "claims",
    "scores",
    "significance",
    "label_specific",
    "label_dependency",
    "joint_embedding",
    "label_attention",
    "bimodal",
    "published",
    "data",
    "labels",
    "cost",
    "methods",
    "left_out",
    "provenance",
)
