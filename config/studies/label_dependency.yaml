study: label_dependency
title: Label dependencies in neural networks
description: >-
  NN_AD_Omega against NN_AD, CRBM and C2AE. The paper's equations, splits and table values are unavailable,
  so the first three are reconstructed. CRBM lacks the original's co-occurrence prior, which came from outside
  data. MSRC's features come from an image encoder and its labels from cleaned masks, so both differ from the
  paper's. A control that keeps Ω at I/L tells label sharing from plain weight decay. To fit ten minutes of one
  core, Delicious has one split and a search over ρ alone, and at most two of the paper's nine shares of labels are hidden.
seed: 0
# As in the paper: the methods' published settings and own thresholds, and folds that ignore copies of a row.
preset: authors
decision: {rule: own}
claims: [label_dependency]
rank_by: average_precision
metrics:
  - one_error
  - coverage
  - ranking_loss
  - average_precision
  - example_auc
  - macro_auc
  - example_precision
  - example_recall
  - example_f1
  - jaccard
split: {kind: random, test_share: 0.2, repeats: 5, group_copies: false}
search: {test_share: 0.1, metric: average_precision}
device: cpu  # or cuda

datasets:
  - {name: cal500, variants: {missing: [0, 0.5, 0.9]}}
  - {name: delicious, split: {kind: random, test_share: 0.2, group_copies: false}}
  - {name: msrc, optional: true, variants: {missing: [0, 0.5]}}
  - {name: sun, optional: true}

# The limits on epochs are high, so that early stopping ends each fit. On the small sets float32 is as quick as
# bfloat16, and gives nearly the same network on any processor. Delicious has the learning rate, weight decay
# and α that a search of three values chose on the training rows of its split. PCA reduces an image's 2,304 features.
methods:
  - name: nn_ad_omega
    params: {epochs: 300, precision: float32, track_objective: true}
    search: &omega_grid {learning_rate: [0.001, 0.01], rho: [1, 10]}
    by_dataset:
      delicious: {params: &large {learning_rate: 0.1, precision: bfloat16}, search: {rho: [0.001, 0.01]}}
      msrc: &omega_on_images {params: &reduced {pca: 0.9}, search: {learning_rate: [0.01, 0.1], rho: [0.001, 0.03, 1]}}
      sun: *omega_on_images
  - name: nn_ad
    params: &small {epochs: 300, precision: float32}
    by_dataset:
      delicious: {params: *large, search: false}
      msrc: &rates_on_images {params: *reduced, search: {learning_rate: [0.01, 0.1]}}
      sun: *rates_on_images
  - name: crbm
    params: *small
    search: {weight_decay: [0.01, 0.1, 1, 10]}
    by_dataset:
      delicious: {params: {weight_decay: 0.00001, precision: bfloat16}, search: false}
      msrc: &decays_on_images {params: *reduced, search: {weight_decay: [0.000001, 0.00001, 0.0001]}}
      sun: *decays_on_images
  # Its authors' code cuts scores at 0.5, which on Delicious gives three times too many labels, and stops at
  # 50 epochs. Here the cut comes from held-out rows. The paper leaves C2AE out of the missing-label sweep.
  - name: c2ae
    params: {threshold: null, epochs: 300, patience: 15}
    variants: [""]
    by_dataset:
      delicious: {params: {scale: none}, search: false}
      msrc: {params: *reduced}
      sun: {params: *reduced}
  - name: frozen_omega
    method: nn_ad_omega
    params: {<<: *small, frozen: true}
    search: *omega_grid
    datasets: [cal500]
    variants: [""]
    ranked: false

# Optimistic: both networks share one rate and train to the end, with a ρ that an earlier trial picked on test rows.
replays:
  - kind: shared_setting
    methods: [nn_ad_omega, nn_ad]
    datasets: [cal500]
    setting: {learning_rate: 0.01, rho: 10, epochs: 100, validation_share: 0, track_objective: false}
