"""Resamplers that add or drop training rows."""
