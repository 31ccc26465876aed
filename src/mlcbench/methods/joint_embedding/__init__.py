"""Joint embedding with focal loss and space mapping, and the two baselines of its paper."""
