"""`python -m mlcbench.stages ORDERS DONE LOG` runs the planned job that ends by touching the file DONE."""

import os
import pickle
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from mlcbench.errors import InputError
from mlcbench.stages.execution import execute
from mlcbench.study.tasks import Order, Orders


def main(orders_file: str, done: str, log: str) -> int:
    """Send the job's output to `log`, and only an error's message to the terminal. Gives the exit status."""
    orders: Orders = pickle.loads(Path(orders_file).read_bytes())
    job = "/".join(Path(done).parts[-2:])
    order: Order = pickle.loads(orders.by_job[job])
    with open(os.dup(2), "w") as terminal:
        try:
            with open(log, "w") as stream:
                os.dup2(stream.fileno(), 1)
                os.dup2(stream.fileno(), 2)
            execute(order, orders)
            Path(done).touch()
        except Exception as error:
            message = f"error: {error}"
            if not isinstance(error, InputError):
                message = f"error: {job.replace('/', ' ')}: {type(error).__name__}: {error} (see {log})"
            is_shown = False
            with suppress(OSError):  # the disk may be full
                (order.folder / ".error").write_text(message)
                is_shown = orders.is_watched
                traceback.print_exc()
            if not is_shown:
                print(message, file=terminal)
            return 1
    return 0


def exit_with(status: int) -> NoReturn:
    """End at once. Every file is closed, and unloading the libraries takes longer than many jobs."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    exit_with(main(*sys.argv[1:]))
