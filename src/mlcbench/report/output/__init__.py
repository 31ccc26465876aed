"""Turning blocks into files: the page, tables and figures."""
