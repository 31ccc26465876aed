"""Upgrades from format 1 for the standard methods and auto, by the class name in the file."""

import numpy as np

from mlcbench.models.migration.state import State, Upgrade, restored


def _distances(state: State) -> object:
    state["mean_square"] = state.pop("unit")
    state["centre"] = np.zeros(len(state["frequent"]), np.float32)
    return restored("numerics.distances:Distances", state)


def _last_layer(state: State) -> object:
    state["cooccurrence"], state["context_means"] = state.pop("together"), state.pop("usual")
    return restored("methods.auto.last_layer:LastLayer", state)


def _inputs(state: State) -> object:
    return restored("methods.auto.inputs:Inputs", state | {"indicators": np.zeros(0, np.intp)})


UPGRADES: dict[str, Upgrade] = {
    "mlcbench.methods.auto.distances.Distances": _distances,
    "mlcbench.methods.auto.inputs.Inputs": _inputs,
    "mlcbench.methods.auto.last_layer.LastLayer": _last_layer,
}
