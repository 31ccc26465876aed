"""The one PyTorch training loop, and the base class of every method that uses it."""
