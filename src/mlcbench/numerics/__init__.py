"""Numerical algorithms on plain arrays, each written once. Nothing here knows of data sets or methods."""
