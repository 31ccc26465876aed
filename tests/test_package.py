import subprocess
import sys

SCRIPT = """
import sys
import mlcbench

assert "numpy" not in sys.modules
assert callable(mlcbench.data.loading.load_like)
data = mlcbench.Dataset(["one text", "another"], [[1, 1], [0, 1]])
print(mlcbench.data.profile.profile(data)["cardinality"])
assert not hasattr(mlcbench.data, "nothing") and not hasattr(mlcbench.data, "a.b")
"""


def test_a_plain_import_reaches_the_modules_for_data():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.stdout == "1.5\n", done.stderr
    assert done.returncode == 0, done.stderr
