"""The progress of a fit on disk, so that a killed job goes on from its last saved epoch."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from pickle import UnpicklingError

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from mlcbench.data.features import Tokens
from mlcbench.numerics.matrices import Matrix

SECONDS_BETWEEN_SAVES = 30.0


@dataclass
class Progress:
    """How far a fit has come, and its best epoch so far."""

    history: dict[str, list[float | None]] = field(default_factory=lambda: {"epoch": [], "loss": []})
    best_epoch: int = 0
    best_value: float = -np.inf
    best_weights: dict[str, Tensor] = field(default_factory=dict)


class Checkpoint:
    """One file, named by a digest of the fit's settings, rows and initial weights."""

    def __init__(
        self, folder: Path, identity: Iterable[object], network: nn.Module, optimiser: torch.optim.Optimizer
    ) -> None:
        self.network, self.optimiser = network, optimiser
        digest = sha256()
        for part in (*identity, *network.state_dict().values()):
            digest.update(_bytes_of(part))
        self.path = folder / f"{digest.hexdigest()[:32]}.pt"
        self.partial = self.path.with_suffix(".partial")
        self.saved_at = time.monotonic()

    def restore(self) -> Progress:
        """Load the network and the optimiser. Without a whole file, the fit starts from the beginning."""
        try:
            saved = torch.load(self.path, "cpu", weights_only=True)
        except (OSError, EOFError, RuntimeError, UnpicklingError):
            return Progress()
        self.network.load_state_dict(saved["network"])
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": saved["optimiser"]})
        return Progress(**saved["progress"])

    def save_if_due(self, progress: Progress) -> None:
        """Replace the file, if the last save is long enough ago."""
        if time.monotonic() - self.saved_at < SECONDS_BETWEEN_SAVES:
            return
        state = {"network": self.network.state_dict(), "optimiser": self.optimiser.state_dict()["state"]}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        torch.save(state | {"progress": vars(progress)}, self.partial)
        self.partial.replace(self.path)
        self.saved_at = time.monotonic()

    def remove(self) -> None:
        """Delete the file, once the fit has ended."""
        self.path.unlink(missing_ok=True)
        self.partial.unlink(missing_ok=True)


def _bytes_of(part: Matrix) -> bytes:
    if isinstance(part, Tensor):
        return part.cpu().flatten().contiguous().view(torch.uint8).numpy().tobytes()
    if isinstance(part, np.ndarray):
        return part.tobytes()
    if isinstance(part, Tokens):
        return part.ids.tobytes() + part.offsets.tobytes()
    if sparse.issparse(part):
        return part.data.tobytes() + part.indices.tobytes() + part.indptr.tobytes()
    return repr(part).encode()
