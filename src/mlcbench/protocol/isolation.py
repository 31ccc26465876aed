"""Running work in a forked process, so that its state, a crash or a hang touches nothing else."""

import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from importlib import import_module
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Literal, NoReturn, TypeVar

from mlcbench.errors import Declined, InputError

T = TypeVar("T")

# Leads the child's process group, and ends all of it once the parent lets go or dies. The pause lets
# pools free their shared memory.
GUARD = "trap '' TERM; echo; read _; kill -TERM 0; sleep 0.5; kill -KILL 0"
# Once a child has needed these, the parent loads them, which saves later children seconds.
SLOW_LIBRARIES = ("scipy", "sklearn", "torch", "pandas")
RAISED_AGAIN = (Declined, InputError, FloatingPointError, MemoryError)

_wanted: list[str] = []
_checks: list[Callable[[], None]] = []
_is_child = False


class FitStopped(Exception):
    """Work that ended without a result. The message says why."""

    def __init__(self, status: Literal["failed", "killed", "timeout"], reason: str) -> None:
        super().__init__(status, reason)
        self.status, self.reason = status, reason


def between_steps(callback: Callable[[], None]) -> None:
    """Have this called before each fork, and by each child before it hands back a result or an error."""
    _checks.append(callback)


def isolated(work: Callable[[], T], time_limit: float | None = None) -> T:
    """The result of `work`, which must be picklable, from a process of its own."""
    with closing(isolated_each([work], time_limit)) as results:
        return next(results)


def is_isolated() -> bool:
    """Whether this process was forked here, so that its parent will outlive a crash."""
    return _is_child


def in_this_process(steps: Iterable[Callable[[], T]]) -> Generator[T, None, None]:
    """As `isolated_each`, for a process that `is_isolated` already."""
    for step in steps:
        try:
            result = step()
        except Exception as error:
            raise _portable(error) from None
        finally:
            for callback in _checks:
                callback()
        yield result


def isolated_each(
    steps: Iterable[Callable[[], T]], time_limit: float | None = None
) -> Generator[T, None, None]:
    """The steps' results, from one process that ends at the first error. Each has `time_limit` seconds."""
    while _wanted:
        with suppress(Exception):
            import_module(_wanted.pop(0))
    for callback in _checks:
        callback()
    steps = list(steps)
    pipe = subprocess.PIPE
    guard = subprocess.Popen(["/bin/sh", "-c", GUARD], stdin=pipe, stdout=pipe, stderr=pipe, process_group=0)
    assert guard.stdin and guard.stdout
    guard.stdout.readline()
    results, sender = Pipe(duplex=False)
    sys.stdout.flush()
    if not (child := os.fork()):
        os.setpgid(0, guard.pid)
        guard.stdin.close()
        _serve(steps, sender)
    sender.close()
    try:
        for _ in steps:
            if not results.poll(time_limit):
                raise FitStopped("timeout", f"it ran past the time limit of {time_limit:g} s")
            try:
                result, error, loaded = results.recv()
            except (EOFError, OSError):
                ended, child = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 0
                raise _death(ended) from None
            _wanted[:] = loaded
            if error:
                raise error
            yield result
    finally:
        if child:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        results.close()
        guard.stdin.close()


def _serve(steps: list[Callable[[], T]], sender: Connection) -> NoReturn:
    global _is_child
    status, inherited, _is_child = 1, set(sys.modules), True
    # A pool's workers would otherwise hold the pipe open, and hide this process's death.
    os.register_at_fork(after_in_child=sender.close)
    try:
        for step in steps:
            result, error = None, None
            try:
                result = step()
            except Exception as raised:
                error = _portable(raised)
            for callback in _checks:
                callback()
            sys.stdout.flush()
            new = [name for name in sys.modules if name not in inherited]
            sender.send((result, error, [name for name in new if name.partition(".")[0] in SLOW_LIBRARIES]))
            if error:
                break
        status = 0
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else 1
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _portable(error: Exception) -> Exception:
    """The error in a form that the parent can take without importing the user's code."""
    if isinstance(error, FitStopped):
        return error
    if not isinstance(error, Declined | InputError):
        with suppress(OSError):  # the disk may be full
            traceback.print_exception(error)
    for kind in RAISED_AGAIN:
        if isinstance(error, kind):
            return kind(str(error))
    return FitStopped("failed", f"{type(error).__name__}: {error}"[:1000])


def _death(code: int) -> FitStopped:
    if code == -signal.SIGKILL:
        return FitStopped("killed", "its process was killed, most likely for lack of memory")
    ending = f"crashed with {signal.Signals(-code).name}" if code < 0 else f"ended with status {code}"
    return FitStopped("failed", f"its process {ending}")
