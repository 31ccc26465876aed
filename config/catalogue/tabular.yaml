# Data sets with tabular features. docs/catalogue.md explains the keys.
# Every address here is UNTESTED: each names a file at a fixed commit of a public repository, and its checksum
# is that of a copy of the file, but no download from these addresses has been run.

cal500:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Turnbull, Barrington, Torres & Lanckriet, Semantic Annotation and Retrieval of Music and Sound Effects,
    IEEE TASLP 16(2), 2008. Copy from tsoumakas/mulan on GitHub. No data licence is stated.
  shape: {rows: 502, labels: 174}
  files:
    path:
      name: cal500.arff
      mirror: tabular/cal500/cal500.arff
      sha256: cfe6097ba5fd6e8584e54911ab9783dcab34e898446b7c9370c71d477eae56d3
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/cal500/cal500.arff
    xml:
      name: cal500.xml
      mirror: tabular/cal500/cal500.xml
      sha256: 877e128531268d7661faa3e44f7bb43cbcda829c0895e49879168775b192728c
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/cal500/cal500.xml

medical:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Crammer, Dredze, Ganchev, Talukdar & Carroll, Automatic Code Assignment to Medical Text, BioNLP 2007.
    Copy from tsoumakas/mulan on GitHub. No data licence is stated.
  shape: {rows: 978, labels: 45}
  files:
    path:
      name: medical.arff
      mirror: tabular/medical/medical.arff
      sha256: ad0630a9a409ed0023c3bb56a0be7610b635c1ca185c6035e3b198b01167aac4
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/medical/medical.arff
    xml:
      name: medical.xml
      mirror: tabular/medical/medical.xml
      sha256: 51fa9d5c09e48caff3f0a0c75db1c9aa85944f8e35451f3ad8bd56fc422286ce
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/medical/medical.xml

enron:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Klimt & Yang, The Enron Corpus: A New Dataset for Email Classification Research, ECML 2004; labels from
    the UC Berkeley Enron Email Analysis Project. Copy from tsoumakas/mulan on GitHub. No data licence is
    stated.
  shape: {rows: 1702, labels: 53}
  files:
    path:
      name: enron.arff
      mirror: tabular/enron/enron.arff
      sha256: d0889ef0576d4e7b5ec0df3b3e4760e476ac11a6e7d7ddeee4c4a34470dedf97
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/enron/enron.arff
    xml:
      name: enron.xml
      mirror: tabular/enron/enron.xml
      sha256: ed40c92d7f613eed51714912cab10dddc4ce456262137d8fef230d44c7f4457b
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/enron/enron.xml

genbase:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Diplaris, Tsoumakas, Mitkas & Vlahavas, Protein Classification with Multiple Algorithms, PCI 2005. Copy
    from tsoumakas/mulan on GitHub. No data licence is stated.
  shape: {rows: 662, labels: 27}
  files:
    path:
      name: genbase.arff
      mirror: tabular/genbase/genbase.arff
      sha256: cb23052a49191e36e9a59cd661e97d79bed2e3f2583030a206692b57bf1e3671
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/genbase/genbase.arff
    xml:
      name: genbase.xml
      mirror: tabular/genbase/genbase.xml
      sha256: 198e8a1d7070e9603119e02e626cedc589db7577339b307b06f5192047b69eb9
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/genbase/genbase.xml

corel5k:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Duygulu, Barnard, de Freitas & Forsyth, Object Recognition as Machine Translation, ECCV 2002. Copy from
    tsoumakas/mulan on GitHub. No data licence is stated.
  shape: {rows: 5000, labels: 374}
  files:
    path:
      name: Corel5k-sparse.arff
      mirror: tabular/corel5k/Corel5k-sparse.arff
      sha256: 12c06161d2367f919f6da912089a6c9180c115cfcefa37afacfdeb903930eb7e
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/corel5k/Corel5k-sparse.arff
    xml:
      name: Corel5k.xml
      mirror: tabular/corel5k/Corel5k.xml
      sha256: 54ef6a6ccb7ca9b77524052b34b306d5d501661a5609b9d1cc7085b2b597679d
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/corel5k/Corel5k.xml

