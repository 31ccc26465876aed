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


def test_loops_compile_where_numba_has_no_folder_to_write_to(tmp_path):
    (tmp_path / "loops.py").write_text(
        "from mlcbench.numerics.compiled import compiled\n@compiled()\ndef twice(x):\n    return 2 * x"
    )
    blocked = tmp_path / "__pycache__"  # a file, so that not even root can make a folder of it
    blocked.touch()
    environment = os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(blocked))
    script = f"import sys; sys.path.append({str(tmp_path)!r}); import loops; assert loops.twice(4) == 8"
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_a_fit_imports_no_metric():
    script = (
        "import sys, mlcbench; mlcbench.make_method('auto').fit(['a', 'b'] * 5, [[0], [1]] * 5); "
        "assert not [name for name in sys.modules if name.startswith('mlcbench.evaluate')]"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
