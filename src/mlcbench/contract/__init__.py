"""What every method must do, as checks that the test suite and `mlcbench check` both run."""
