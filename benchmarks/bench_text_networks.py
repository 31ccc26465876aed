"""Training throughput on AAPD's abstracts, beside LibMultiLabel's networks of equal size, on one thread."""

import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module, util
from pathlib import Path
from types import ModuleType

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from benchmarks.harness import Comparison, Unavailable, cpu_seconds, mirrored
from mlcbench.data.loading import load
from mlcbench.methods.factory import make_method
from mlcbench.methods.neural.devices import uses_bfloat16
from mlcbench.methods.neural.loop import Trainer
from mlcbench.methods.training import Training
from mlcbench.preprocess.tokeniser import Tokeniser

PEERS = {"xml_cnn": "XMLCNN", "attention_xml": "BiLSTMLWAN"}
TARGETS = {"xml_cnn": {"bfloat16": 3, "float32": 2}, "attention_xml": {"bfloat16": 10, "float32": 8}}


def abstracts(rows: int) -> Training:
    mirrored("text/aapd/text_val")
    data = load("aapd_small")
    return Training(Tokeniser().fit_transform(data.X)[:rows], data.Y[:rows], data.label_texts)


def seconds(work: Callable[[], object], device: str) -> float:
    if device == "cpu":
        return cpu_seconds(work, 1)
    torch.cuda.synchronize()
    start = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def peer_network(name: str, data: Training) -> torch.nn.Module:
    if (spec := util.find_spec("libmultilabel")) is None:
        raise Unavailable("pip install --no-deps libmultilabel==0.10.0")
    # The peer's network files are loaded without their package, which imports transformers.
    package = sys.modules["peer_networks"] = ModuleType("peer_networks")
    package.__path__ = [str(Path(spec.origin).parent / "nn" / "networks")]
    vectors, labels = torch.tensor(data.X.vectors), data.Y.shape[1]
    if name == "xml_cnn":
        return import_module("peer_networks.xml_cnn").XMLCNN(vectors, labels, 0.2, 0.2, [2, 4, 8])
    module = import_module("peer_networks.labelwise_attention_networks")
    network = module.BiLSTMLWAN(vectors, labels, post_encoder_dropout=0.5)
    network.embedding.requires_grad_(False)  # as in AttentionXML
    return network


def peer_seconds(name: str, data: Training, steps: int, device: str) -> float:
    """Seconds a document for the peer's step: random batches padded to their longest, and plain Adam."""
    network, size = peer_network(name, data).to(device), make_method(name, preset="authors").batch_size
    optimiser = torch.optim.Adam([weight for weight in network.parameters() if weight.requires_grad])
    batches = []
    for rows in np.random.default_rng(0).permutation(len(data.X))[: steps * size].reshape(steps, size):
        texts = [torch.tensor(data.X[[row]].ids).long() for row in rows]
        lengths, Y = torch.tensor(list(map(len, texts))), torch.tensor(data.Y[rows]).float()
        batches.append([part.to(device) for part in (pad_sequence(texts, True), lengths, Y)])

    def train(batches: list) -> None:
        for text, lengths, Y in batches:
            optimiser.zero_grad()
            logits = network({"text": text, "length": lengths})["logits"]
            functional.binary_cross_entropy_with_logits(logits, Y).backward()
            optimiser.step()

    train([[part[:4] for part in batches[0]]] if device == "cpu" else batches)
    return seconds(lambda: train(batches), device) / (steps * size)


def our_seconds(name: str, data: Training, **params: object) -> float:
    """Seconds a document for an epoch that is repeated, so that each shape's kernels exist."""
    method = make_method(name, preset="authors", **params)
    method.label_count_ = data.labels.shape[1]
    method.set_up(data)
    network = method.network()
    with torch.no_grad():
        method.initialise(network, data)
    trainer = Trainer(method, network, data, None)
    for _ in range(1 if method.device == "cpu" else 2):  # a GPU records a shape when it comes again
        trainer.epoch(1)
    return seconds(lambda: trainer.epoch(1), method.device) / len(data.labels)


def throughput(what: str, ours: float, peer: float, peer_name: str, target: float | None) -> Comparison:
    note = f"{1 / ours:,.0f} against {1 / peer:,.1f} documents a second"
    return Comparison(f"{what}: training a document", 1000 * ours, 1000 * peer, peer_name, target, "ms", note)


def run() -> Iterator[Comparison]:
    torch.set_num_threads(1)
    data = abstracts(960)
    for name, targets in TARGETS.items():
        peer = peer_seconds(name, data, 3, "cpu")
        for precision, target in targets.items():
            if precision == "float32" or uses_bfloat16(torch.device("cpu"), precision):
                ours = our_seconds(name, data, precision=precision)
                yield throughput(f"{name}, {precision}", ours, peer, f"LibMultiLabel {PEERS[name]}", target)