science:
  format: matlab
  kind: tabular
  nature: real
  credit: >-
    Ueda & Saito, Parametric mixture models for multi-labeled text, NIPS 2002. Copy from SaltedPerson/CLML
    on GitHub. No data licence is stated.
  note: The 5,000-row version with a reduced vocabulary.
  shape: {rows: 5000, labels: 40}
  files:
    path:
      name: science.mat
      mirror: tabular/yahoo_science/science.mat
      sha256: e72bf60d45bb0209f619add61595c4e1c3a5e986bd5e9408ae6685c2d4e1915e
      urls:
        - https://raw.githubusercontent.com/SaltedPerson/CLML/9a275b6785c1aba2909a037c4c155eb31e7f33ad/data/science.mat

education:
  format: matlab
  kind: tabular
  nature: real
  credit: >-
    Ueda & Saito, Parametric mixture models for multi-labeled text, NIPS 2002. Copy from SaltedPerson/CLML
    on GitHub. No data licence is stated.
  note: The 5,000-row version with a reduced vocabulary.
  shape: {rows: 5000, labels: 33}
  files:
    path:
      name: education.mat
      mirror: tabular/yahoo_education/education.mat
      sha256: eb73df662f95c295f25171bc5c7826d307a10c0a5187d469ee85bcca3e0d6c5f
      urls:
        - https://raw.githubusercontent.com/SaltedPerson/CLML/9a275b6785c1aba2909a037c4c155eb31e7f33ad/data/education.mat

business:
  format: matlab
  kind: tabular
  nature: real
  credit: >-
    Ueda & Saito, Parametric mixture models for multi-labeled text, NIPS 2002. Copy from yangyong2021/yahoo
    on GitHub. No data licence is stated.
  note: The 5,000-row version; its features are counts, unlike those of the other Yahoo sets.
  shape: {rows: 5000, labels: 29}
  files:
    path:
      name: business.mat
      mirror: tabular/yahoo_business/business.mat
      sha256: b69cca5ac6ac6979f9719dbd9bdb23dad9df44fad521045b041a0ded1956dcfc
      urls:
        - https://raw.githubusercontent.com/yangyong2021/yahoo/f44b57fc41c7fef46f9ff10474c20d7147202fe1/data/business.mat

delicious:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Tsoumakas, Katakis & Vlahavas, Effective and Efficient Multilabel Classification in Domains with Large
    Number of Labels, MMD 2008. Copy from tsoumakas/mulan on GitHub. No data licence is stated.
  shape: {rows: 16105, labels: 983}
  files:
    path:
      name: delicious.arff
      mirror: tabular/delicious/delicious.arff
      sha256: b944de0bca910050c11d97eed57d17b073110ea3646a587f3d15d127cf581aab
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/delicious/delicious.arff
    xml:
      name: delicious.xml
      mirror: tabular/delicious/delicious.xml
      sha256: 4e0c0f93c7d86a39b9fca4aaefaa00e9428f2c80277732dfbf03ca48e2c14da2
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/delicious/delicious.xml

emotions:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Trohidis, Tsoumakas, Kalliris & Vlahavas, Multilabel Classification of Music into Emotions, ISMIR 2008.
    Copy from tsoumakas/mulan on GitHub. No data licence is stated.
  shape: {rows: 593, labels: 6}
  files:
    path:
      name: emotions.arff
      mirror: tabular/emotions/emotions.arff
      sha256: 6f2f790047073d1293ac0872c0d55f2dc98b6177802fc96c6b66b309dfee1e4b
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/emotions/emotions.arff
    xml:
      name: emotions.xml
      mirror: tabular/emotions/emotions.xml
      sha256: dbce8e6ccbbb2fcbfd9e9edbb230d7ed12692c6e13f59fdbc0161fa9b6cf2dc0
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/emotions/emotions.xml

yeast:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Elisseeff & Weston, A Kernel Method for Multi-Labelled Classification, NIPS 2001. Copy from
    tsoumakas/mulan on GitHub. No data licence is stated.
  shape: {rows: 2417, labels: 14}
  files:
    path:
      name: yeast.arff
      mirror: tabular/yeast/yeast.arff
      sha256: 55c07a3b6ff885ae338fb6987a1d57f55572b29809922c2822c4885c61230dd7
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/yeast/yeast.arff
    xml:
      name: yeast.xml
      mirror: tabular/yeast/yeast.xml
      sha256: c3056cc26444b5158b1588d1b73bec9c45429e10f0957ad085903423cb81f247
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/yeast/yeast.xml

