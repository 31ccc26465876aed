"""The experimental protocol: building a method from its entry, searching its settings, fitting a fold."""
