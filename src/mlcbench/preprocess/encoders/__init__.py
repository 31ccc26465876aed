"""Pretrained encoders: frozen networks that turn texts and images into vectors."""
