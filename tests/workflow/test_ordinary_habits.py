"""What research code commonly does beside fitting neither fails a fit nor has it redone."""

import sys

from tests.workflow.workspace import Workspace, jobs_in, own_method

HELPERS = """
import sqlite3, tempfile
import pyarrow as pa

def save(path):  # unseen by Python, like torch.save
    pq.write_table(pa.table({"x": [os.urandom(4)]}), path)
"""
HABITS = {
    "checkpoint": ["save('best.parquet')", "open('best.parquet', 'rb').read()"],
    "unnamed_checkpoint": ["save('be' + 'st')", "open('be' + 'st', 'rb').read()"],
    "output_folder": ["os.makedirs(self.where, exist_ok=True)", "save(f'{self.where}/{os.getpid()}')"],
    "run_folder": ["if not os.path.exists(run := f'run{os.getpid()}'): os.makedirs(run)"],
    "scratch": ["with tempfile.TemporaryDirectory() as scratch: save(scratch + '/x'); os.listdir(scratch)"],
    "database": ["sqlite3.connect('log.db').execute(f'create table t{os.getpid()} (x)')"],
    "program": ["subprocess.run(['cp', '/proc/self/stat', 'copied'], env=os.environ.copy())"],
    "cached": ["import joblib", "joblib.Memory('memory').cache(sum)(X[0])"],
    "moves": ["os.chdir(Path(__file__).parent / 'elsewhere')"],
    "old_output": ["save('history.parquet')"],
}


def test_a_method_s_own_files_and_the_terminal_are_not_its_inputs(tmp_path):
    space = Workspace(tmp_path)
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "history.parquet").touch()
    for name, lines in HABITS.items():
        (tmp_path / f"{name}.py").write_text(own_method(*lines) + HELPERS)
    methods = [
        {"name": f"{name}:Own", "params": {"where": "events"} if name == "output_folder" else {}}
        for name in HABITS
    ]
    methods[0]["decision"] = {"rule": "held_out"}  # a second job then writes the same file
    space.study(methods=methods, decision={"rule": "own"})
    space.run(env={"SSH_CONNECTION": "another terminal"})

    if sys.platform != "linux":  # there, a first change to a file that existed could be the user's edit
        assert [job for job in jobs_in(space.run()) if job.startswith("train")] == ["train a.old_output_Own"]
    assert space.pending() == []
