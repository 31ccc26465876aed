"""A GRU's training pass for a CPU, where PyTorch has no fused kernel and spends its time between steps."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcbench.methods.label_attention.layers import recur

WIDEST = 256  # past this the products dominate, and PyTorch's own do them in bfloat16


def gru_states(gru: nn.GRU, x: Tensor) -> Tensor:
    """The last layer's state at each word, from a zero state. Both are documents x words x features."""
    if x.is_cuda or gru.hidden_size > WIDEST:
        return recur(gru, x)[0]
    x = x.transpose(0, 1)
    for layer in range(gru.num_layers):
        Wi, Wh, bi, bh = (
            gru.get_parameter(f"{name}_l{layer}") for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        from_words = functional.linear(x, Wi, bi).float()
        with torch.autocast("cpu", enabled=False):
            x = _Recurrence.apply(from_words, Wh, bh)
    return x.transpose(0, 1)


class _Recurrence(torch.autograd.Function):
    """h' = z h + (1 − z) c, with r = σ(x_r + g_r), z = σ(x_z + g_z), c = tanh(x_c + r g_c), g = W h + b."""

    @staticmethod
    def forward(context: Any, x: Tensor, W: Tensor, b: Tensor) -> Tensor:
        n, documents, width = len(x), x.shape[1], W.shape[1]
        gates, c = x + b, x[..., 2 * width :].clone()  # the steps turn these into [r, z, g_c] and c
        gates[..., 2 * width :] = b[2 * width :]
        r, z, gc = gates.chunk(3, 2)
        states, transposed = x.new_zeros(n + 1, documents, width), W.T.contiguous()
        steps = zip(gates, gates[..., : 2 * width], r, z, gc, c, states[:-1], states[1:], strict=True)
        for gates_t, rz_t, r_t, z_t, gc_t, c_t, before, after in steps:
            gates_t.addmm_(before, transposed)
            rz_t.sigmoid_()
            torch.lerp(c_t.addcmul_(r_t, gc_t).tanh_(), before, z_t, out=after)
        context.save_for_backward(W, gates, c, states)
        return states[1:]

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        W, gates, c, states = context.saved_tensors
        r, z, gc = gates.chunk(3, 2)
        # Each step's derivatives of h', for all steps at once. The loop only multiplies them by dL/dh'.
        by_c = (1 - z) * (1 - c * c)
        to_g = torch.stack([by_c * gc * r * (1 - r), (states[:-1] - c) * z * (1 - z), by_c * r], 2)
        to_h, flat = gradient.clone(memory_format=torch.contiguous_format), to_g.flatten(2)
        steps = [*zip(to_g, flat, z, to_h, to_h[:, :, None], strict=True)]
        for t in reversed(range(len(steps))):
            to_g_t, flat_t, z_t, to_h_t, spread_t = steps[t]
            to_g_t.mul_(spread_t)
            if t:
                steps[t - 1][3].addcmul_(to_h_t, z_t).addmm_(flat_t, W)
        to_x = torch.cat([flat[..., : 2 * W.shape[1]], by_c * to_h], 2)
        return to_x, flat.flatten(0, 1).T @ states[:-1].flatten(0, 1), flat.sum((0, 1))
