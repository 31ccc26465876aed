"""The tables and figures of each paper, a module for each."""
