"""Learning methods, one sub-package a family."""
