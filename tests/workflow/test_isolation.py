"""A user's method can hurt neither the run nor its own later fits."""

import time

import psutil
import pytest

from tests.workflow.workspace import Workspace, own_method

METHODS = {
    "remembers": [
        "seen = globals().setdefault('SEEN', [])",
        "open('remembered', 'a').write(f'{len(seen)} {X.max() > 50} ')",
        "seen.append(1)",
        "X += 100",
    ],
    "killed": [
        "pool = ProcessPoolExecutor(2)",
        "list(pool.map(abs, range(4)))",
        "open('workers', 'a').write(' '.join(map(str, pool._processes)) + ' ')",
        "os.kill(os.getpid(), 9)",
    ],
    "untidy": ["open('workers', 'a').write(f\"{subprocess.Popen(['sleep', '600']).pid} \")"],
}


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("isolation"))
    for name, lines in METHODS.items():
        (space.folder / f"{name}.py").write_text(own_method(*lines))
    methods = [{"name": name, "method": f"{name}:Own"} for name in METHODS]
    methods[0] |= {"search": {"where": [1, 2]}, "decision": {"rule": "tuned"}}
    space.study(methods=methods, decision={"rule": "own"})
    space.run(status=1, timeout=300)
    return space


def test_no_fit_sees_the_state_or_the_writes_of_another(space):
    # In each of two folds: three candidates in three inner folds, the fit, and three for the threshold.
    assert (space.folder / "remembered").read_text() == "0 False " * 2 * (9 + 1 + 3)


def test_a_method_that_is_killed_beside_its_pool_is_reported(space):
    statuses = {row["method"]: row["status"] for row in space.table("runs") if row["method"] in METHODS}
    assert statuses == {"remembers": "ok", "killed": "killed", "untidy": "ok"}


def test_no_worker_outlives_its_fit(space):
    def running():
        workers = [int(pid) for pid in (space.folder / "workers").read_text().split()]
        assert len(workers) == 6
        statuses = {process.pid: process.info["status"] for process in psutil.process_iter(["status"])}
        return [pid for pid in workers if statuses.get(pid, "zombie") != "zombie"]

    deadline = time.monotonic() + 20
    while running() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert running() == []
