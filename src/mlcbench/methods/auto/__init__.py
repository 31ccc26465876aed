"""`auto`: several kinds of model under one calibrated last layer."""
