"""Judging the claims of a paper: one module for each family of tests."""
