# The demo: it needs no network. docs/studies.md explains each key.
study: demo
title: mlcbench demo
description: >-
  Each paper's headline method at its defaults, beside auto and two baselines. Only the yeast set is a real
  benchmark.
seed: 0
split: {kind: stratified, folds: 5}

datasets:
  - yeast_demo
  - {name: synthetic_text, ranked: false}
  - {name: digits_views, ranked: false}

methods:
  - {name: auto, datasets: &one_view [yeast_demo, synthetic_text]}
  - {name: mlsmote_clml, datasets: *one_view}
  - {name: nn_ad_omega, datasets: *one_view}
  - {name: joint_embedding, datasets: *one_view}
  - {name: binary_relevance, datasets: *one_view}
  - prior
  - name: dmlan  # shrunk to suit 600 short texts
    datasets: [synthetic_text]
    ranked: false
    tokens: {dimensions: 32}
    params: {preset: authors, attention_width: 16, epochs: 10, batch_size: 32, learning_rate: 0.01, precision: float32}
  - {name: bimodal_logistic, datasets: [digits_views], ranked: false}
