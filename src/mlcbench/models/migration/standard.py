"""Upgrades from format 1 for the standard methods and auto, by the class name in the file."""

from mlcbench.models.migration.state import Upgrade, moved

UPGRADES: dict[str, Upgrade] = {
    "mlcbench.methods.standard.design.Linear": moved("numerics.design:Linear"),
}
