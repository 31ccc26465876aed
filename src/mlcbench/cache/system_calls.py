"""Hearing of every file that forked processes open, also in compiled code and in programs that they start.

Python's audit events miss those. Linux can hold an `open` until another process has looked at it:
see seccomp_unotify(2). It needs no privileges, and every call goes ahead unchanged.
"""

import ctypes
import fcntl
import os
import re
import select
import socket
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple


class Machine(NamedTuple):
    """The kernel's numbers for a processor and for its system calls."""

    architecture: int
    seccomp: int
    openat: int
    open: int
    execve: int


MACHINES = {"x86_64": Machine(0xC000003E, 317, 257, 2, 59), "aarch64": Machine(0xC00000B7, 277, 56, 56, 221)}
OLDEST_KERNEL, KERNEL_WITH_KILLABLE_WAIT = [5, 8], [5, 19]
# From linux/seccomp.h, filter.h, prctl.h and fcntl.h.
LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
CALL_FIELD, ARCHITECTURE_FIELD, ALLOW, NOTIFY = 0, 4, 0x7FFF0000, 0x7FC00000
NO_NEW_PRIVILEGES, SET_FILTER, KEEP_SPECULATION, NEW_LISTENER, KILLABLE_WAIT = 38, 1, 4, 8, 32
RECEIVE, SEND, SET_FLAGS, CONTINUE, WAKE_ON_SAME_CORE = 0xC0502100, 0xC0182101, 0x40082104, 1, 1
NOTIFICATION, RESPONSE = struct.Struct("QI4xi12x3Q24x"), struct.Struct("QqiI")
WORKING_FOLDER, LONGEST_PATH = -100, 4096

Opened = Callable[[str, int], None]


def hear_opens(opened: Opened) -> None:
    """Have a thread call `opened(path, flags)` before each `open` or `execve` of processes forked later.

    Where the system does not offer or allow this, nothing is heard.
    """
    system = os.uname()
    kernel = [int(number) for number in re.findall(r"\d+", system.release)[:2]]
    if system.sysname != "Linux" or system.machine not in MACHINES or kernel < OLDEST_KERNEL:
        return
    machine, parent, (ours, theirs) = MACHINES[system.machine], os.getpid(), socket.socketpair()
    # With the last, a signal cannot interrupt an `open` that is being looked at.
    flags = NEW_LISTENER | KEEP_SPECULATION | (KILLABLE_WAIT if kernel >= KERNEL_WITH_KILLABLE_WAIT else 0)

    def hand_over_listener() -> None:
        # The child's own children inherit its filter.
        if os.getppid() == parent and (listener := _hold_opens(machine, flags)) >= 0:
            socket.send_fds(theirs, [b"."], [listener])
            os.close(listener)

    os.register_at_fork(after_in_child=hand_over_listener)
    threading.Thread(target=_listen, args=(ours, machine, opened), daemon=True).start()


def _hold_opens(machine: Machine, flags: int) -> int:
    """Make this process's opens wait for whoever holds the descriptor that is returned; -1 if refused."""
    program = [  # a jump skips its first number of lines if equal, and its second if not
        (LOAD, 0, 0, ARCHITECTURE_FIELD),
        (JUMP_IF_EQUAL, 0, 4, machine.architecture),
        (LOAD, 0, 0, CALL_FIELD),
        (JUMP_IF_EQUAL, 3, 0, machine.openat),
        (JUMP_IF_EQUAL, 2, 0, machine.open),
        (JUMP_IF_EQUAL, 1, 0, machine.execve),
        (RETURN, 0, 0, ALLOW),
        (RETURN, 0, 0, NOTIFY),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    libc = ctypes.pythonapi  # this program's symbols, which include the C library's
    libc.prctl(*map(ctypes.c_long, (NO_NEW_PRIVILEGES, 1, 0, 0, 0)))
    return libc.syscall(*map(ctypes.c_long, (machine.seccomp, SET_FILTER, flags)), header)


def _listen(listeners: socket.socket, machine: Machine, opened: Opened) -> None:
    waiting = select.poll()
    waiting.register(listeners, select.POLLIN)
    while True:
        for descriptor, event in waiting.poll():
            if descriptor == listeners.fileno():
                for listener in socket.recv_fds(listeners, 1, 1)[1]:
                    waiting.register(listener, select.POLLIN)
                    with suppress(OSError):  # faster, on kernels that have it
                        fcntl.ioctl(listener, SET_FLAGS, WAKE_ON_SAME_CORE)
            elif event & select.POLLIN:
                # The caller may have been killed meanwhile, and a dead thread would hang all others.
                with suppress(Exception):
                    _answer(descriptor, machine, opened)
            else:
                waiting.unregister(descriptor)
                os.close(descriptor)


def _answer(listener: int, machine: Machine, opened: Opened) -> None:
    ticket, process, call, *arguments = NOTIFICATION.unpack(
        fcntl.ioctl(listener, RECEIVE, bytes(NOTIFICATION.size))
    )
    try:
        folder, address, flags = arguments if call == machine.openat else (WORKING_FOLDER, *arguments[:2])
        opened(
            _path_at(process, ctypes.c_int(folder).value, address),
            os.O_RDONLY if call == machine.execve else flags,
        )
    finally:
        fcntl.ioctl(listener, SEND, RESPONSE.pack(ticket, 0, 0, CONTINUE))


def _path_at(process: int, folder: int, address: int) -> str:
    """The path at this address of the process's memory, made absolute as `openat` does."""
    with open(f"/proc/{process}/mem", "rb", buffering=0) as memory:
        path = os.fsdecode(os.pread(memory.fileno(), LONGEST_PATH, address).partition(b"\0")[0])
    if os.path.isabs(path):
        return path
    link = "cwd" if folder == WORKING_FOLDER else f"fd/{folder}"
    return os.path.join(os.readlink(f"/proc/{process}/{link}"), path)
