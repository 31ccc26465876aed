"""Upgrades from format 1 for the preparation and its steps, by the class name in the file."""

from mlcbench.models.migration.state import Upgrade

UPGRADES: dict[str, Upgrade] = {}
