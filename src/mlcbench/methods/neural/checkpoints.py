"""The progress of a fit on disk, so that a killed job goes on from its last saved epoch."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from scipy import sparse
from torch import Tensor, nn

from mlcbench.data.features import Tokens

SECONDS_BETWEEN_SAVES = 30.0


@dataclass
class Progress:
    history: dict[str, list[Any]] = field(default_factory=lambda: {"epoch": [], "loss": []})
    best_epoch: int = 0
    best_value: float = -np.inf
    best_weights: dict[str, Tensor] = field(default_factory=dict)


class Checkpoint:
    """One file, named by a digest of the fit's settings, rows and initial weights."""

    def __init__(
        self, folder: Path, identity: Iterable[Any], network: nn.Module, optimiser: torch.optim.Optimizer
    ) -> None:
        self.network, self.optimiser = network, optimiser
        digest = sha256()
        for part in (*identity, *network.state_dict().values()):
            digest.update(_bytes_of(part))
        self.path = folder / f"{digest.hexdigest()[:32]}.safetensors"
        self.partial = self.path.with_suffix(".partial")
        self.saved_at = time.monotonic()

    def restore(self) -> Progress:
        """Load the network and the optimiser. Without a whole file, the fit starts from the beginning."""
        try:
            with safe_open(self.path, "pt") as file:
                notes = json.loads(file.metadata()["progress"])
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        except (FileNotFoundError, SafetensorError):
            return Progress()
        groups: dict[str, dict[str, Tensor]] = {}
        for name, tensor in tensors.items():
            group, _, key = name.partition("/")
            groups.setdefault(group, {})[key] = tensor
        self.network.load_state_dict(groups.pop("network"))
        best = groups.pop("best", {})
        state = {int(number): slots for number, slots in groups.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
        return Progress(**notes, best_weights=best)

    def save_if_due(self, progress: Progress) -> None:
        if time.monotonic() - self.saved_at < SECONDS_BETWEEN_SAVES:
            return
        notes = dict(vars(progress))
        groups = {"network": self.network.state_dict(), "best": notes.pop("best_weights")}
        groups |= self.optimiser.state_dict()["state"]
        tensors = {
            f"{group}/{key}": tensor.to("cpu", copy=True).contiguous()
            for group, members in groups.items()
            for key, tensor in members.items()
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        save_file(tensors, self.partial, {"progress": json.dumps(notes)})
        self.partial.replace(self.path)
        self.saved_at = time.monotonic()

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
        self.partial.unlink(missing_ok=True)


def _bytes_of(part: Any) -> bytes:
    if isinstance(part, Tensor):
        return part.cpu().flatten().contiguous().view(torch.uint8).numpy().tobytes()
    if isinstance(part, np.ndarray):
        return part.tobytes()
    if isinstance(part, Tokens):
        return part.ids.tobytes() + part.offsets.tobytes()
    if sparse.issparse(part):
        return part.data.tobytes() + part.indices.tobytes() + part.indptr.tobytes()
    return repr(part).encode()
