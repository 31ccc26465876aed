"""Seeds that depend on what a draw is for, never on the order of jobs."""

import random
import sys
from hashlib import sha256


def derive_seed(seed: int, *identity: str | int) -> int:
    """A seed below 2³¹ for the draw that `identity` describes, from its parent `seed`."""
    text = "\0".join(map(str, (seed, *identity)))
    return int.from_bytes(sha256(text.encode()).digest()[:4]) >> 1


def seed_global_generators(seed: int) -> None:
    """For users' code, which may draw from them and must still be repeatable."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
