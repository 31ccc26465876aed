"""Saved models: a fitted method with its decision rule, its file, and predictions from it."""
