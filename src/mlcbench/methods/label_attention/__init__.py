"""Text networks: the deep modular label attention network and its six baselines."""
