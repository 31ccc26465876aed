paper: joint_embedding
title: Joint embedding with focal loss and implicit space mapping
source: Huang Suye, Joint-embedding multi-label classification based on implicit space mapping (in Chinese)
claims:
  - id: base_stations
    says: >-
      In the positioning experiment the method loses no tag group, where the baselines lose 2 and 2 of 8,
      and 4 and 5 of 16.
    where: Figures 1 and 2
    test: untestable
    reason: >-
      The paper supplies no data, takes positioning tags as class labels, and defines neither a lost group
      nor its errors.

  - id: loses_none_of_8
    says: The method loses none of 8 random labels.
    where: Figure 1
    note: &lost >-
      The definition is ours: a label is lost when it has test positives and none of them is predicted.
      The paper shows one draw, and this asks it of every draw.
    test: value
    method: joint_embedding
    metrics: [lost_labels]
    statistic: each
    at_most: 0
    variant: labels=8
    datasets: &drawn [medical, enron, cal500, bibtex]
    substitute: true
  - id: loses_fewest_of_8
    says: The method loses fewer of 8 random labels than either baseline.
    where: Figure 1
    test: best
    method: joint_embedding
    than: &baselines [ml_elm, rakel_correlated]
    metrics: [lost_labels]
    variant: labels=8
    datasets: *drawn
    substitute: true
  - id: loses_none_of_16
    says: The method loses none of 16 random labels.
    where: Figure 2
    note: *lost
    test: value
    method: joint_embedding
    metrics: [lost_labels]
    statistic: each
    at_most: 0
    variant: labels=16
    datasets: *drawn
    substitute: true
  - id: loses_fewest_of_16
    says: The method loses fewer of 16 random labels than either baseline.
    where: Figure 2
    test: best
    method: joint_embedding
    than: *baselines
    metrics: [lost_labels]
    variant: labels=16
    datasets: *drawn
    substitute: true
  - id: lowest_errors_on_8
    says: On 8 labels the method has the lowest Hamming loss, 1 − micro-F1 and 1 − accuracy.
    where: Table 1
    test: best
    method: joint_embedding
    than: *baselines
    metrics: &errors [hamming_loss, micro_f1, jaccard]
    variant: labels=8
    datasets: *drawn
    substitute: true
  - id: lowest_errors_on_16
    says: On 16 labels the method has the lowest Hamming loss, 1 − micro-F1 and 1 − accuracy.
    note: The paper tabulates 8 groups only; this extends its Table 1 to the setting of its Figure 2.
    hypothesis: true
    test: best
    method: joint_embedding
    than: *baselines
    metrics: *errors
    variant: labels=16
    datasets: *drawn
    substitute: true

  - id: sparse_labels_remain_weak
    says: Sparse labels remain a weakness of the method.
    where: Conclusion
    note: >-
      Read as: on a complete label set, at least one label is lost. Almost any method meets that; the figure
      of recall by label frequency shows which labels, beside the baselines.
    test: value
    method: joint_embedding
    metrics: [lost_labels]
    at_least: 1
    substitute: true
  - id: focus_helps
    says: The focal exponent improves on a weighted cross-entropy.
    note: The paper argues this without measuring it. Both sides use the default parameters.
    test: better
    method: joint_defaults
    than: [joint_no_focus]
    metrics: [micro_f1, macro_f1]
    datasets: &complete [medical_complete, enron_complete]
    hypothesis: true
  - id: space_mapping_helps
    says: Space mapping improves on the embedding alone, and on the coarse model alone.
    note: The paper argues this without measuring it. The mapping is our own construction, at its defaults.
    test: better
    method: joint_defaults
    than: [joint_no_mapping, joint_fixed_x]
    metrics: [micro_f1]
    datasets: *complete
    hypothesis: true
