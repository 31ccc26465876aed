"""Training throughput of the text networks on a GPU, at their published sizes, on AAPD's abstracts."""

from collections.abc import Iterator

import torch

from benchmarks.bench_text_networks import PEERS, abstracts, our_seconds, peer_seconds, throughput
from benchmarks.harness import Comparison, Unavailable


def run() -> Iterator[Comparison]:
    if not torch.cuda.is_available():
        raise Unavailable("needs a CUDA device")
    data = abstracts(2000)
    for name in ("dmlan", "xml_cnn", "sgm", "attention_xml", "exam", "lsan"):
        ours = our_seconds(name, data, device="cuda")
        if name in PEERS:
            peer, peer_name = peer_seconds(name, data, 30, "cuda"), f"LibMultiLabel {PEERS[name]}"
        else:
            peer, peer_name = our_seconds(name, data, device="cuda", precision="float32"), "itself in float32"
        yield throughput(f"{name}, {torch.cuda.get_device_name()}", ours, peer, peer_name, None)
