"""Speed and memory targets, each measured beside its peer in one run. See docs/performance.md."""
