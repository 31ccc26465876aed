"""The standard methods that every comparison includes."""
