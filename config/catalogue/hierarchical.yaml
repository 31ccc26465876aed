# Data sets whose labels form a hierarchy, in Clus's ARFF. No address in this file has been tested by a download.
# As in the literature, the training and validation parts are fitted together, and the root is no label.

cellcycle_fun:
  format: arff
  kind: tabular
  nature: real
  credit: &yeast_credit >-
    Vens, Struyf, Schietgat, Džeroski & Blockeel, Decision Trees for Hierarchical Multi-label Classification,
    Machine Learning 73, 2008; data from Clare, 2003. Copy from EGiunchiglia/C-HMCNN on GitHub. No data licence
    is stated.
  options: {train_on_validation: true}
  split: {kind: given}
  shape: {rows: 3757, labels: 499}
  files:
    path:
      name: cellcycle_FUN.train.arff
      mirror: hierarchical/cellcycle_FUN.train.arff
      sha256: 4c97ccf6f15b49392b3bda7fec1f601ed921746ef0b78d6fcd4c85a0424dfd66
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_FUN/cellcycle_FUN/cellcycle_FUN.train.arff
    validation:
      name: cellcycle_FUN.valid.arff
      mirror: hierarchical/cellcycle_FUN.valid.arff
      sha256: 8914f37522a484ce1790625e4993d89eed73ce4f6d667711c691a389e3a4f982
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_FUN/cellcycle_FUN/cellcycle_FUN.valid.arff
    test:
      name: cellcycle_FUN.test.arff
      mirror: hierarchical/cellcycle_FUN.test.arff
      sha256: 2dd7798e23375743b2e31e0236d9a6cb7a73351a777efe381946105417fd1299
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_FUN/cellcycle_FUN/cellcycle_FUN.test.arff

derisi_fun:
  format: arff
  kind: tabular
  nature: real
  credit: *yeast_credit
  options: {train_on_validation: true}
  split: {kind: given}
  shape: {rows: 3725, labels: 499}
  files:
    path:
      name: derisi_FUN.train.arff
      mirror: hierarchical/derisi_FUN.train.arff
      sha256: b690141953247c3e78a6a65840ae6bcdbff5630c34ab7cef04b703f8844ab847
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_FUN/derisi_FUN/derisi_FUN.train.arff
    validation:
      name: derisi_FUN.valid.arff
      mirror: hierarchical/derisi_FUN.valid.arff
      sha256: 7e68397a67cb574c28789fb64ecbd6e431a6fdeaa7ee64e0bd1cd6b4e855c424
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_FUN/derisi_FUN/derisi_FUN.valid.arff
    test:
      name: derisi_FUN.test.arff
      mirror: hierarchical/derisi_FUN.test.arff
      sha256: 8507f5c56bedb86b737632972e22385859aa9f6cd2788c899eb0f5bb0bae9ba0
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_FUN/derisi_FUN/derisi_FUN.test.arff

cellcycle_go:
  format: arff
  kind: tabular
  nature: real
  credit: *yeast_credit
  note: &go_note The three top terms of the Gene Ontology are left out, as in published figures.
  options: &go_options
    train_on_validation: true
    hierarchy: {leave_out: [GO0003674, GO0005575, GO0008150]}
  split: {kind: given}
  shape: {rows: 3751, labels: 4122}
  files:
    path:
      name: cellcycle_GO.train.arff
      mirror: hierarchical/cellcycle_GO.train.arff
      sha256: 84b1e37e1b8db8361d77808fcd2fd565ea42fc1f4a26401a314f9d28d48a56be
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_GO/cellcycle_GO/cellcycle_GO.train.arff
    validation:
      name: cellcycle_GO.valid.arff
      mirror: hierarchical/cellcycle_GO.valid.arff
      sha256: d0a95ce316e388231a3dd4261a39a0765aa27e7c232fe2cc302415798cd77dec
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_GO/cellcycle_GO/cellcycle_GO.valid.arff
    test:
      name: cellcycle_GO.test.arff
      mirror: hierarchical/cellcycle_GO.test.arff
      sha256: 7fc5630e627e18b77f6531f7f4c8072813f6099872039e85091ba1ca4a9161ef
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_GO/cellcycle_GO/cellcycle_GO.test.arff

derisi_go:
  format: arff
  kind: tabular
  nature: real
  credit: *yeast_credit
  note: *go_note
  options: *go_options
  split: {kind: given}
  shape: {rows: 3719, labels: 4116}
  files:
    path:
      name: derisi_GO.train.arff
      mirror: hierarchical/derisi_GO.train.arff
      sha256: 7e1b88f652bfe4ef52690677d6daeb31ed3c418b40cf48a3ffbd93bc6352388d
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_GO/derisi_GO/derisi_GO.train.arff
    validation:
      name: derisi_GO.valid.arff
      mirror: hierarchical/derisi_GO.valid.arff
      sha256: ba1d6cefd0cf9ab149206dff54726af7bff5ff166982558006634482974cf246
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_GO/derisi_GO/derisi_GO.valid.arff
    test:
      name: derisi_GO.test.arff
      mirror: hierarchical/derisi_GO.test.arff
      sha256: 8221ded151b87dbcb6599b686ed1db6cb8621aa99a9930358f656b3f26957f93
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/datasets_GO/derisi_GO/derisi_GO.test.arff

imclef07a:
  format: arff
  kind: tabular
  nature: real
  credit: >-
    Dimitrovski, Kocev, Loskovska & Džeroski, Hierarchical Annotation of Medical Images, Pattern Recognition 44,
    2011. Copy from EGiunchiglia/C-HMCNN on GitHub. No data licence is stated.
  split: {kind: given}
  shape: {rows: 11006, labels: 96}
  files:
    path:
      name: ImCLEF07A_Train.arff
      mirror: hierarchical/ImCLEF07A_Train.arff
      sha256: fe240039db5272579924897bcac6c0c38b6cb117277aa49281a2ec936b01e7c9
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/others/ImCLEF07A_Train.arff
    test:
      name: ImCLEF07A_Test.arff
      mirror: hierarchical/ImCLEF07A_Test.arff
      sha256: e95c33e0bc8a23be9b093bc34268404c47f304739bd73eceda58f8cbc42a90fb
      urls:
        - https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data/others/ImCLEF07A_Test.arff
