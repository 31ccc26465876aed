"""Reading and rewriting the JSON in a model file, as anyone can."""

import json

import numpy as np
from safetensors.numpy import save_file

from mlcbench.models.archive import Archive, opened
from mlcbench.models.encoding import Encoder


def read(path):
    """The file's archive, and its tree."""
    with opened(path) as archive:
        return archive, json.loads(archive.tensors["tree"].tobytes())


def write(path, archive, tree):
    """With a fresh checksum, in format 2."""
    tensors = archive.tensors | {"tree": np.frombuffer(json.dumps(tree).encode(), np.uint8)}
    if archive.version == 1:
        save_file(tensors, path, archive.metadata)
    else:
        Archive(archive.metadata, tensors).write(path)
    return path


def method_in(archive, tree):
    """The method's node."""
    return tree["state"]["values"][0] if archive.version == 1 else tree["method"]


def with_attribute(source, target, name, node, **tensors):
    """A copy of a model in which the method's attribute `name` is the raw `node`."""
    archive, tree = read(source)
    state = method_in(archive, tree)["state"]
    if archive.version == 1:
        state["keys"].append(name)
        state["values"].append(node)
    else:
        state["dict"][name] = node
    archive.tensors |= {key: np.frombuffer(data, np.uint8) for key, data in tensors.items()}
    return write(target, archive, tree)


def plain(value):
    """The node, in either format, of a value without arrays."""
    if isinstance(value, dict):
        return {"keys": list(value), "values": list(map(plain, value.values()))}
    return Encoder().node(value)
