paper: label_specific
title: Label-specific features under class imbalance
claims:
  - id: methods_differ
    says: The nine methods differ on each of the six metrics.
    where: Table 2
    test: differ
    among: &nine [mlsmote_clml, clml, llsf, llsf_dl, lift, lsfci, lsfmll, jlcls, mlcib]
    metrics: &six [average_precision, ranking_loss, hamming_loss, micro_f1, macro_f1, example_f1]

  - id: ranks_above_llsf_lsfci_clml
    says: MLSMOTE+CLML ranks above LLSF, LSFCI and CLML on every metric but Hamming loss.
    where: Figure 1
    test: ranks_above
    method: mlsmote_clml
    than: [llsf, lsfci, clml]
    among: *nine
    metrics: &five [average_precision, ranking_loss, micro_f1, macro_f1, example_f1]

  - id: significant_lead_in_f1
    says: MLSMOTE+CLML is significantly above LIFT, LLSF and LSFMLL on micro and macro F1.
    where: Figure 1
    note: Each method uses its own decision rule, and only CLML's tunes a threshold.
    test: nemenyi_above
    method: mlsmote_clml
    than: [lift, llsf, lsfmll]
    among: *nine
    metrics: [micro_f1, macro_f1]

  - id: significant_lead_in_f1_under_one_rule
    says: That lead in F1 remains when every method gets a tuned threshold.
    hypothesis: true
    test: nemenyi_above
    method: mlsmote_clml_tuned_cut
    than: [lift_tuned_cut, llsf_tuned_cut, lsfmll_tuned_cut]
    among: [mlsmote_clml_tuned_cut, clml_tuned_cut, llsf_tuned_cut, llsf_dl_tuned_cut, lift_tuned_cut,
            lsfci_tuned_cut, lsfmll_tuned_cut, jlcls_tuned_cut, mlcib_tuned_cut]
    metrics: [micro_f1, macro_f1]

  - id: tied_with_clml
    says: The lead of MLSMOTE+CLML over CLML is not significant.
    where: Figure 1
    test: nemenyi_tied
    method: mlsmote_clml
    than: [clml]
    among: *nine
    metrics: *six

  - id: lift_best_hamming_loss
    says: LIFT has the best mean rank in Hamming loss.
    where: Figure 1
    test: ranks_above
    method: lift
    among: *nine
    metrics: [hamming_loss]

  - id: tied_in_hamming_loss
    says: In Hamming loss MLSMOTE+CLML does not differ significantly from the other methods.
    where: Figure 1
    test: nemenyi_tied
    method: mlsmote_clml
    than: [clml, llsf, llsf_dl, lift, lsfci, lsfmll, jlcls, mlcib]
    among: *nine
    metrics: [hamming_loss]

  - id: gain_on_imbalanced_sets
    says: MLSMOTE improves CLML on Corel5k, medical and education, whose MeanIR is high.
    note: The paper excepts Hamming loss from its gains and names no other metric, so most checks must agree.
    test: better
    method: mlsmote_clml
    than: [clml]
    datasets: [corel5k, medical, education]
    metrics: *five
    require: most

  - id: no_gain_on_cal500_and_genbase
    says: MLSMOTE brings CLML no clear gain on CAL500 or genbase.
    test: no_gain
    method: mlsmote_clml
    than: [clml]
    datasets: [cal500, genbase]
    metrics: *five

  - &five_best
    id: five_neighbours_best_on_science
    says: Five neighbours are best on science.
    where: Figure 2
    note: &at_defaults The sweep holds CLML at its defaults; the paper uses each data set's best parameters.
    test: best
    method: mlsmote_k5
    than: [mlsmote_k3, mlsmote_k4, mlsmote_k6, mlsmote_k7, mlsmote_k8, mlsmote_k9, mlsmote_k10]
    datasets: [science]
    metrics: *six
    require: most

  - <<: *five_best
    id: five_neighbours_best_on_education
    says: Five neighbours are best on education.
    note: &no_effect The minority labels there have so few rows that k hardly changes the added rows.
    datasets: [education]

  - id: eight_neighbours_best_on_enron
    says: Eight neighbours are best on enron.
    where: Figure 2
    note: *at_defaults
    test: best
    method: mlsmote_k8
    than: [mlsmote_k3, mlsmote_k4, mlsmote_k5, mlsmote_k6, mlsmote_k7, mlsmote_k9, mlsmote_k10]
    datasets: [enron]
    metrics: *six
    require: most

  - id: eight_neighbours_second_best
    says: Eight neighbours are second best on science and education.
    where: Figure 2
    note: Read as better than every k but five. On education k hardly changes the added rows.
    test: best
    method: mlsmote_k8
    than: [mlsmote_k3, mlsmote_k4, mlsmote_k6, mlsmote_k7, mlsmote_k9, mlsmote_k10]
    datasets: [science, education]
    metrics: *six
    require: most

  - &extremes
    id: few_or_many_neighbours_worst
    says: 3, 4, 9 and 10 neighbours do worse than 5 to 8 on enron and science.
    where: Figure 2
    note: *at_defaults
    test: better
    method: [mlsmote_k5, mlsmote_k6, mlsmote_k7, mlsmote_k8]
    than: [[mlsmote_k3, mlsmote_k4, mlsmote_k9, mlsmote_k10]]
    datasets: [enron, science]
    metrics: *six
    require: most

  - <<: *extremes
    id: few_or_many_neighbours_worst_on_education
    says: 3, 4, 9 and 10 neighbours do worse than 5 to 8 on education.
    note: *no_effect
    datasets: [education]

  - id: neighbours_on_medical
    says: On medical five neighbours are best, eight second best, and 3, 4, 9 and 10 worst.
    where: Figure 2
    test: untestable
    reason: >-
      Our MLSMOTE seeks neighbours among a label's own rows, and medical's minority labels have so few that
      every k adds the same rows. The paper's results vary with k, so its MLSMOTE may differ from ours.
