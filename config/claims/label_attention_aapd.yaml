# The paper's claims on AAPD, judged on a rebuilt training part with reduced networks and one seed.
# The intervals are bootstraps over the 1,000 official test abstracts.
paper: label_attention
title: Deep modular label attention network, on AAPD with a rebuilt training part
claims:
  - id: below_lsan_on_aapd
    says: LSAN beats the network on most metrics of AAPD.
    where: Tables 2 and 3
    note: The paper concedes this; it is no claim for its method.
    test: wins_most
    margin: 0.005
    method: lsan
    than: [dmlan_depth2]
    datasets: [aapd_rebuilt]
    metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
  - id: attention_xml_beats_no_attention
    says: AttentionXML beats XML-CNN and DXML on AAPD.
    where: Tables 2 and 3
    test: wins_most
    margin: 0.005
    method: attention_xml
    than: [xml_cnn, dxml]
    datasets: [aapd_rebuilt]
    metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
  - id: beats_attention_xml
    says: The network beats AttentionXML.
    where: Tables 2 and 3
    test: wins_most
    margin: 0.005
    method: dmlan_depth2
    than: [attention_xml]
    datasets: [aapd_rebuilt]
    metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
  - id: lsan_beats_attention_xml
    says: LSAN beats AttentionXML.
    where: Tables 2 and 3
    test: wins_most
    margin: 0.005
    method: lsan
    than: [attention_xml]
    datasets: [aapd_rebuilt]
    metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
  - id: one_way_wins_on_aapd
    says: One-way attention beats two-way attention on AAPD.
    where: Tables 5 and 6
    note: Both have one layer.
    test: wins_most
    margin: 0.005
    method: dmlan_one_way
    than: [dmlan]
    datasets: [aapd_rebuilt]
    metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
  - id: two_layers_best_on_aapd
    says: Two layers are best on AAPD.
    where: Table 7
    test: best_on_most
    margin: 0.005
    method: dmlan_depth2
    than: [dmlan, dmlan_depth3, dmlan_depth4]
    datasets: [aapd_rebuilt]
    metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
  # Our own questions, which the paper does not ask.
  - id: label_branch_helps
    says: The label branch adds to self-attention alone.
    hypothesis: true
    test: better
    method: dmlan
    than: [dmlan_no_label_branch]
    datasets: [aapd_rebuilt]
    metrics: [ndcg@5]
  - id: lvq_beats_random
    says: Label vectors by LVQ beat random ones.
    hypothesis: true
    test: better
    method: dmlan
    than: [dmlan_random_labels]
    datasets: [aapd_rebuilt]
    metrics: [ndcg@5]
  - id: beats_linear
    says: The network beats a tuned linear model on TF-IDF.
    hypothesis: true
    test: better
    method: dmlan
    than: [tfidf_linear]
    datasets: [aapd_rebuilt]
    metrics: [ndcg@5]
  - id: lvq_beats_label_words
    says: LVQ beats the labels' words on AAPD too. The paper tests this only on RCV1.
    hypothesis: true
    test: better
    method: dmlan
    than: [dmlan_label_words]
    datasets: [aapd_rebuilt]
    metrics: [ndcg@5]
  - id: residual_helps
    says: Two layers gain from a residual connection and normalisation.
    hypothesis: true
    test: better
    method: dmlan_depth2_residual
    than: [dmlan_depth2]
    datasets: [aapd_rebuilt]
    metrics: [ndcg@5]
  - id: baselines_in_health
    says: XML-CNN, AttentionXML and LSAN each trail the tuned linear model by at most 0.03 in P@1.
    hypothesis: true
    test: value
    method: tfidf_linear
    than: [xml_cnn, attention_xml, lsan]
    at_most: 0.03
    datasets: [aapd_rebuilt]
    metrics: [p@1]
