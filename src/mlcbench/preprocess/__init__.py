"""Splits, variants and the transforms that are fitted on training rows."""
