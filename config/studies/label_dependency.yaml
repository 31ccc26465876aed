study: label_dependency
title: Label dependencies in neural networks
description: >-
  NN_AD_Omega against NN_AD, CRBM and C2AE. The paper's equations, splits and table values are unavailable,
  so the first three are reconstructed and all share five random 80/20 splits. A control that keeps Ω at
  I/L tells label sharing from plain weight decay. MSRC and SUN have no public table of features.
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
# Three settings cover the rivals' grids, but only a quarter of NN_AD_Omega's learning rates x ρ.
search: {budget: 3, test_share: 0.1, metric: average_precision}
device: cpu  # or cuda

datasets:
  - {name: cal500, variants: {missing: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]}}
  - delicious
  - {name: msrc, optional: true}
  - {name: sun, optional: true}

methods:
  - {name: nn_ad_omega, params: {track_objective: true}}
  - nn_ad
  - crbm
  - {name: c2ae, variants: [""]}  # the paper leaves it out of the missing-label sweep
  - {name: frozen_omega, method: nn_ad_omega, params: {frozen: true}, variants: [""], ranked: false}
