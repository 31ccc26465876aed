"""Models with the form of pretrained ones, but tiny and random, so that tests need no download."""

import json
import string

WIDTH = 32
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
SIZES = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.1}


def tiny_bert(folder, words=(), seed=0, **config):
    """A BERT that knows these words, and spells any other letter by letter. Gives the folder as text."""
    import transformers

    letters = string.ascii_lowercase + string.digits
    vocabulary = dict.fromkeys([*SPECIAL, *letters, *(f"##{letter}" for letter in letters), *words])
    tokenizer = transformers.BertTokenizer(vocab={word: number for number, word in enumerate(vocabulary)})
    tokenizer.save_pretrained(folder)
    own = {"vocab_size": len(vocabulary), "intermediate_size": 2 * WIDTH, "max_position_embeddings": 64}
    return saved(folder, transformers.BertConfig(**SIZES | own | config), seed)


def tiny_dinov2(folder, seed=0, **config):
    """A DINOv2 for images of 56 x 56 pixels. Gives the folder as text."""
    import transformers

    saved(folder, transformers.Dinov2Config(**SIZES | {"image_size": 70, "patch_size": 14} | config), seed)
    processor = {
        "image_processor_type": "BitImageProcessor",
        "size": {"shortest_edge": 64},
        "do_center_crop": True,
        "crop_size": {"height": 56, "width": 56},
        "image_mean": [0.485, 0.456, 0.406],
        "image_std": [0.229, 0.224, 0.225],
        "resample": 3,
    }
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return str(folder)


def word_table(folder, words, vectors):
    """A static sentence-transformers model: a text's vector is the mean of its words'."""
    from safetensors.numpy import save_file
    from tokenizers import Tokenizer, models, pre_tokenizers

    folder.mkdir(exist_ok=True)
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, words[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file({"embedding.weight": vectors.astype("float32")}, folder / "model.safetensors")
    return with_parts(folder, "StaticEmbedding")


def with_parts(folder, first, **later):
    """Make it a sentence-transformers model: the kind of its first part, and each later part's settings."""
    paths = {first: ""} | {kind: f"{number}_{kind}" for number, kind in enumerate(later, 1)}
    for kind, settings in later.items():
        (folder / paths[kind]).mkdir()
        (folder / paths[kind] / "config.json").write_text(json.dumps(settings))
    parts = [
        {"name": kind, "path": path, "type": f"sentence_transformers.models.{kind}"}
        for kind, path in paths.items()
    ]
    (folder / "modules.json").write_text(json.dumps(parts))
    return str(folder)


def saved(folder, config, seed=0):
    """A network of this configuration in which every parameter, also each bias and gain, is random."""
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(seed)
        network = transformers.AutoModel.from_config(config)
        for parameter in network.parameters():
            parameter += 0.02 * torch.randn_like(parameter)
    network.save_pretrained(folder)
    return str(folder)
