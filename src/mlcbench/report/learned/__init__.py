"""What a fitted method learned, drawn from its artefacts."""
