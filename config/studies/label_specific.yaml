study: label_specific
title: Label-specific features under class imbalance
description: >-
  MLSMOTE followed by CLML, against eight other label-specific methods. All but LIFT are tuned inside each
  training fold; the paper reports each data set's best parameters. LSFCI and LSFMLL are
  reconstructed, and MLCIB is a stand-in.
seed: 0
# As in the paper: the methods' published settings and own thresholds, and folds that ignore copies of a row.
preset: authors
decision: {rule: own}
claims: [label_specific]
rank_by: average_precision
metrics: [average_precision, ranking_loss, hamming_loss, micro_f1, macro_f1, example_f1]

split: {kind: stratified, folds: 5, group_copies: false}
# The criterion of the authors' code. The run time grows in step with the budget.
search: {budget: 6, test_share: 0.33, metric: [jaccard, example_f1, macro_f1, micro_f1]}

# The seven that the paper names as examples, then the catalogue's other tables of fewer than 5,000 rows.
datasets: [cal500, genbase, medical, enron, corel5k, science, education,
           flags, emotions, scene, yeast, slashdot]

methods:
  - mlsmote_clml
  - clml
  - llsf
  - llsf_dl
  - {name: lift, search: false}  # the paper fixes its ratio at 0.1, and its code has no other setting
  - lsfci
  - lsfmll
  - jlcls
  - mlcib

  # CLML tunes a threshold and its rivals cut at 0.5. These are the same fits under one rule.
  - &one_rule
    name: mlsmote_clml_tuned_cut
    method: mlsmote_clml
    decision: {rule: held_out, metric: jaccard}
    datasets: [cal500, genbase, medical, enron, flags, emotions]  # those of fewer than 2,000 rows
    ranked: false
  - {<<: *one_rule, name: clml_tuned_cut, method: clml}
  - {<<: *one_rule, name: llsf_tuned_cut, method: llsf}
  - {<<: *one_rule, name: llsf_dl_tuned_cut, method: llsf_dl}
  - {<<: *one_rule, name: lift_tuned_cut, method: lift, search: false}
  - {<<: *one_rule, name: lsfci_tuned_cut, method: lsfci}
  - {<<: *one_rule, name: lsfmll_tuned_cut, method: lsfmll}
  - {<<: *one_rule, name: jlcls_tuned_cut, method: jlcls}
  - {<<: *one_rule, name: mlcib_tuned_cut, method: mlcib}

  # MLSMOTE's neighbours, at CLML's defaults: a search for each k would hide k's small effect in its own noise.
  - &sweep {name: clml_defaults, method: clml, search: false, ranked: false, datasets: [medical, enron, science, education]}
  - {<<: *sweep, name: mlsmote_k3, resample: {method: mlsmote, k: 3}}
  - {<<: *sweep, name: mlsmote_k4, resample: {method: mlsmote, k: 4}}
  - {<<: *sweep, name: mlsmote_k5, resample: {method: mlsmote, k: 5}}
  - {<<: *sweep, name: mlsmote_k6, resample: {method: mlsmote, k: 6}}
  - {<<: *sweep, name: mlsmote_k7, resample: {method: mlsmote, k: 7}}
  - {<<: *sweep, name: mlsmote_k8, resample: {method: mlsmote, k: 8}}
  - {<<: *sweep, name: mlsmote_k9, resample: {method: mlsmote, k: 9}}
  - {<<: *sweep, name: mlsmote_k10, resample: {method: mlsmote, k: 10}}

# Optimistic, and no part of any verdict: how much of MLSMOTE's gain could a protocol give?
replays:
  - &replay {kind: best_on_test, methods: [mlsmote_clml, clml], datasets: [medical, genbase, cal500]}
  - {<<: *replay, kind: shared_setting}
  - {<<: *replay, kind: resample_first}
