# This study needs a GPU and the three full collections; label_attention_small.yaml needs neither.
# AAPD alone: add `--config 'only={datasets: [aapd]}'`.
study: label_attention
title: Deep modular label attention for text
description: >-
  The deep modular label attention network against six baselines, on the paper's three collections, with
  GloVe vectors (our choice: the paper names none) and at most 500 words a document. dmlan trains for 20 epochs, or 200 on EUR-Lex, and the
  paper's AAPD results are those of dmlan_depth2. eurlex trains on 11,585 documents as in the paper;
  eurlex_full trains on the usual 15,449, and only that compares with published figures. Most of dmlan's
  equations are reconstructed from the paper's text. dxml and tfidf_linear read whole documents. Where a set
  has no validation part, the networks stop early on a tenth of the training rows, which they do not learn from.
seed: 0
# As in the paper: the methods' published settings and own thresholds, and folds that ignore copies of a row.
preset: authors
decision: {rule: own}
split: {group_copies: false}
claims: [label_attention]
rank_by: ndcg@5
metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
device: cuda
tokens: {max_tokens: 500, vectors: glove}

datasets:
  - {name: rcv1, follow_hierarchy: false}  # the methods are compared as published, with flat labels
  - aapd
  - name: eurlex
    split: {kind: given, train_rows: 11585}
    note: Trained on 11,585 of the 15,449 training documents, as in the paper. The others validate.
  - {name: eurlex_full, catalogue: eurlex, ranked: false}

methods:
  - {name: dmlan, params: &direct {feed: direct}}  # each layer feeds the next directly, as in the paper
  - xml_cnn
  - dxml
  - sgm
  - {name: attention_xml, params: {widest: 4000}}  # no label tree, as its authors run these three sets
  - exam
  - lsan
  - {name: tfidf_linear, method: binary_relevance, search: {base_params__C: [10, 100, 1000]}}

  - {name: attention_xml_tree, method: attention_xml, datasets: [eurlex, eurlex_full], ranked: false}
  - &ablation {name: dmlan_one_way, method: dmlan, params: {<<: *direct, two_way: false}, datasets: [rcv1, aapd, eurlex], ranked: false}
  - {<<: *ablation, name: dmlan_label_words, params: {<<: *direct, label_vectors: words}, datasets: [rcv1]}
  - {<<: *ablation, name: dmlan_depth2, params: {<<: *direct, depth: 2}}
  - {<<: *ablation, name: dmlan_depth3, params: {<<: *direct, depth: 3}}
  - {<<: *ablation, name: dmlan_depth4, params: {<<: *direct, depth: 4}}
  # Our controls
  - {<<: *ablation, name: dmlan_no_label_branch, params: {<<: *direct, label_branch: false}}
  - {<<: *ablation, name: dmlan_random_labels, params: {<<: *direct, label_vectors: random}}
