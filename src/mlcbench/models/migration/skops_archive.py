"""The skops archives in which format 1 kept other libraries' objects, rewritten as nodes of our own tree.

The decoder then applies the same rules to them as to all else. Nothing that they name is imported here.
"""

import io
import json
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy import sparse

from mlcbench.models.decoding import check_sparse
from mlcbench.models.encoding import Encoder, Node


class SkopsArchive:
    """One archive's `root` node, whose arrays are the `tensors`."""

    def __init__(self, data: bytes) -> None:
        self.scikit_learn: str | None = None  # the version that saved its estimators
        self._encoder = Encoder()
        self.tensors = self._encoder.tensors
        with ZipFile(io.BytesIO(data)) as self._zip:
            self.root = self._node(json.loads(self._zip.read("schema.json")))

    def _node(self, part: Node) -> Node:
        name, content = f"{part['__module__']}:{part['__class__']}", part.get("content")
        match part["__loader__"]:
            case "JsonNode":
                return self._encoder.node(json.loads(content))
            case "ListNode" | "SetNode" | "TupleNode" as loader:
                items = list(map(self._node, content))
                if part["__module__"] == "builtins":
                    return items if loader == "ListNode" else {part["__class__"]: items}
                return (
                    {"record": name, "fields": items}
                    if loader == "TupleNode"
                    else {"container": name, "items": items}
                )
            case "DictNode":
                if "_sklearn_version" in content:
                    self.scikit_learn = str(json.loads(content["_sklearn_version"]["content"]))
                # JSON turned every key into text.
                kinds = [kind["__class__"] for kind in part["key_types"]["content"]]
                keys = [
                    key if kind in ("str", "str_") else json.loads(key)
                    for key, kind in zip(content, kinds, strict=True)
                ]
                mapping = {
                    "keys": self._encoder.node(keys),
                    "values": list(map(self._node, content.values())),
                }
                return mapping if name == "builtins:dict" else {"container": name, "items": mapping}
            case "DefaultDictNode":
                return {
                    "defaultdict": self._node(content["main"]),
                    "factory": self._node(content["default_factory"]),
                }
            case "FunctionNode" | "TypeNode":
                return {"global": name}
            case "ObjectNode":
                return {"object": name, "state": content and self._node(content)}
            case "ConstructorFromReduceNode":
                return {"object": name, "arguments": self._node(content), "state": None}
            case "OperatorFuncNode":
                return {"object": name, "arguments": self._node(part["attrs"]), "state": None}
            case "TreeNode" | "LossNode":
                state = self._node(content) if content["content"] else None
                return {"object": name, "arguments": self._node(part["__reduce__"]["args"]), "state": state}
            case "SliceNode":
                bounds = self._encoder.node([content["start"], content["stop"], content["step"]])
                return {"object": "builtins:slice", "arguments": bounds, "state": None}
            case "PartialNode":
                state = [self._node(content[key]) for key in ("func", "args", "kwds", "namespace")]
                function = self._node(content["func"])
                return {"object": "functools:partial", "arguments": [function], "state": {"tuple": state}}
            case "NdArrayNode" if part["type"] == "json":
                shape = [json.loads(size["content"]) for size in part["shape"]["content"]]
                for _ in shape[1:]:
                    content = [item for row in content for item in row["content"]]
                return {"objects": list(map(self._node, content)), "shape": shape}
            case "NdArrayNode":
                array = np.lib.format.read_array(self._file(part), allow_pickle=False)
                return self._encoder.node(array if array.ndim or name == "numpy:ndarray" else array[()])
            case "MaskedArrayNode":
                return {"masked": self._node(content["data"]), "mask": self._node(content["mask"])}
            case "DTypeNode":
                return {"dtype": self._node(content)}
            case "RandomStateNode":
                return {"random_state": self._node(content)}
            case "RandomGeneratorNode":
                return {"generator": self._node(content["bit_generator"])}
            case "BytesNode" | "BytearrayNode":
                return self._encoder.node(self._file(part).getvalue())
            case "SparseMatrixNode":
                matrix = sparse.load_npz(self._file(part))
                if hasattr(matrix, "indptr"):
                    check_sparse(matrix)
                return self._encoder.node(matrix)
        raise ValueError(f"a skops node of the kind {part['__loader__']}")

    def _file(self, part: dict[str, Any]) -> io.BytesIO:
        return io.BytesIO(self._zip.read(part["file"]))
