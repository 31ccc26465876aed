"""Trees over labels with a linear classifier on each branch: growing them, and beam search."""
