"""Loads the libraries once and forks for each job, as loading them takes longer than most jobs do.

`python -m mlcbench.stages.server DESCRIPTOR` serves that listening socket until its standard input ends.
"""

import fcntl
import gc
import os
import select
import socket
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from mlcbench.cache.fingerprints import stamp
from mlcbench.stages.__main__ import exit_with, main
from mlcbench.stages.client import DECLINED

# Every job is taken to depend on these, so they hold no method and no metric.
COMMON = (
    "scipy.linalg",
    "scipy.special",
    "pyarrow.compute",
    "mlcbench.stages.stored",
    "mlcbench.stages.runs",
)


def serve(listener: socket.socket) -> None:
    """Fork for each connection, and wait for those jobs before ending."""
    for name in COMMON:
        import_module(name)
    files = filter(None, (getattr(module, "__file__", None) for module in list(sys.modules.values())))
    loaded = {file: stamp(file) for file in files}
    gc.freeze()  # collections in a child would copy every page
    while listener in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if not os.fork():
                listener.close()
                _run_job(connection, loaded)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _run_job(connection: socket.socket, loaded: dict[str, list[int] | None]) -> NoReturn:
    size = int.from_bytes(connection.recv(4, socket.MSG_WAITALL))
    orders, done, log, *variables = os.fsdecode(connection.recv(size, socket.MSG_WAITALL)).split("\0")
    environment = dict(variable.split("=", 1) for variable in variables)
    # The libraries fixed their numbers of threads as they loaded, and their code may have been edited since.
    status, has_its_threads = DECLINED, environment.get("OMP_NUM_THREADS") == os.environ["OMP_NUM_THREADS"]
    if has_its_threads and all(stamp(file) == before for file, before in loaded.items()):
        os.environ.update(environment)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        # The job ends with its client, by SIGIO, and only this process tells the client how the job ended.
        fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(connection, fcntl.F_SETFL, os.O_ASYNC)
        os.register_at_fork(after_in_child=connection.close)
        status = main(orders, done, log)
    with suppress(OSError):
        connection.sendall(bytes([status]))
    exit_with(status)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
