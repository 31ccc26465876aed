"""Metrics, decision rules, retrieval and significance."""
