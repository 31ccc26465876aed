study: label_attention_aapd
title: Deep modular label attention on AAPD, with a rebuilt training part
description: >-
  The network, its ablations, two controls and the paper's six baselines. They learn from a rebuilt training
  part of 40,366 abstracts, stop early on AAPD's official validation part, and are tested on its official test
  part, so published figures are only indicative. All networks are reduced to suit a CPU: word vectors have 128
  dimensions, not 300, and are learned from the training text. The table of changed settings has their other
  sizes. dmlan is reconstructed, and feeds each layer directly to the next, as the paper says; the paper's
  AAPD results are those of dmlan_depth2. The linear model and the controls are our additions.
seed: 0
decision: {rule: own}  # the paper's metrics need no threshold, and tuning one would cost a second fit
claims: [label_attention_aapd]
rank_by: ndcg@5
metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
device: cpu
tokens: {max_tokens: 500, min_count: 5, dimensions: 128}

datasets: [aapd_rebuilt]

methods:
  - {name: dmlan, params: &dmlan {patience: 2, attention_width: 64, shortlist: null, feed: direct}}
  - {name: dmlan_depth2, method: dmlan, params: {<<: *dmlan, depth: 2}}
  - {name: xml_cnn, params: &baseline {patience: 2}}
  - {name: dxml, params: *baseline}
  - {name: sgm, params: *baseline}
  - {name: attention_xml, params: *baseline}
  - {name: exam, params: *baseline}
  - {name: lsan, params: *baseline}
  - {name: tfidf_linear, method: binary_relevance}  # it chooses C on its training rows
  - prior

  - &ablation {name: dmlan_one_way, method: dmlan, params: {<<: *dmlan, two_way: false}, ranked: false}
  - {<<: *ablation, name: dmlan_label_words, params: {<<: *dmlan, label_vectors: words}}
  - {<<: *ablation, name: dmlan_depth3, params: {<<: *dmlan, depth: 3}}
  - {<<: *ablation, name: dmlan_depth4, params: {<<: *dmlan, depth: 4}}
  # Our controls
  - {<<: *ablation, name: dmlan_no_label_branch, params: {<<: *dmlan, label_branch: false}}
  - {<<: *ablation, name: dmlan_random_labels, params: {<<: *dmlan, label_vectors: random}}
  - {<<: *ablation, name: dmlan_depth2_residual, params: {<<: *dmlan, depth: 2, feed: residual}}
