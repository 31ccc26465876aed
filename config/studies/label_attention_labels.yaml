study: label_attention_labels
title: Deep modular label attention as the labels grow, on a substitute for EUR-Lex
description: >-
  The paper says that its network's lead grows with the number of labels. Library records stand in for EUR-Lex,
  with their 50, 500 and 4,000 commonest subjects. All networks are reduced to suit a CPU: they read 80 words,
  not 500, with vectors of 128 dimensions that are learned from the training text. dmlan is reconstructed, and
  attends to all labels as in the paper, without our shortlist. AttentionXML uses its label tree for 4,000
  labels. SGM, EXAM and LSAN are left out for their cost. dxml and the linear label tree, which is our addition,
  read whole records.
seed: 0
decision: {rule: own}  # the paper's metrics need no threshold, and tuning one would cost a second fit
claims: [label_attention_labels]
rank_by: ndcg@5
metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
device: cpu
tokens: {max_tokens: 80, min_count: 5, dimensions: 128}

datasets:
  - {name: tib_sid, nature: substitute, variants: {commonest: [50, 500, 4000]}}

methods:
  - {name: dmlan, params: {patience: 2, attention_width: 64, shortlist: null}}
  - {name: xml_cnn, params: &baseline {patience: 2}}
  - {name: dxml, params: *baseline}
  - {name: attention_xml, params: *baseline}
  - label_tree
  - prior
