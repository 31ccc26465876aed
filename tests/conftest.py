import os
from importlib.util import find_spec

# Tests run side by side, and results must not depend on the number of cores.
for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

from mlcbench.data.catalogue import mirror_folders  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

LIBRARIES = {"lightgbm": "lightgbm", "boomer": "mlrl"}  # of the methods that need the baselines extra


def pytest_runtest_setup(item):
    """Skip a test whose parameter `name` is a method whose library is not installed."""
    name = item.callspec.params.get("name") if hasattr(item, "callspec") else None
    if isinstance(name, str) and name in LIBRARIES and not find_spec(LIBRARIES[name]):
        pytest.skip(f"{name} needs the baselines extra")


@pytest.fixture(scope="session")
def real_data():
    """The folder of MLCBENCH_DATA that holds the real data sets."""
    for folder in mirror_folders():
        if (folder / "tabular/SOURCES.tsv").is_file():
            return folder
    pytest.skip("the real data sets are in no folder of MLCBENCH_DATA")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a tiny BERT that knows the words of the contract suite's texts."""
    from mlcbench.contract.samples import sample
    from tests.tiny_models import tiny_bert

    return tiny_bert(tmp_path_factory.mktemp("bert"), sorted(set(" ".join(sample("text")[0]).split())))


@pytest.fixture(autouse=True)
def _offline_transformer(request):
    """Where a test's parameter `name` is `transformer`, its quick parameters name the tiny BERT."""
    if hasattr(request.node, "callspec") and str(request.node.callspec.params.get("name")) == "transformer":
        pytest.importorskip("transformers", reason="transformer needs the embeddings extra")
        from mlcbench.methods.transformer.transformer import Transformer

        model = request.getfixturevalue("tiny_encoder")
        request.getfixturevalue("monkeypatch").setitem(Transformer.quick, "model", model)
