"""Networks that learn how labels depend on one another."""
