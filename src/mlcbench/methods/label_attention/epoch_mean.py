"""Averaging a network's weights within an epoch, which removes most of the noise of a high learning rate."""

from torch import Tensor, nn

SNAPSHOTS = 8


class EpochMean:
    """The mean of the trained weights at a few evenly spaced steps of an epoch's second half.

    Training goes on from the mean, so nothing outlives an epoch and a checkpoint needs only the network.
    """

    def __init__(self, network: nn.Module, steps: int) -> None:
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        self.taken_at = {steps - steps * number // (2 * SNAPSHOTS) for number in range(SNAPSHOTS)} - {steps}
        self.sums: list[Tensor] = []

    def see(self, step: int) -> None:
        """Call it before each step, without gradients."""
        if step not in self.taken_at:
            return
        if not self.sums:
            self.sums = [weight.new_zeros(weight.shape) for weight in self.weights]
        for total, weight in zip(self.sums, self.weights, strict=True):
            total.add_(weight)

    def replace_weights(self) -> None:
        """Call it after the last step, whose weights count too."""
        for total, weight in zip(self.sums, self.weights, strict=False):  # a very short epoch has no sums
            weight.add_(total).div_(len(self.taken_at) + 1)
