"""Starting stages/server.py, which runs the jobs of a run on this machine."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

THREAD_POOLS = ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")  # those that Snakemake sets for a job


@contextmanager
def fork_server() -> Iterator[None]:
    """While this lasts, jobs that ask for one thread find the server through MLCBENCH_SERVER."""
    one_thread = {f"{pool}_NUM_THREADS": "1" for pool in THREAD_POOLS} | {"VECLIB_MAXIMUM_THREADS": "1"}
    # Not under TMPDIR, as a socket's path may have only about 100 characters. Only its owner can enter.
    with tempfile.TemporaryDirectory(prefix="mlcbench-", dir="/tmp") as folder:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"{folder}/socket")
            listener.listen(socket.SOMAXCONN)
            command = [sys.executable, "-P", "-m", "mlcbench.stages.server", str(listener.fileno())]
            server = subprocess.Popen(
                command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], env=os.environ | one_thread
            )
        os.environ["MLCBENCH_SERVER"] = f"{folder}/socket"
        with server:
            yield
