import json
import subprocess
import sys
from pathlib import Path


def test_no_damage_crashes_the_process_or_calls_foreign_code(tmp_path):
    command = [sys.executable, Path(__file__).with_name("mutate.py"), "0", "700", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr[-3000:]
    outcomes = json.loads(run.stdout)
    assert not outcomes["foreign"]
    assert not (tmp_path / "marker").exists()
    assert min(outcomes["refused"], outcomes["predicted"]) > 50
