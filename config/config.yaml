# The demo: it needs no network. docs/studies.md explains each key.
study: demo
title: mlcbench demo
seed: 0
datasets:
  - yeast_demo
methods:
  - prior
  - binary_relevance
