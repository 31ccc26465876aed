"""Where a network runs, in which precision, and from which random numbers."""

import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Annotated, TypeAlias

import torch

from mlcbench.errors import InputError
from mlcbench.parameters import Rule, one_of

Device: TypeAlias = Annotated[
    str, Rule("a device", lambda name: bool(re.fullmatch(r"cpu|cuda(:\d+)?", str(name))), ("cpu", "cuda"))
]
Precision: TypeAlias = Annotated[str, one_of(("float32", "mixed", "bfloat16"))]
# PyTorch's layers draw from one generator for the whole process, so threads take turns with it.
_GENERATOR = threading.RLock()


def find_device(name: str) -> torch.device:
    """The device of this name. Raises InputError if the machine lacks it."""
    if not is_present(name):
        found = f"{torch.cuda.device_count()} CUDA devices"
        raise InputError(f"device is {name!r}, but PyTorch {torch.__version__} finds {found}; use 'cpu'")
    return torch.device(name)


def is_present(name: str) -> bool:
    """Whether the machine has the device of this name."""
    return name == "cpu" or (torch.device(name).index or 0) < torch.cuda.device_count()


def uses_bfloat16(device: torch.device, precision: str) -> bool:
    """`mixed` means bfloat16 on CUDA; `bfloat16` means on CPUs too. Neither is ever emulated."""
    if device.type == "cuda":
        return precision != "float32" and torch.cuda.is_bf16_supported(including_emulation=False)
    return precision == "bfloat16" and torch.cpu._is_avx512_bf16_supported()


def keep_freed_memory() -> None:
    """Spare each step the page faults of getting its memory back: a third of an NN_AD epoch on Delicious.

    glibc keeps freed blocks as large as the largest that it has seen freed, up to 32 MiB. This one is
    never touched, so it costs nothing, and other allocators ignore it.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)


def autocast(device: torch.device, enabled: bool) -> AbstractContextManager[object]:
    """Compute in bfloat16, if `enabled`."""
    # The cache of cast weights must not outlive a step that a CUDA graph records.
    return torch.autocast(device.type, torch.bfloat16, enabled, cache_enabled=device.type == "cpu")


@contextmanager
def full_precision(device: torch.device) -> Iterator[None]:
    """Plain float32 without gradients. Coarser rounding would let a row's scores vary with its batch."""
    with torch.no_grad(), autocast(device, False):
        if device.type == "cpu":
            yield
        else:
            with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
                yield


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Draw PyTorch's random numbers from this seed, and leave the caller's generators as they were."""
    gpus = [device] if device is not None and device.type == "cuda" else []
    with _GENERATOR, torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        yield
