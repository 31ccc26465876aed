study: bimodal
title: Bimodal logistic regression and cross-modal retrieval
description: >-
  The paper's protocol: an unweighted sum of three losses, ten class pairs, the best PCA that keeps at least 85% of
  each view's variance, and retrieval by the distance between posteriors. Wikipedia and UC Merced stand in for
  NUS-WIDE until its files are supplied. A weight on the coupling and ranking by shared class are our own.
seed: 0
# As in the paper: the methods' published settings and own thresholds, and folds that ignore copies of a row.
preset: authors
decision: {rule: own}
split: {group_copies: false}
claims: [bimodal]
rank_by: map
metrics: [map, map_text_to_image, map_image_to_text, auc_text, auc_image]
search: {folds: 3, metric: map}

datasets:
  - name: wikipedia_draws
    catalogue: wikipedia
    split: {kind: stratified, test_share: 0.2418, repeats: 5} # the official proportions
    variants: {classes: [{pairs: [art, biology, geography, history, literature]}]}
  - name: uc_merced
    optional: true
    path: images/uc_merced/labels.csv
    image: file
    text: caption
    views: [text, image]
    labels: -17
    nature: substitute
    credit: >-
      Images: Yang & Newsam, ACM GIS 2010, from the USGS National Map. Labels: Chaudhuri, Demir, Chaudhuri & Bruzzone,
      IEEE TGRS 2018. Captions: Qu, Li, Tao & Lu, CITS 2016.
    note: >-
      A table that you make from UC Merced's 2,100 images, with the columns file (a path from the table's folder),
      caption and the 17 labels as 0 or 1. Ours has 224 x 224 JPEG copies and each image's first caption; 210 have none.
    # About the paper's 500 training rows. There are only 336 different captions, so each stays on one side.
    split: {kind: random, test_share: 0.7, repeats: 5, group_copies: true}
    # The five commonest concepts. An image may show several, so each is a two-class problem of its own.
    variants: {classes: [[pavement, trees, grass, cars, bare-soil]]}
  - name: nuswide
    optional: true
    variants: {classes: [{pairs: [food, flowers, clouds, animal, person]}]}

# Every method searches the share of variance that PCA keeps, from the paper's least to all of it.
methods:
  - name: bimodal_logistic
    params: {mu: 1}
    search: &logistic {pca: &pca [0.85, 0.95, 1], lam: [0.000001, 0.0001, 0.001, 0.01, 0.1]}
  - {name: unimodal_logistic, search: *logistic}
  - {name: unimodal_forest, params: {trees: 100}, search: {pca: *pca}}
  - {name: unimodal_svm, params: {platt_folds: 3}, search: {pca: *pca, C: [0.1, 1, 10]}}
  - {name: unimodal_bayes, search: {pca: *pca}}

  # The other reading of the paper's third loss.
  - name: bimodal_sign
    method: bimodal_logistic
    params: {mu: 1, coupling: sign}
    search: *logistic
    datasets: &pairs [wikipedia_draws, nuswide]
    ranked: false

  # Our own. The `_shared` entries rank the same posteriors by another rule, and train nothing.
  - name: bimodal_weighted
    method: bimodal_logistic
    search: {<<: *logistic, mu: [0.001, 0.03, 1]}
    datasets: *pairs
    ranked: false
  - {name: bimodal_shared, method: bimodal_logistic, params: {mu: 1}, search: *logistic, retrieval: shared_class, ranked: false}
  - {name: logistic_shared, method: unimodal_logistic, search: *logistic, retrieval: shared_class, ranked: false}

# Optimistic: both regressions share one strong penalty, which an earlier trial picked on test rows.
replays:
  - kind: shared_setting
    methods: [bimodal_logistic, unimodal_logistic]
    datasets: [wikipedia_draws]
    setting: {lam: 0.05, pca: 0.85}
