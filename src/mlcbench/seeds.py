"""Seeds that depend on what a draw is for, never on the order of jobs."""

from hashlib import sha256


def derive_seed(seed: int, *identity: str | int) -> int:
    text = "\0".join(map(str, (seed, *identity)))
    return int.from_bytes(sha256(text.encode()).digest()[:4]) >> 1
