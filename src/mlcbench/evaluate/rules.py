"""A decision rule as a value. The planner reads it without loading NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeAlias, get_args

from mlcbench.errors import InputError, unknown_name

Rule: TypeAlias = Literal["held_out", "own", "threshold", "tuned", "per_label", "precision", "top_k"]
Tunable: TypeAlias = Literal[
    "micro_f1",
    "macro_f1",
    "hamming_loss",
    "subset_accuracy",
    "jaccard",
    "example_precision",
    "example_recall",
    "example_f1",
]

VALIDATION_FOLDS = 3  # the training rows are cut into this many parts to tune a rule


@dataclass(frozen=True)
class Decision:
    """How scores become chosen labels."""

    rule: Rule = "own"
    value: float | tuple[float, ...] | None = (
        None  # for `threshold`: one, or one for each label; or the `precision`
    )
    metric: Tunable = "micro_f1"  # what `held_out` and `tuned` optimise
    k: int | None = None  # how many labels `top_k` chooses

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    def __post_init__(self) -> None:
        if self.rule not in get_args(Rule):
            raise unknown_name("decision rule", self.rule, get_args(Rule))
        if self.metric not in get_args(Tunable):
            raise unknown_name("metric for a threshold", self.metric, get_args(Tunable))
        if self.rule == "threshold" and self.value is None:
            raise InputError("the decision rule threshold needs a value")
        if self.rule == "precision" and not (isinstance(self.value, float) and 0 < self.value < 1):
            raise InputError("the decision rule precision needs a value between 0 and 1, such as 0.9")
        if self.rule == "top_k" and (self.k or 0) < 1:
            raise InputError("the decision rule top_k needs k of at least 1")

    @classmethod
    def of(cls, given: "Decision | Mapping[str, Any]") -> "Decision":
        """From the mapping of a study file, such as `{"rule": "top_k", "k": 3}`."""
        if isinstance(given, Decision):
            return given
        valid = [field.name for field in fields(cls)]
        for key in sorted(given.keys() - set(valid)):
            raise unknown_name("key of decision", key, valid)
        value = given.get("value")
        value = value.tolist() if hasattr(value, "tolist") else value  # type: ignore[union-attr]
        return cls(**{**given, "value": tuple(value) if isinstance(value, list) else value})

    @property
    def validation_fits(self) -> int:
        """How many of the VALIDATION_FOLDS parts it needs scored, each by a fit on the other parts."""
        if self.rule == "held_out":
            return 1
        return VALIDATION_FOLDS if self.rule in ("tuned", "per_label", "precision") else 0

    @property
    def needs_validation(self) -> bool:
        """Whether it must first be tuned on held-out scores of training rows."""
        return self.validation_fits > 0
