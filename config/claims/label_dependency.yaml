paper: label_dependency
title: Label dependencies in neural networks
claims:
  - id: label_counts
    says: The data sets have from 23 to 983 labels.
    where: Table 1
    test: profile
    field: labels
    datasets: &all [msrc, sun, delicious, cal500]
    at_least: 23
    at_most: 983
  - id: cardinalities
    says: Their label cardinality runs from 2.508 to 26.044.
    where: Table 1
    test: profile
    field: cardinality
    datasets: *all
    at_least: 2.5075
    at_most: 26.0445

  - &falls
    id: objective_falls
    says: NN_AD_Omega's objective falls.
    where: Figure 2
    test: artefact
    method: nn_ad_omega
    datasets: [sun, delicious]
    artefact: history
    column: objective
    statistic: fall
    at_least: 0
  - &flattens
    id: objective_flattens
    says: The objective then flattens.
    where: Figure 2
    note: >-
      Flat is taken to mean that the last quarter of the epochs brings at most a tenth of the fall. Training
      ends when validation stops improving, not when the objective does.
    test: artefact
    method: nn_ad_omega
    datasets: [sun, delicious]
    artefact: history
    column: objective
    statistic: late_fall
    at_most: 0.1
  - <<: *falls
    id: objective_falls_on_msrc
    says: The objective falls on MSRC, which stands in for SUN.
    substitute: true
    datasets: [msrc]
  - <<: *flattens
    id: objective_flattens_on_msrc
    says: The objective then flattens on MSRC.
    substitute: true
    datasets: [msrc]

  - id: wins_most_cells
    says: NN_AD_Omega beats each of NN_AD, CRBM and C2AE on most data sets and metrics.
    where: Table 2
    note: >-
      Only the data sets that ran count. The paper's AUC is one minus the ranking loss, so the two count once.
      MSRC's features and cleaned labels are not the paper's, and CRBM lacks its co-occurrence prior.
    test: wins_most
    across: true
    method: nn_ad_omega
    than: [nn_ad, crbm, c2ae]
    datasets: *all
    metrics: &eight
      - one_error
      - coverage
      - ranking_loss
      - average_precision
      - example_precision
      - example_recall
      - example_f1
      - jaccard
  - &beats
    id: beats_nn_ad
    says: NN_AD_Omega beats NN_AD by more than the variation between splits.
    where: Table 2
    test: better
    require: most
    method: nn_ad_omega
    than: [nn_ad]
    datasets: *all
    metrics: *eight
  - <<: *beats
    id: beats_crbm
    says: NN_AD_Omega beats CRBM by more than the variation between splits.
    than: [crbm]
  - <<: *beats
    id: beats_c2ae
    says: NN_AD_Omega beats C2AE by more than the variation between splits.
    than: [c2ae]
  - <<: *beats
    id: beats_weight_decay
    says: Learning Ω does more than the weight decay that it starts from.
    note: The paper credits its gains to the learned dependencies, but has no such control.
    where: ""
    hypothesis: true
    than: [frozen_omega]
    datasets: [cal500]

  - &related
    id: closest_labels_related
    says: The labels that Ω puts closest on MSRC are related in meaning.
    where: Table 3
    note: >-
      Related is taken to mean that Ω's correlations rank pairs of labels as their co-occurrence does. MSRC's
      features and cleaned labels are not the paper's.
    test: artefact
    method: nn_ad_omega
    datasets: [msrc]
    artefact: omega_agreement
    column: rank_correlation
    statistic: mean
    at_least: 0
  - <<: *related
    id: closest_labels_related_elsewhere
    says: The labels that Ω puts closest are related on the other data sets too.
    where: ""
    note: Related is taken to mean that Ω's correlations rank pairs of labels as their co-occurrence does.
    hypothesis: true
    datasets: [sun, delicious, cal500]
  - <<: *related
    id: learning_omega_relates_labels
    says: Learning Ω relates labels better than the output weights of a network with Ω frozen do.
    note: Any trained output layer puts co-occurring labels somewhat close.
    where: ""
    hypothesis: true
    than: [frozen_omega]
    datasets: [cal500]

  - &degrades
    id: nn_ad_omega_degrades
    says: NN_AD_Omega gets worse as more labels are hidden.
    where: Figure 3
    test: trend
    require: most
    gets: worse
    method: nn_ad_omega
    datasets: [cal500]
    metrics: *eight
    along: {variants: ["", missing=0.5, missing=0.9]}
  - <<: *degrades
    id: nn_ad_degrades
    says: NN_AD gets worse as more labels are hidden.
    method: nn_ad
  - <<: *degrades
    id: crbm_degrades
    says: CRBM gets worse as more labels are hidden.
    method: crbm
  - &best_hidden
    id: best_with_missing_labels
    says: With labels hidden, NN_AD_Omega is the best of the three overall.
    where: Figure 3
    note: Each metric is averaged within each split over two of the paper's nine shares, 0.5 and 0.9.
    test: best
    require: most
    method: nn_ad_omega
    than: [nn_ad, crbm]
    datasets: [cal500]
    variant: missing=*
    metrics: *eight
  - <<: *best_hidden
    id: best_with_missing_labels_on_msrc
    says: With labels hidden, NN_AD_Omega is the best of the three on MSRC too.
    where: ""
    note: Half of the labels are hidden.
    hypothesis: true
    datasets: [msrc]
