import os
import subprocess
import sys

FIT = """
import mlcbench
data = mlcbench.load("yeast_demo")
model = mlcbench.make_method("auto").fit(data.X[:1000], data.Y[:1000])
print(model.decision_function(data.X[-20:]).tolist())
"""


def test_the_run_that_compiles_gives_the_scores_of_later_runs(tmp_path):
    """With fast math it did not: the compiler ordered sums differently in fresh and in cached code."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (subprocess.check_output([sys.executable, "-c", FIT], env=environment) for _ in range(2))
    assert first == second
