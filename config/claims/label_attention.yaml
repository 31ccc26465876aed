# The paper has one split for each collection, so the intervals are bootstraps over test rows.
# The margin is about the sampling error of a P@1 on 3,000 test documents.
paper: label_attention
title: Deep modular label attention network for multi-label text classification
claims:
  - id: best_on_rcv1_and_eurlex
    says: The network is best on most metrics of RCV1 and EUR-Lex.
    where: Tables 2 and 3
    test: best_on_most
    margin: 0.005
    method: dmlan
    than: &baselines [xml_cnn, dxml, sgm, attention_xml, exam, lsan]
    datasets: [rcv1, eurlex]
    metrics: &all [p@1, p@3, p@5, ndcg@3, ndcg@5]
  - id: below_lsan_on_aapd
    says: LSAN beats the network on most metrics of AAPD.
    where: Tables 2 and 3
    test: wins_most
    margin: 0.005
    method: lsan
    than: [dmlan_depth2]
    datasets: [aapd]
    metrics: *all
  - id: gain_grows_with_labels
    says: The network's lead grows with the number of labels.
    where: Tables 2 and 3
    note: Uses one layer on every collection.
    test: trend
    along: label_count
    gets: better
    method: dmlan
    than: *baselines
    datasets: [aapd, rcv1, eurlex]
    metrics: [ndcg@5]
  - id: attention_xml_beats_no_attention
    says: AttentionXML beats XML-CNN and DXML on RCV1 and AAPD.
    where: Tables 2 and 3
    test: wins_most
    margin: 0.005
    method: attention_xml
    than: [xml_cnn, dxml]
    datasets: [rcv1, aapd]
    metrics: *all
  - id: lsan_beats_attention_xml
    says: LSAN beats AttentionXML.
    where: Tables 2 and 3
    test: wins_most
    margin: 0.005
    method: lsan
    than: [attention_xml]
    datasets: [rcv1, aapd, eurlex]
    metrics: *all
  - id: lvq_beats_label_words
    says: Label vectors by LVQ beat those from the labels' words on RCV1.
    where: Table 4
    test: wins_most
    margin: 0.005
    method: dmlan
    than: [dmlan_label_words]
    datasets: [rcv1]
    metrics: *all
  - id: two_way_wins
    says: Two-way attention mostly beats one-way attention on RCV1 and EUR-Lex.
    where: Tables 5 and 6
    test: wins_most
    margin: 0.005
    method: dmlan
    than: [dmlan_one_way]
    datasets: [rcv1, eurlex]
    metrics: *all
  - id: one_way_wins_on_aapd
    says: One-way attention beats two-way attention on AAPD.
    where: Tables 5 and 6
    note: Both have one layer.
    test: wins_most
    margin: 0.005
    method: dmlan_one_way
    than: [dmlan]
    datasets: [aapd]
    metrics: *all
  - id: deeper_is_worse
    says: More layers are worse on RCV1 and EUR-Lex.
    where: Table 7
    test: wins_most
    margin: 0.005
    method: dmlan
    than: [dmlan_depth2, dmlan_depth3, dmlan_depth4]
    datasets: [rcv1, eurlex]
    metrics: *all
  - id: two_layers_best_on_aapd
    says: Two layers are best on AAPD.
    where: Table 7
    test: best_on_most
    margin: 0.005
    method: dmlan_depth2
    than: [dmlan, dmlan_depth3, dmlan_depth4]
    datasets: [aapd]
    metrics: *all
  # Our own questions, which the paper does not ask.
  - id: label_branch_helps
    says: The label branch adds to self-attention alone.
    hypothesis: true
    test: better
    method: dmlan
    than: [dmlan_no_label_branch]
    datasets: [rcv1, aapd, eurlex]
    metrics: [ndcg@5]
  - id: lvq_beats_random
    says: Label vectors by LVQ beat random ones.
    hypothesis: true
    test: better
    method: dmlan
    than: [dmlan_random_labels]
    datasets: [rcv1, aapd, eurlex]
    metrics: [ndcg@5]
  - id: beats_linear
    says: The network beats a tuned linear model on TF-IDF.
    hypothesis: true
    test: better
    method: dmlan
    than: [tfidf_linear]
    datasets: [rcv1, aapd, eurlex]
    metrics: [ndcg@5]
