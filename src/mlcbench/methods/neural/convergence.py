"""Whether a network was still improving when its training ended."""

from collections.abc import Mapping, Sequence

LATE_SHARE = 0.2  # of the epochs
LEAST_GAIN = 0.001  # in the held-out rows' criterion
LEAST_LATE_FALL = 0.05  # as a share of the training loss's whole fall


def still_improving(history: Mapping[str, Sequence[float | None]]) -> str | None:
    """What the last fifth of the epochs gained, in words; None if that is negligible.

    The held-out rows judge. Without them, the training loss does.
    """
    epochs = len(history["epoch"])
    if epochs < 2:
        return "one epoch cannot show convergence"
    late = max(1, round(LATE_SHARE * epochs))
    when = f"in the last {late} of {epochs} epochs"
    validation = [value for value in history.get("validation", ()) if value is not None]
    if len(validation) == epochs:
        gain = max(validation[-late:]) - max(validation[:-late])
        return f"the held-out score rose by {gain:.3f} {when}" if gain >= LEAST_GAIN else None
    losses = [value for value in history["loss"] if value is not None]
    whole_fall, late_fall = losses[0] - min(losses), min(losses[:-late]) - min(losses)
    if late_fall > LEAST_LATE_FALL * whole_fall:
        return f"{late_fall / whole_fall:.0%} of the training loss's fall came {when}"
    return None
