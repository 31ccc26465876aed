"""Each network against its plain formula, computed for one unpadded document at a time."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from mlcbench.methods.label_attention.layers import BiLSTM, WordVectors
from mlcbench.methods.label_attention.pooled_convolution import PooledConvolution

no_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def assert_same(fast, plain, leaves):
    """The same values, and the same gradients of a random sum of them."""
    torch.testing.assert_close(fast, plain, atol=2e-5, rtol=1e-4)
    direction = torch.randn_like(plain)
    leaves = [leaf for leaf in leaves if leaf.requires_grad]
    gradients = [
        torch.autograd.grad(values, leaves, direction, retain_graph=True, materialize_grads=True)
        for values in (fast, plain)
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


def each_document(network, text, formula):
    vectors = [network.words(ids[:length]) for ids, length in zip(text.ids, text.lengths, strict=True)]
    return torch.stack([formula(X) for X in vectors])


def encoded(encoder, X):
    return encoder(X[None], torch.tensor([len(X)]))[0]


def self_attended(attention, X):
    return (attention.W2.weight @ (attention.W1.weight @ X.T).tanh()).softmax(1) @ X


def many_labels(data):
    return replace(data, truth=np.tile(data.labels, 7), label_texts=data.label_texts * 7)


@pytest.mark.parametrize(
    ("params", "many"),
    [
        ({}, False),
        ({}, True),
        ({"two_way": False}, False),
        ({"depth": 3}, False),
        ({"encoder": True}, False),
        ({"depth": 3, "feed": "direct"}, False),
        ({"label_branch": False}, False),
        ({"label_branch": False, "depth": 2}, False),
    ],
)
def test_dmlan(untrained, tokenised, params, many):
    method, network, text = untrained("dmlan", many_labels(tokenised) if many else tokenised, **params)

    def formula(X):
        X = X + encoded(network.encoder, X) if method.encoder else X
        for number, layer in enumerate(network.layers):
            S = X @ network.C.T
            Mb = S.T.softmax(1) @ (S.softmax(1) @ network.C if method.two_way else X)
            Ms = self_attended(layer.self_attention, X)
            T = (torch.cat([Mb, Ms], 1) if method.label_branch else Ms) @ layer.Wo.weight.T
            X = network.norms[number - 1](X + T) if number and method.feed == "residual" else T
        return (X * network.heads.weight).sum(1) + network.heads.bias

    assert_same(network(text), each_document(network, text, formula), network.parameters())


@pytest.mark.parametrize("width", [None, 4])
def test_lsan(untrained, width):
    _, network, text = untrained("lsan", width=width)

    def formula(X):
        H = encoded(network.encoder, X)
        Ms = self_attended(network.self_attention, H)
        Ml = torch.cat([network.C @ half.T @ half for half in H.chunk(2, 1)], 1)
        a, b = network.label_gate(Ml).sigmoid(), network.self_gate(Ms).sigmoid()
        return network.output((a / (a + b) * Ml + b / (a + b) * Ms).mean(0))

    assert_same(network(text), each_document(network, text, formula), network.parameters())


@pytest.mark.parametrize(("positions", "layers"), [(500, 1), (10, 2)])
def test_exam(untrained, positions, layers):
    _, network, text = untrained("exam", positions=positions, layers=layers)

    def formula(X):
        interactions = network.E @ network.encoder(X[:positions])[0].T
        padded = functional.pad(interactions, (0, positions - interactions.shape[1]))
        return network.output(network.hidden(padded).relu())[:, 0]

    assert_same(network(text), each_document(network, text, formula), network.parameters())


@pytest.mark.parametrize("many", [False, True])
def test_attention_xml(untrained, tokenised, many):
    _, network, text = untrained("attention_xml", many_labels(tokenised) if many else tokenised)
    level = network.live[0]

    def formula(X):
        H = encoded(level.encoder, X)
        return level.output(level.hidden((level.Wa @ H.T).softmax(1) @ H).relu())[:, 0]

    fast = level(network.words(text.ids), text, None)
    assert_same(fast, each_document(network, text, formula), level.parameters())


def test_a_full_beam_multiplies_every_path(untrained, tokenised):
    method, network, text = untrained("attention_xml", many_labels(tokenised), widest=4, leaf_size=3, beam=16)
    expected = 1
    for level, model in enumerate(network.averaged):
        own = (
            (model(network.words(text.ids), text, None) + (0 if level else network.offsets))
            .sigmoid()
            .double()
        )
        if level:
            parents, places = np.nonzero(method.tree_[level - 1] >= 0)
            expected = expected[:, parents[np.argsort(method.tree_[level - 1][parents, places])]]
        expected = expected * own
    assert len(network.averaged) == 4
    torch.testing.assert_close(network(text), expected, atol=1e-7, rtol=1e-4)
    network.beam = 2
    assert ((network(text) > 0).sum(1) <= 6).all()


def test_sgm_decodes_all_steps_at_once(untrained, tokenised):
    _, network, text = untrained("sgm", layers=2)
    targets = network.targets(torch.tensor(tokenised.Y).float())
    frequency = tokenised.Y.sum(0)
    for row, symbols in zip(tokenised.Y, targets.tolist(), strict=True):
        wanted = sorted(np.flatnonzero(row), key=lambda label: -frequency[label])
        assert [symbol for symbol in symbols if symbol >= 0] == [*wanted, network.end]
    rows = iter(targets)

    def formula(X):
        H, logits = encoded(network.encoder, X), []
        lower = upper = ((H[:1] + H[-1:]) / 2,) * 2
        for previous in [network.end, *next(rows)[:-1].clamp(min=0).tolist()]:
            below, lower = network.decoder[0](network.E.weight[[previous]], lower)
            (s,), upper = network.decoder[1](below, upper)
            context = H.T @ (H @ network.Wa.weight @ s).softmax(0)
            logits.append(network.Wy(network.Wc(torch.cat([context, s])).tanh()))
        return torch.stack(logits)

    assert_same(network(text, targets), each_document(network, text, formula), network.parameters())


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=no_gpu)])
@pytest.mark.parametrize("chunks", [1, 2, 3])
def test_pooled_convolution(chunks, device):
    torch.manual_seed(0)
    layer, lengths = PooledConvolution(5, [1, 2, 4], 7, chunks).to(device), torch.tensor([16, 1, 2, 7, 15])
    x = (torch.randn(5, 16, 5) * (torch.arange(16) < lengths[:, None])[..., None]).to(device).requires_grad_()
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        plain = []
        for document, length in zip(x, lengths, strict=True):
            words = functional.pad(document.T, (0, 3))
            maps = torch.cat([functional.conv1d(words, weight.mT)[:, :length] for weight in layer.weights])
            plain.append((functional.adaptive_max_pool1d(maps, chunks).T + layer.bias).flatten().relu())
        assert_same(layer(x, lengths.to(device)).relu(), torch.stack(plain), [x, *layer.parameters()])


def test_bilstm_equals_the_packed_one():
    torch.manual_seed(0)
    ours, packed = BiLSTM(4, 3, layers=2), nn.LSTM(4, 3, 2, batch_first=True, bidirectional=True)
    packed.load_state_dict(
        {
            f"{name[:-1]}{number}{suffix}": weight
            for layers, suffix in ((ours.forwards, ""), (ours.backwards, "_reverse"))
            for number, layer in enumerate(layers)
            for name, weight in layer.state_dict().items()
        }
    )
    x, lengths = torch.randn(3, 8, 4, requires_grad=True), torch.tensor([8, 5, 1])
    plain = pad_packed_sequence(packed(pack_padded_sequence(x, lengths, True))[0], True)[0]
    assert_same(ours(x, lengths) * (torch.arange(8) < lengths[:, None])[..., None], plain, [x])


def test_word_gradients_accumulate_as_autograd_does():
    torch.manual_seed(0)
    words, plain = WordVectors(9, 4, rate=0), nn.Embedding(9, 4, padding_idx=0)
    for _ in range(3):
        ids, direction = torch.randint(9, (5, 8)), torch.randn(5, 8, 4)
        for lookup in (words, plain):
            lookup(ids).backward(direction)
    torch.testing.assert_close(words.weight.grad, plain.weight.grad)