scene:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Boutell, Luo, Shen & Brown, Learning multi-label scene classification, Pattern Recognition 37(9), 2004.
    Copy from tsoumakas/mulan on GitHub. No data licence is stated.
  shape: {rows: 2407, labels: 6}
  files:
    path:
      name: scene-train.arff
      mirror: tabular/scene/scene-train.arff
      sha256: b53ba93bdf412de922e3960389bcee24744fa3e872ce610511fc1d750888b64d
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/scene/scene-train.arff
    test:
      name: scene-test.arff
      mirror: tabular/scene/scene-test.arff
      sha256: ea38d20296b3ff7e220f477a3b802a9bcb2d768881fe6ee163efbc97ea527a42
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/scene/scene-test.arff
    xml:
      name: scene.xml
      mirror: tabular/scene/scene.xml
      sha256: 55d8b247b949ad5c52e5a73d8c6775ec6e5469ce9682465b45b333b68ee4bcc5
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/scene/scene.xml

flags:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Goncalves, Plastino & Freitas, A Genetic Algorithm for Optimizing the Label Ordering in Multi-Label
    Classifier Chains, ICTAI 2013; original data from the UCI repository. Copy from tsoumakas/mulan on
    GitHub. No data licence is stated.
  shape: {rows: 194, labels: 7}
  files:
    path:
      name: flags.arff
      mirror: tabular/flags/flags.arff
      sha256: d3ed8b5683f1b27e68069aad2c29388bb57d4caa5041b559e646cc3854a0cd1e
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/flags/flags.arff
    xml:
      name: flags.xml
      mirror: tabular/flags/flags.xml
      sha256: 7c9ed21a91b716b91f811323e20ee5a260ea2da62a5edcfeb1b91ec855a48f17
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/flags/flags.xml

bibtex:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Katakis, Tsoumakas & Vlahavas, Multilabel Text Classification for Automated Tag Suggestion, ECML/PKDD
    Discovery Challenge 2008. Copy from tsoumakas/mulan on GitHub. No data licence is stated.
  shape: {rows: 7395, labels: 159}
  files:
    path:
      name: bibtex-train.arff
      mirror: tabular/bibtex/bibtex-train.arff
      sha256: 8dcc9de6e0b2cebaec8c1f4fac78431adeeb73cfd3ab879b530a66d366e59174
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/bibtex/bibtex-train.arff
    test:
      name: bibtex-test.arff
      mirror: tabular/bibtex/bibtex-test.arff
      sha256: 9b03329cde64d3f994bdf7fbbac3f3b10fe185c311cb9ae725475f59c7f3f922
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/bibtex/bibtex-test.arff
    xml:
      name: bibtex.xml
      mirror: tabular/bibtex/bibtex.xml
      sha256: 08fe20013c1e75dcf1888c185f5187c95e76495b8518ce289b4d3afce38d1232
      urls:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/bibtex/bibtex.xml

slashdot:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Read, Pfahringer, Holmes & Frank, Classifier chains for multi-label classification, Machine Learning
    85(3), 2011. Copy from lehneres/edu.uni-tuebingen on GitHub. No data licence is stated.
  note: A third-party copy, in which two labels never occur.
  shape: {rows: 3782, labels: 22}
  files:
    path:
      name: SLASHDOT-F.arff
      mirror: tabular/slashdot/SLASHDOT-F.arff
      sha256: 35c7b933211fc39c623252f2289de1460f588265a3df8be2c97f3090708476eb
      urls:
        - https://raw.githubusercontent.com/lehneres/edu.uni-tuebingen/c3276a50e69e076dc9e1dd41632c898fe10987de/data/SLASHDOT-F.arff
    xml:
      name: SLASHDOT-F.xml
      mirror: tabular/slashdot/SLASHDOT-F.xml
      sha256: bbcc6b7fcf22feb27c9810aec6f6db513bcdc021b1dfbfa2d22a3be025085028
      urls:
        - https://raw.githubusercontent.com/lehneres/edu.uni-tuebingen/c3276a50e69e076dc9e1dd41632c898fe10987de/data/SLASHDOT-F.xml

