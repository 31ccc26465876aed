study: joint_embedding
title: Joint embedding with focal loss and implicit space mapping
description: >-
  The method and its two baselines are reconstructed from the paper's prose. Its base-station experiment has
  no public data, so a substitute protocol draws 8 and 16 labels from public data sets, ten times each.
  The complete label sets carry the ablations.
seed: 0
# As in the paper: the methods' published settings and own thresholds, and folds that ignore copies of a row.
preset: authors
decision: {rule: own}
claims: [joint_embedding]
rank_by: micro_f1
metrics: [micro_f1, jaccard, hamming_loss, lost_labels, macro_f1, average_precision]
split: {kind: stratified, test_share: 0.25, repeats: 10, group_copies: false}  # each repeat draws its own labels
search: {budget: 6, test_share: 0.33, metric: micro_f1}  # six settings cover each method's whole grid

datasets:
  - &drawn {name: medical, variants: {labels: [8, 16]}, ranked: false}
  - {<<: *drawn, name: enron}
  - {<<: *drawn, name: cal500}
  - {<<: *drawn, name: bibtex}
  # Not in the paper, and far dearer than the draws.
  - &complete {name: medical_complete, catalogue: medical, split: {kind: stratified, folds: 5}}
  - {<<: *complete, name: enron_complete, catalogue: enron}

methods:
  - joint_embedding
  - ml_elm
  - rakel_correlated
  # The control: random subsets.
  - {name: rakel, datasets: &small [medical, enron, cal500], variants: [labels=8], ranked: false}
  - name: joint_tuned_cut
    method: joint_embedding
    decision: {rule: tuned, metric: micro_f1}
    datasets: *small
    variants: [labels=8]
    ranked: false
  # Each ablation makes one change to the defaults, and is compared with those.
  - {name: joint_defaults, method: joint_embedding, search: false, variants: [""], ranked: false}
  - {name: joint_no_focus, method: joint_embedding, params: {alpha: 0}, search: false, variants: [""], ranked: false}
  - {name: joint_no_mapping, method: joint_embedding, params: {mapping: none}, search: false, variants: [""], ranked: false}
  - {name: joint_fixed_x, method: joint_embedding, params: {mapping: fixed}, search: false, variants: [""], ranked: false}
