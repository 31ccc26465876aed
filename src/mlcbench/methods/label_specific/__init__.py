"""Methods that give each label its own features: sparse linear models, and LIFT."""
