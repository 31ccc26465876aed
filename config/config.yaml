# The demo. Its data set ships with mlcbench, so it downloads nothing. docs/studies.md explains each key.
study: demo
title: "mlcbench demo: the functions of yeast genes"
description: >-
  Each of 2,417 genes has some of 14 functions, to be told from 103 measurements. auto, the three papers' methods that
  read a table, and four baselines all run at their defaults.
seed: 0
split: {kind: stratified, folds: 5}

datasets: [yeast_demo]

methods:
  - auto
  - mlsmote_clml
  - nn_ad_omega
  - joint_embedding
  - binary_relevance
  - classifier_chains
  - ml_knn
  - prior  # ignores the features; a method that does not beat it has learned nothing
