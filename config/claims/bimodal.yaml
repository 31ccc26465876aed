paper: bimodal
title: Bimodal logistic regression and its application
claims:
  # On the paper's own data.
  - id: pca_keeps_85
    says: Each pair's principal components keep at least 85% of each modality's variance.
    where: Table 3
    test: artefact
    method: bimodal_logistic
    artefact: pca
    column: retained
    at_least: 0.85
    note: True by construction; it checks the protocol.
    datasets: [nuswide]
    variant: "classes=*"
  - id: svm_good_on_text
    says: The SVM does well on text.
    where: Table 4
    test: no_gain
    method: bimodal_logistic
    than: [unimodal_svm]
    metrics: [auc_text]
    note: Read as no lead of the bimodal model over it.
    datasets: [nuswide]
    variant: "classes=*"
  - id: svm_poor_on_images
    says: On images the SVM is far worse than the bimodal model.
    where: Table 4
    test: better
    method: bimodal_logistic
    than: [unimodal_svm]
    metrics: [auc_image]
    note: Any lead counts; the paper does not say how far.
    datasets: [nuswide]
    variant: "classes=*"
  - id: auc_gain
    says: The bimodal model's mean AUC exceeds that of single-modal logistic regression.
    where: Table 4
    test: better
    method: bimodal_logistic
    than: [unimodal_logistic]
    metrics: [[auc_text, auc_image]]
    datasets: [nuswide]
    variant: "classes=*"
  - id: map_gain
    says: The bimodal model's mean MAP exceeds that of single-modal logistic regression.
    where: Table 5
    test: better
    method: bimodal_logistic
    than: [unimodal_logistic]
    metrics: [map]
    datasets: [nuswide]
    variant: "classes=*"
  - id: best_map
    says: The bimodal model has the best MAP of the five methods, in both directions.
    where: Table 5
    test: best
    method: bimodal_logistic
    than: [unimodal_logistic, unimodal_forest, unimodal_svm, unimodal_bayes]
    metrics: [map_text_to_image, map_image_to_text]
    datasets: [nuswide]
    variant: "classes=*"
  - id: auc_gain_size
    says: That gain in mean AUC is 0.229%.
    where: Table 4
    test: value
    method: bimodal_logistic
    than: [unimodal_logistic]
    metrics: [[auc_text, auc_image]]
    relative: true
    stated: 0.229
    tolerance: 0.115
    note: The tolerance, half the stated gain, is this project's.
    datasets: [nuswide]
    variant: "classes=*"
  - id: map_gain_size
    says: That gain in mean MAP is 1.862%.
    where: Table 5
    test: value
    method: bimodal_logistic
    than: [unimodal_logistic]
    metrics: [map]
    relative: true
    stated: 1.862
    tolerance: 0.931
    note: The tolerance, half the stated gain, is this project's.
    datasets: [nuswide]
    variant: "classes=*"
  - id: map_value
    says: The bimodal model's mean MAP is 0.711.
    where: Table 5
    test: value
    method: bimodal_logistic
    metrics: [map]
    stated: 0.711
    tolerance: 0.02
    note: Indicative only, since the paper's sample and features cannot be recovered.
    datasets: [nuswide]
    variant: "classes=*"
  - id: curves_clouds_animal
    says: On clouds against animal, the bimodal model's precision-recall curves are better in both directions.
    where: Figures 1-4
    test: best
    method: bimodal_logistic
    than: [unimodal_logistic, unimodal_forest, unimodal_svm, unimodal_bayes]
    metrics: [map_text_to_image, map_image_to_text]
    note: Judged by MAP, which sums up a curve.
    datasets: [nuswide]
    variant: classes=clouds+animal
  - id: curves_flowers_animal
    says: On flowers against animal, the bimodal model's precision-recall curves are better in both directions.
    where: Figures 1-4
    test: best
    method: bimodal_logistic
    than: [unimodal_logistic, unimodal_forest, unimodal_svm, unimodal_bayes]
    metrics: [map_text_to_image, map_image_to_text]
    note: Judged by MAP, which sums up a curve.
    datasets: [nuswide]
    variant: classes=flowers+animal

  # The claims that do not name a figure of NUS-WIDE, on the substitutes.
  - id: pca_keeps_85_on_substitutes
    says: Each pair's principal components keep at least 85% of each modality's variance.
    where: Table 3
    test: artefact
    substitute: true
    method: bimodal_logistic
    artefact: pca
    column: retained
    at_least: 0.85
    note: True by construction; it checks the protocol.
    datasets: [wikipedia_draws, uc_merced]
    variant: "classes=*"
  - id: svm_good_on_text_on_substitutes
    says: The SVM does well on text.
    where: Table 4
    test: no_gain
    substitute: true
    method: bimodal_logistic
    than: [unimodal_svm]
    metrics: [auc_text]
    note: Read as no lead of the bimodal model over it.
    datasets: [wikipedia_draws, uc_merced]
    variant: "classes=*"
  - id: svm_poor_on_images_on_substitutes
    says: On images the SVM is far worse than the bimodal model.
    where: Table 4
    test: better
    substitute: true
    method: bimodal_logistic
    than: [unimodal_svm]
    metrics: [auc_image]
    note: Any lead counts; the paper does not say how far.
    datasets: [wikipedia_draws, uc_merced]
    variant: "classes=*"
  - id: auc_gain_on_substitutes
    says: The bimodal model's mean AUC exceeds that of single-modal logistic regression.
    where: Table 4
    test: better
    substitute: true
    method: bimodal_logistic
    than: [unimodal_logistic]
    metrics: [[auc_text, auc_image]]
    datasets: [wikipedia_draws, uc_merced]
    variant: "classes=*"
  - id: map_gain_on_substitutes
    says: The bimodal model's mean MAP exceeds that of single-modal logistic regression.
    where: Table 5
    test: better
    substitute: true
    method: bimodal_logistic
    than: [unimodal_logistic]
    metrics: [map]
    datasets: [wikipedia_draws, uc_merced]
    variant: "classes=*"
  - id: best_map_on_substitutes
    says: The bimodal model has the best MAP of the five methods, in both directions.
    where: Table 5
    test: best
    substitute: true
    method: bimodal_logistic
    than: [unimodal_logistic, unimodal_forest, unimodal_svm, unimodal_bayes]
    metrics: [map_text_to_image, map_image_to_text]
    datasets: [wikipedia_draws, uc_merced]
    variant: "classes=*"

  # Our own questions.
  - &ours
    id: weight_helps
    says: With a tuned weight on the coupling, the model's MAP exceeds that of single-modal logistic regression.
    hypothesis: true
    test: better
    substitute: true
    method: bimodal_weighted
    than: [unimodal_logistic]
    metrics: [map]
    datasets: [wikipedia_draws]
    variant: "classes=*"
  - <<: *ours
    id: sign_coupling_helps
    says: So does its MAP if the paper's third loss is read as agreement in sign.
    method: bimodal_sign
  - <<: *ours
    id: shared_class_helps
    says: Ranking by the probability of a shared class gives the model a higher MAP than the distance does.
    method: bimodal_shared
    than: [bimodal_logistic]
    datasets: [wikipedia_draws, uc_merced]
