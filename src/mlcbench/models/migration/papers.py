"""Upgrades from format 1 for the papers' methods, by the class name in the file."""

from mlcbench.models.migration.state import Upgrade

UPGRADES: dict[str, Upgrade] = {}
