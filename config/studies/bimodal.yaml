study: bimodal
title: Bimodal logistic regression and cross-modal retrieval
description: >-
  The paper's two-class protocol: ten class pairs, PCA to 85% of each view's variance, and retrieval by the
  distance between posteriors. Wikipedia stands in for NUS-WIDE until its files are supplied. Ranking by
  shared class, all ten classes and CCA go beyond the paper.
seed: 0
# As in the paper: the methods' published settings and own thresholds, and folds that ignore copies of a row.
preset: authors
decision: {rule: own}
split: {group_copies: false}
claims: [bimodal]
rank_by: map
metrics: [map, map_text_to_image, map_image_to_text, auc_text, auc_image]
pca: 0.85
search: {budget: 12, folds: 5, metric: map} # 12 covers every method's whole grid

datasets:
  # One split gives no intervals, so the official one is shown but not ranked.
  - name: wikipedia
    ranked: false
    variants: {classes: [all, {pairs: [art, biology, geography, history, literature]}]}
  - name: wikipedia_draws
    catalogue: wikipedia
    split: {kind: stratified, test_share: 0.2418, repeats: 10} # the official proportions
    variants: {classes: [{pairs: [art, biology, geography, history, literature]}]}
  - name: wikipedia_ten_draws
    catalogue: wikipedia
    ranked: false
    split: {kind: stratified, test_share: 0.2418, repeats: 10}
  - name: nuswide
    optional: true
    variants: {classes: [{pairs: [food, flowers, clouds, animal, person]}]}

methods:
  - bimodal_logistic
  - unimodal_logistic
  - {name: unimodal_forest, datasets: &not_ten_draws [wikipedia, wikipedia_draws, nuswide]}
  - {name: unimodal_svm, datasets: *not_ten_draws}
  - unimodal_bayes

  # The paper's own settings: an unweighted sum, and alternating descent.
  - name: bimodal_unweighted
    method: bimodal_logistic
    params: {mu: 1, solver: descent}
    search: false
    variants: ["classes=*"]
    ranked: false
  - name: bimodal_sign
    method: bimodal_logistic
    params: {mu: 1, solver: descent, coupling: sign}
    search: false
    variants: ["classes=*"]
    ranked: false

  # Beyond the paper. The `_shared` entries rank the same posteriors by another rule, and train nothing.
  - {name: cca, variants: [""], ranked: false}
  - {name: bimodal_shared, method: bimodal_logistic, retrieval: shared_class, ranked: false}
  - {name: logistic_shared, method: unimodal_logistic, retrieval: shared_class, ranked: false}
  - {name: forest_shared, method: unimodal_forest, retrieval: shared_class, datasets: *not_ten_draws, ranked: false}
  - {name: svm_shared, method: unimodal_svm, retrieval: shared_class, datasets: *not_ten_draws, ranked: false}
  - {name: bayes_shared, method: unimodal_bayes, retrieval: shared_class, ranked: false}

  # The default parameters, untuned, in the official split.
  - {name: bimodal_default, method: bimodal_logistic, search: false, datasets: [wikipedia], ranked: false}
  - name: bimodal_default_shared
    method: bimodal_logistic
    search: false
    retrieval: shared_class
    datasets: [wikipedia]
    ranked: false
