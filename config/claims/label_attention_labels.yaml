# The paper's claim rests on EUR-Lex. Here library records stand in for it, with reduced networks and one seed.
paper: label_attention
title: Deep modular label attention network, as the labels grow in number
claims:
  - id: gain_grows_with_labels
    says: The network's lead grows with the number of labels.
    where: Tables 2 and 3
    note: The lead is over the strongest of three of the paper's six baselines. More labels also bring more rows.
    test: trend
    along: {variants: [commonest=50, commonest=500, commonest=4000]}
    gets: better
    method: dmlan
    than: &baselines [xml_cnn, dxml, attention_xml]
    datasets: [tib_sid]
    metrics: [ndcg@5]
  - id: best_on_eurlex
    says: The network is best on most metrics of EUR-Lex.
    where: Tables 2 and 3
    note: Against three of the paper's six baselines.
    test: best_on_most
    margin: 0.005
    method: dmlan
    than: *baselines
    datasets: [tib_sid]
    variant: commonest=4000
    metrics: [p@1, p@3, p@5, ndcg@3, ndcg@5]
