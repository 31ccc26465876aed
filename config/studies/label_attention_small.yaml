# On two cores, an estimated hour and a half with bfloat16 hardware (AVX-512 BF16) and three hours without.
# On a GPU, a few minutes: add `--config device=cuda`.
study: label_attention_small
title: Deep modular label attention, on small substitutes
description: >-
  The methods and ablations of label_attention.yaml at a size that two cores can run. Reuters-21578 stands
  in for RCV1 and 2,000 abstracts for AAPD; nothing stands in for EUR-Lex. Word vectors are learned from
  each training part, in place of GloVe. Two networks are reduced: SGM has one layer of 256 units, not
  three of 512, and EXAM has one of 300, not two of 1,024. For so few documents LSAN gets 20 epochs, not 10,
  and SGM and DXML get more dropout and a higher learning rate, chosen on Reuters' training rows. The
  networks stop early on a tenth of the training rows, which they do not learn from; the linear model uses all.
seed: 0
# As in the paper: the methods' published settings and own thresholds, and folds that ignore copies of a row.
preset: authors
decision: {rule: own}
split: {group_copies: false}
claims: [label_attention_small]
rank_by: ndcg@5
metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
device: cpu
tokens: {max_tokens: 500, vectors: learned}

datasets:
  - reuters
  - {name: aapd_small, split: {kind: stratified, folds: 5}}

methods:
  - dmlan
  - xml_cnn
  - {name: dxml, params: {learning_rate: 0.003, dropout: 0.5}}
  - {name: sgm, params: {width: 256, layers: 1, learning_rate: 0.001, dropout: 0.5}}
  - attention_xml
  - {name: exam, params: {width: 300, layers: 1}}
  - {name: lsan, params: {epochs: 20}}
  - {name: tfidf_linear, method: binary_relevance, search: {base_params__C: [10, 100, 1000]}}

  - &ablation {name: dmlan_label_words, method: dmlan, params: {label_vectors: words}, ranked: false}
  - {<<: *ablation, name: dmlan_one_way, params: {two_way: false}}
  - {<<: *ablation, name: dmlan_depth2, params: {depth: 2}}
  - {<<: *ablation, name: dmlan_depth3, params: {depth: 3}}
  - {<<: *ablation, name: dmlan_depth4, params: {depth: 4}}
