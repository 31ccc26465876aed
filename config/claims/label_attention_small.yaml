# The paper's claims on RCV1, with Reuters-21578 in its place. A verdict here does not settle the paper's claim.
# The margin is about the sampling error of a P@1 on 3,000 test documents.
paper: label_attention
title: Deep modular label attention network, on a substitute for RCV1
claims:
  - id: best_on_rcv1_and_eurlex
    says: The network is best on most metrics of RCV1 and EUR-Lex.
    note: Only the RCV1 half is judged here.
    where: Tables 2 and 3
    test: best_on_most
    margin: 0.005
    method: dmlan
    than: [xml_cnn, dxml, sgm, attention_xml, exam, lsan]
    datasets: [reuters]
    substitute: true
    metrics: &all [p@1, p@3, p@5, ndcg@3, ndcg@5]
  - id: attention_xml_beats_no_attention
    says: AttentionXML beats XML-CNN and DXML on RCV1.
    where: Tables 2 and 3
    test: wins_most
    margin: 0.005
    method: attention_xml
    than: [xml_cnn, dxml]
    datasets: [reuters]
    substitute: true
    metrics: *all
  - id: lsan_beats_attention_xml
    says: LSAN beats AttentionXML.
    where: Tables 2 and 3
    test: wins_most
    margin: 0.005
    method: lsan
    than: [attention_xml]
    datasets: [reuters]
    substitute: true
    metrics: *all
  - id: lvq_beats_label_words
    says: Label vectors by LVQ beat those from the labels' words on RCV1.
    where: Table 4
    test: wins_most
    margin: 0.005
    method: dmlan
    than: [dmlan_label_words]
    datasets: [reuters]
    substitute: true
    metrics: *all
  - id: two_way_wins
    says: Two-way attention mostly beats one-way attention on RCV1 and EUR-Lex.
    note: Only the RCV1 half is judged here.
    where: Tables 5 and 6
    test: wins_most
    margin: 0.005
    method: dmlan
    than: [dmlan_one_way]
    datasets: [reuters]
    substitute: true
    metrics: *all
  - id: deeper_is_worse
    says: More layers are worse on RCV1 and EUR-Lex.
    note: Only the RCV1 half is judged here.
    where: Table 7
    test: wins_most
    margin: 0.005
    method: dmlan
    than: [dmlan_depth2, dmlan_depth3, dmlan_depth4]
    datasets: [reuters]
    substitute: true
    metrics: *all
