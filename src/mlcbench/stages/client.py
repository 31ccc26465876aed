"""`python -I -S client.py ORDERS DONE LOG` is a job's command. It loads next to nothing, to start fast.

It hands the job to the run's fork server. Without one, as on a cluster, it becomes the job's process itself.
"""

import _socket
import os
import sys

SERVER = "MLCBENCH_SERVER"  # the variable that holds the server's address
DECLINED = 255  # in place of an exit status: the server cannot give this job the process that it needs


def main(arguments: list[str]) -> int:
    """Gives the job's exit status."""
    connection = _socket.socket(_socket.AF_UNIX)
    if SERVER in os.environ and connection.connect_ex(os.environ[SERVER]) == 0:
        parts = [*arguments, *(f"{name}={value}" for name, value in os.environ.items())]
        request = os.fsencode("\0".join(parts))
        connection.sendall(len(request).to_bytes(4) + request)
        if not (reply := connection.recv(1)):
            sys.exit(
                f"error: the job's process was killed, most likely for lack of memory (see {arguments[2]})"
            )
        if reply[0] != DECLINED:
            return reply[0]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "mlcbench.stages", *arguments])


if __name__ == "__main__":
    try:
        os._exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        os._exit(130)  # as a shell reports Ctrl-C
