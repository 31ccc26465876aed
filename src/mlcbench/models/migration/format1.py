"""Reading format 1, whose tree differs from today's in how it names classes and in a few kinds of node."""

from typing import Any

from mlcbench.evaluate.rules import Decision
from mlcbench.models.decoding import Decoder
from mlcbench.models.encoding import Node
from mlcbench.models.migration import papers, preparation, standard
from mlcbench.models.migration.classes import CLASSES
from mlcbench.models.migration.skops_archive import SkopsArchive
from mlcbench.models.model import Model, Origin
from mlcbench.models.parts import parts_of

UPGRADES = papers.UPGRADES | preparation.UPGRADES | standard.UPGRADES


class Format1Decoder(Decoder):
    """Builds today's objects from a tree of format 1, under the same rules."""

    def model(self, tree: Node, version: str | None) -> Model:
        """The whole model. `version` is that of the mlcbench that wrote it."""
        if tree.get("object") != "mlcbench.models.model.Model":
            raise ValueError("it holds no model")
        state = self.value(tree["state"])
        for part in parts_of(state["method"]):
            if fill_in := getattr(type(part), "fill_in_authors_preset", None):
                fill_in(part)
        decision, origin = Decision.of(state["decision"]), Origin(mlcbench=version)
        return Model(state["method"], state["label_names"], state["layout"], decision, origin)

    def value(self, node: Node) -> Any:
        """The value of one node."""
        match node:
            case {"scalar": name}:
                return self.tensors.pop(name)[0]
            case {"ordered": items}:
                return self.value({"container": "collections:OrderedDict", "items": items})
            case {"skops": name}:
                archive = SkopsArchive(self.tensors.pop(name).tobytes())
                self.estimators.scikit_learn = archive.scikit_learn or self.estimators.scikit_learn
                outer, self.tensors = self.tensors, archive.tensors
                value, self.tensors = self.value(archive.root), outer
                return value
            case {"record": name}:
                node = node | {"record": _present_name(name)}
            case {"object": name, "state": state}:
                if upgrade := UPGRADES.get(name.replace(":", ".")):
                    return upgrade(self.value(state))
                node = node | {"object": _present_name(name)}
        return super().value(node)


def _present_name(name: str) -> str:
    path = name.replace(":", ".")
    if path.startswith("mlcbench."):
        if (registered := CLASSES.get(path.removeprefix("mlcbench."))) is None:
            raise ValueError(f"no model of format 1 holds a {path}")
        return registered
    return ":".join(path.rpartition(".")[::2]) if "." in path else f"{path}:"
