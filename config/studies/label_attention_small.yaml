study: label_attention_small
title: Deep modular label attention, on a small substitute for RCV1
description: >-
  The network, its ablations and the paper's six baselines, with Reuters-21578 in place of RCV1. All networks are
  reduced to suit a CPU: word vectors have 128 dimensions, not 300, and are learned from the training text. The
  table of changed settings has their other sizes. dmlan is reconstructed, and feeds each layer directly to the
  next, as the paper says. The networks stop early on a tenth of the training rows, which they do not learn from.
  The linear model is our addition, and uses all rows.
seed: 0
decision: {rule: own}  # the paper's metrics need no threshold, and tuning one would cost a second fit
claims: [label_attention_small]
rank_by: ndcg@5
metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
device: cpu
tokens: {max_tokens: 500, min_count: 5, dimensions: 128}

datasets: [{name: reuters, nature: substitute}]

methods:
  # In float32, another processor gives nearly the same figures.
  - {name: dmlan, params: &dmlan {precision: float32, attention_width: 64, feed: direct}}
  - {name: xml_cnn, params: &baseline {precision: float32}}
  - {name: dxml, params: *baseline}
  - {name: sgm, params: *baseline}
  - {name: attention_xml, params: *baseline}
  - {name: exam, params: *baseline}
  - {name: lsan, params: *baseline}
  - {name: tfidf_linear, method: binary_relevance}  # it chooses C on its training rows
  - prior

  - &ablation {name: dmlan_label_words, method: dmlan, params: {<<: *dmlan, label_vectors: words}, ranked: false}
  - {<<: *ablation, name: dmlan_one_way, params: {<<: *dmlan, two_way: false}}
  - {<<: *ablation, name: dmlan_depth2, params: {<<: *dmlan, depth: 2}}
  - {<<: *ablation, name: dmlan_depth3, params: {<<: *dmlan, depth: 3}}
  - {<<: *ablation, name: dmlan_depth4, params: {<<: *dmlan, depth: 4}}
