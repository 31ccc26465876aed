"""Upgrades from format 1 for the papers' methods, by the class name in the file."""

from mlcbench.models.migration.state import State, Upgrade, restored


def _ml_elm(state: State) -> object:
    return restored("methods.joint_embedding.ml_elm:MLELM", state | {"keep_top": True})


UPGRADES: dict[str, Upgrade] = {"mlcbench.methods.joint_embedding.ml_elm.MLELM": _ml_elm}
