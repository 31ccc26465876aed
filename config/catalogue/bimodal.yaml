# Data sets with two views of each row. No address in this file has been tested by a download.

wikipedia:
  format: wikipedia
  kind: views
  nature: real
  credit: >-
    Rasiwasia, Costa Pereira, Coviello, Doyle, Lanckriet, Levy, Vasconcelos. A New Approach to Cross-Modal
    Multimedia Retrieval. ACM MM 2010. Copy from TongJiayan/Multimodal-Retrieve on GitHub. No data licence is stated.
  split: {kind: given}
  shape: {rows: 2866, labels: 10}
  files:
    path:
      name: raw_features.mat
      mirror: bimodal/wikipedia/raw_features.mat
      sha256: ca628f765a69575e168ab29eb97f5ade12fadf47b31de1328c7ff631c7f225ae
      urls:
        - https://raw.githubusercontent.com/TongJiayan/Multimodal-Retrieve/4a30add0eaa84a1c9b12928eec81c136f72917cb/data/wiki/raw_features.mat
    train_list:
      name: trainset_txt_img_cat.list
      mirror: bimodal/wikipedia/trainset_txt_img_cat.list
      sha256: 30c1ba8afbe90da5986de9b12496b6dd2e4680d3876b79ab7aae2e437d5819a3
      urls:
        - https://raw.githubusercontent.com/TongJiayan/Multimodal-Retrieve/4a30add0eaa84a1c9b12928eec81c136f72917cb/data/wiki/trainset_txt_img_cat.list
    test_list:
      name: testset_txt_img_cat.list
      mirror: bimodal/wikipedia/testset_txt_img_cat.list
      sha256: ec3123ee31cc89dd95fbeb23eb73b2ecfd1d8909bba863723471aad99408c1eb
      urls:
        - https://raw.githubusercontent.com/TongJiayan/Multimodal-Retrieve/4a30add0eaa84a1c9b12928eec81c136f72917cb/data/wiki/testset_txt_img_cat.list
    categories:
      name: categories.list
      mirror: bimodal/wikipedia/categories.list
      sha256: 4929f3ee00e9de9ffe11f9ab18fc8919b0f6182cc801309409df2f2d05e2b0f5
      urls:
        - https://raw.githubusercontent.com/TongJiayan/Multimodal-Retrieve/4a30add0eaa84a1c9b12928eec81c136f72917cb/data/wiki/categories.list

# No checksum is known. The reader checks that all 166 files agree on their numbers of rows, and each row's width.
nuswide:
  format: nuswide
  kind: views
  nature: real
  credit: >-
    Chua, Tang, Hong, Li, Luo, Zheng. NUS-WIDE: A Real-World Web Image Database from National University of
    Singapore. CIVR 2009. No data licence is stated; the authors ask for a citation.
  note: >-
    The two zip files are listed at huggingface.co/datasets/Lxyhaha/NUS-WIDE (untested). The two .dat files
    must be unpacked by hand from NUS_WID_Low_Level_Features.rar, which is not listed there.
    Look for it in the Internet Archive's copies of dl.nextcenter.org/public/nuswide/.
  split: {kind: per_class, train: 250, test: 70, repeats: 10}
  shape: {labels: 5}
  files:
    labels:
      name: NUS-WIDE.zip
      mirror: bimodal/nuswide/NUS-WIDE.zip
      urls:
        - https://huggingface.co/datasets/Lxyhaha/NUS-WIDE/resolve/main/NUS-WIDE.zip
        - https://web.archive.org/web/2020id_/http://dl.nextcenter.org/public/nuswide/Groundtruth.zip  # holds the same label files
    tags:
      name: NUS_WID_Tags.zip
      mirror: bimodal/nuswide/NUS_WID_Tags.zip
      urls:
        - https://huggingface.co/datasets/Lxyhaha/NUS-WIDE/resolve/main/NUS_WID_Tags.zip
        - https://web.archive.org/web/2020id_/http://dl.nextcenter.org/public/nuswide/NUS_WID_Tags.zip
    image_train: {name: BoW_Train_int.dat, mirror: bimodal/nuswide/BoW_Train_int.dat}
    image_test: {name: BoW_Test_int.dat, mirror: bimodal/nuswide/BoW_Test_int.dat}

digits_views:
  format: digits_views
  kind: views
  nature: substitute
  credit: >-
    Alpaydin, Kaynak. Optical Recognition of Handwritten Digits. UCI Machine Learning Repository, 1998.
    The copy that scikit-learn bundles.
  note: >-
    Not two modalities: the views are the upper and lower halves of 8 x 8 pictures of handwritten digits.
    In the metrics' names, "text" is the upper half and "image" the lower.
  shape: {rows: 1797, labels: 10}
  files: {}
