"""What is known of a metric without computing it. The planner reads this without loading NumPy."""

from typing import Literal, NamedTuple


class Metric(NamedTuple):
    """An entry of the table of metrics. A search is given its entries, and never reads the table."""

    target: str  # `module:Class` of the Accumulator that computes it, below mlcbench
    needs: Literal["all scores", "top scores", "chosen labels", "two views"]
    lower_is_better: bool = False
    depth: int = 0  # for top scores, how many of each row
    also_needs: Literal["", "training labels", "a hierarchy"] = ""

    @property
    def sign(self) -> int:
        """The factor that makes more better: -1 for a loss, else 1."""
        return -1 if self.lower_is_better else 1
