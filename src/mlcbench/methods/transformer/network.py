"""A pretrained encoder with attention pooling for each label."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcbench.methods.transformer.packing import Packed

if TYPE_CHECKING:
    from transformers import PreTrainedModel


class Classifier(nn.Module):
    """z_l = b_l + Σ_t softmax_t(q_l·h_t) w_l·h_t, over the tokens t of all of a text's windows.

    The encoder's embeddings stay as they are, and its dropout is off. `first_position` is Architecture's.
    """

    def __init__(self, encoder: "PreTrainedModel", labels: int, first_position: int | None) -> None:
        super().__init__()
        self.encoder, self.first_position = encoder.eval(), first_position
        encoder.get_input_embeddings().requires_grad_(False)
        getattr(encoder, "embeddings", nn.Module()).requires_grad_(False)
        for module in encoder.modules():
            if type(module) is nn.Linear:
                module.__class__ = OneDNNLinear
        self.queries = nn.Parameter(torch.zeros(labels, encoder.config.hidden_size))
        self.weights = nn.Parameter(torch.zeros_like(self.queries))
        self.bias = nn.Parameter(torch.zeros(labels))
        self.steps = nn.Buffer(torch.zeros((), dtype=torch.int64))  # so that a resumed fit keeps its schedule

    def train(self, mode: bool = True) -> "Classifier":
        self.training = mode
        return self

    def forward(self, texts: Packed) -> Tensor:
        states, row = self.states(texts), texts.row.flatten()
        attention, evidence = (states @ self.queries.T).float(), (states @ self.weights.T).float()
        zeros, cells = attention.new_zeros(texts.rows + 1, len(self.bias)), row[:, None].expand_as(attention)
        peaks = zeros.scatter_reduce(0, cells, attention.detach(), "amax", include_self=False)
        shares = (attention - peaks[row]).exp()
        # A product sums each text's tokens. On a GPU, index_add would do so in a different order each time.
        members = (row == torch.arange(texts.rows, device=row.device)[:, None]).float()
        with torch.autocast(row.device.type, enabled=False):
            return self.bias + (members @ (shares * evidence)) / (members @ shares)

    def states(self, texts: Packed) -> Tensor:
        """The last layer's vector for each token, padding included."""
        if self.first_position is None:
            output = self.encoder(input_ids=texts.ids, attention_mask=(texts.window >= 0).long())
        else:
            in_bfloat16 = torch.is_autocast_enabled(texts.ids.device.type)
            # In bfloat16 on a CPU, fused attention takes up to five times as long as plain products.
            self.encoder.config._attn_implementation = "eager" if in_bfloat16 and texts.ids.is_cpu else "sdpa"
            apart = texts.window[:, None, :, None] != texts.window[:, None, None, :]
            dtype = torch.bfloat16 if in_bfloat16 else torch.float32
            mask, positions = apart.to(dtype) * torch.finfo(dtype).min, texts.positions + self.first_position
            output = self.encoder(input_ids=texts.ids, attention_mask=mask, position_ids=positions)
        return output.last_hidden_state.flatten(0, 1)


class OneDNNLinear(nn.Linear):
    """Multiplies float32 by oneDNN, which on AMD processors is twice as fast as PyTorch's usual choice."""

    def forward(self, x: Tensor) -> Tensor:
        if not (x.is_cpu and torch.backends.mkldnn.is_available()) or torch.is_autocast_enabled("cpu"):
            return super().forward(x)
        rows = x.reshape(-1, self.in_features).to_mkldnn()
        return functional.linear(rows, self.weight, self.bias).to_dense().view(*x.shape[:-1], -1)
