"""Upgrades from format 1 for the papers' methods, by the class name in the file."""

from mlcbench.models.migration.state import Upgrade, moved

UPGRADES: dict[str, Upgrade] = {
    "mlcbench.methods.joint_embedding.feature_map.Centred": moved(
        "methods.joint_embedding.feature_map:Standardiser"
    ),
}