rcv1subset1:
  format: rcv1_subset
  kind: tabular
  nature: real
  credit: >-
    Lewis, Yang, Rose & Li, RCV1: A new benchmark collection for text categorization research, JMLR 5, 2004.
    Copy from SaltedPerson/CLML on GitHub. No data licence is stated.
  note: >-
    944 binary features, where the Mulan version has 47,236. Repaired: in the published file's second half the
    labels are shifted by one column, and the first label stands among the features. Figures published for the
    unrepaired file are not comparable.
  options: {spilled_into: [3]}
  shape: {rows: 6000, labels: 101}
  files:
    path:
      name: rcv1subset1_top944.mat
      mirror: tabular/rcv1subset/rcv1subset1_top944.mat
      sha256: b2ee886a52fc33753a246afd5025e5e1bc91be8bc95533798e9abf87974f8495
      urls:
        - https://raw.githubusercontent.com/SaltedPerson/CLML/9a275b6785c1aba2909a037c4c155eb31e7f33ad/data/rcv1subset1_top944.mat

rcv1subset2:
  format: rcv1_subset
  kind: tabular
  nature: real
  credit: >-
    Lewis, Yang, Rose & Li, RCV1: A new benchmark collection for text categorization research, JMLR 5, 2004.
    Copy from SaltedPerson/CLML on GitHub. No data licence is stated.
  note: >-
    944 binary features, where the Mulan version has 47,236. Repaired: in the published file's second half the
    labels are shifted by 12 columns, and 11 of the first 12 labels stand among the features; the ninth is lost,
    and counts as unknown. Figures published for the unrepaired file are not comparable.
  options: {spilled_into: [13, 121, 3, 371, 0, 1, 100, 2, null, 4, 72, 96]}
  shape: {rows: 6000, labels: 101}
  files:
    path:
      name: rcv1subset2_top944.mat
      mirror: tabular/rcv1subset/rcv1subset2_top944.mat
      sha256: dcf47e73085ddc9ecd845c7574fe7762559db66dcdd6dd47a2864424ddda28b6
      urls:
        - https://raw.githubusercontent.com/SaltedPerson/CLML/9a275b6785c1aba2909a037c4c155eb31e7f33ad/data/rcv1subset2_top944.mat

stackex_cooking:
  format: matlab
  kind: tabular
  nature: real
  credit: >-
    Charte, Rivera, del Jesus & Herrera, QUINTA: A question tagging assistant to improve the answering ratio
    in electronic forums, EUROCON 2015. Copy from SaltedPerson/CLML on GitHub. No data licence is stated.
  shape: {rows: 10491, labels: 400}
  files:
    path:
      name: Stackex_cooking.mat
      mirror: tabular/stackex_cooking/Stackex_cooking.mat
      sha256: 454d168bc8a29e5d1d7bd889f4d79b9ccd38d504cd31c0d422b06fad3dde0b45
      urls:
        - https://raw.githubusercontent.com/SaltedPerson/CLML/9a275b6785c1aba2909a037c4c155eb31e7f33ad/data/Stackex_cooking.mat

# Shipped in config/data/, so that the demo needs no network.
yeast_demo:
  format: table
  kind: tabular
  nature: real
  credit: >-
    Elisseeff & Weston, A Kernel Method for Multi-Labelled Classification, NIPS 2001. Copy from river 0.28.0
    (BSD-3-Clause). No data licence is stated.
  options: {labels: "Class*"}
  shape: {rows: 2417, labels: 14}
  files:
    path:
      name: yeast.csv.gz
      sha256: 2969cb4bab877a27adcbe17871fa0b378a1e54b98816cd6106b542ee450a1c09

# No checksum is known, so `shape` is the check.
eurlex_xmc:
  format: libsvm
  kind: tabular
  nature: real
  credit: >-
    Loza Mencía & Fürnkranz, Efficient Pairwise Multilabel Classification for Large-Scale Problems in the Legal
    Domain, ECML PKDD 2008; as prepared for the Extreme Classification Repository. Copy from tomtung/omikuji on
    GitHub. No data licence is stated.
  note: EUR-Lex 4K as 5,000 TF-IDF features. Its rows and labels differ slightly from those of the text `eurlex`.
  split: {kind: given}
  shape: {rows: 19348, labels: 3993}
  files:
    path:
      name: eurlex_train.txt
      mirror: tabular/eurlex_xmc/eurlex_train.txt
      urls:
        - https://raw.githubusercontent.com/tomtung/omikuji/b860dc1d3363da757ddbd48ec663435849475247/examples/eurlex_train.txt
    test:
      name: eurlex_test.txt
      mirror: tabular/eurlex_xmc/eurlex_test.txt
      urls:
        - https://raw.githubusercontent.com/tomtung/omikuji/b860dc1d3363da757ddbd48ec663435849475247/examples/eurlex_test.txt
