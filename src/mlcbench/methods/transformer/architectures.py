"""An encoder's architecture as plain data, from which a saved model rebuilds it offline."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from mlcbench.errors import missing_extra

if TYPE_CHECKING:
    from transformers import PreTrainedModel

# These number their tokens from 0, or from after the padding id, and obey any attention mask.
FROM_ZERO = ("albert", "bert", "distilbert", "electra")
AFTER_PADDING = ("camembert", "roberta", "xlm-roberta")
# What a model file may name without `--trust transformers`. Some others import further packages.
LISTED = (*FROM_ZERO, *AFTER_PADDING, "deberta-v2", "modernbert", "mpnet")
ACTIVATIONS = ("gelu", "gelu_new", "gelu_pytorch_tanh", "relu", "silu")
# Keys that DeBERTa reads although its default configuration lacks them.
OPTIONAL_KEYS = {
    *("position_buckets", "norm_rel_ebd", "share_att_key", "embedding_size", "attention_head_size"),
    *("conv_kernel_size", "conv_act", "conv_groups"),
}
RESERVED_POSITIONS = 2  # of architectures such as RoBERTa's


@dataclass
class Architecture:
    """`kind` is a listed `model_type`, or else the class itself, which loading allows only with trust."""

    kind: "str | type[PreTrainedModel]"
    config: dict[str, object]

    @classmethod
    def of(cls, encoder: "PreTrainedModel") -> Self:
        """That of a loaded encoder."""
        architecture = cls(encoder.config.model_type, encoder.config.to_dict())
        return architecture if architecture._is_listed() else cls(type(encoder), architecture.config)

    def build(self) -> "PreTrainedModel":
        """An encoder with random weights."""
        try:
            import transformers
        except ModuleNotFoundError:
            raise missing_extra("it", "embeddings") from None
        self.check_loaded()
        kind: Any = self.kind  # each class has a configuration with keys of its own
        if isinstance(kind, str):
            kind = transformers.MODEL_MAPPING[transformers.CONFIG_MAPPING[kind]]
        # Only the architecture's own keys count. The general ones can ask for code from the Hub.
        own = kind.config_class().to_dict().keys() - transformers.PreTrainedConfig().to_dict().keys()
        keys = (own | OPTIONAL_KEYS) & self.config.keys()
        return kind(kind.config_class(**{key: self.config[key] for key in keys}))

    @property
    def padding(self) -> int:
        """The id of the padding token."""
        return padding if isinstance(padding := self.config.get("pad_token_id"), int) else 0

    @property
    def first_position(self) -> int | None:
        """The position of a window's first token; None if windows cannot share a sequence."""
        if self.config.get("is_decoder"):
            return None
        return 0 if self.kind in FROM_ZERO else self.padding + 1 if self.kind in AFTER_PADDING else None

    def window(self, most: int) -> int:
        """How many tokens, up to `most`, it reads at once."""
        positions = self.config.get("max_position_embeddings") or self.config.get("n_positions")
        reserved = RESERVED_POSITIONS if self.first_position is None else self.first_position
        return min(most, positions - reserved) if isinstance(positions, int) and positions > 0 else most

    def check_loaded(self) -> None:
        """Raise ValueError unless it is listed, or a class of Transformers."""
        is_class = isinstance(self.kind, type) and self.kind.__module__.startswith("transformers.models.")
        if not (is_class or self._is_listed()):
            raise ValueError("its encoder's architecture is not a listed one")

    def _is_listed(self) -> bool:
        activations = [value for key, value in self.config.items() if key.endswith(("_act", "activation"))]
        return self.kind in LISTED and all(name in ACTIVATIONS for name in activations)
