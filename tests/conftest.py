import os
from pathlib import Path

# Tests run side by side, and results must not depend on the number of cores.
for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The optional folder of real data (`data/`) and reference figures (`reference/`) beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data sets in ../shared")
    return SHARED
