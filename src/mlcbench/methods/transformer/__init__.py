"""Fine-tuning a pretrained text encoder."""
