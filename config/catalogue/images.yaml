# Data sets of images. docs/catalogue.md explains the keys.
# Every address here is UNTESTED, and no checksum of the archives is known.

msrc:
  format: msrc
  kind: images
  nature: real
  credit: >-
    The Microsoft Research Cambridge object recognition image database, version 2: Winn, Criminisi & Minka, ICCV 2005;
    Shotton et al., ECCV 2006. Labels from the cleaned masks of Malisiewicz & Efros, BMVC 2007, through
    TonyZZX/MultiGraph_MultiLabel_Learning on GitHub. Microsoft Research's licence; treat it as for non-commercial research.
  note: >-
    Its features come from an image encoder, and its labels from the cleaned masks (2.61 an image), so its figures are
    not comparable with those published for tables of features.
  shape: {rows: 591, labels: 23}
  own_table: msrc.mat
  files:
    images:
      name: msrc_objcategimagedatabase_v2.zip
      unpacked: images/msrc/Images
      urls:
        - http://download.microsoft.com/download/3/3/9/339D8A24-47D7-412F-A1E8-1A415BC48A15/msrc_objcategimagedatabase_v2.zip
        - https://github.com/TonyZZX/MultiGraph_MultiLabel_Learning/archive/df10559f6a45e2ba7ea85296647e01a2518a37f6.zip
    names:
      name: list_Images.txt
      mirror: images/msrc/list_Images.txt
      sha256: 0f332756667fd8d309df3e66cf6cab3ea12a314b207daae3a3201ae57f1cf90d
      urls:
        - https://raw.githubusercontent.com/TonyZZX/MultiGraph_MultiLabel_Learning/df10559f6a45e2ba7ea85296647e01a2518a37f6/MSRC_v2/list_Images.txt
    labels:
      name: MSRC_v2_label
      mirror: images/msrc/MSRC_v2_label
      sha256: 918239dbfca15dad0e4617c217f4a0c47d63f1961feb3da598b4bf948dd0f6e7
      urls:
        - https://raw.githubusercontent.com/TonyZZX/MultiGraph_MultiLabel_Learning/df10559f6a45e2ba7ea85296647e01a2518a37f6/MSRC_v2/MSRC_v2_label

sun:
  format: sun
  kind: images
  nature: real
  credit: Patterson & Hays, SUN Attribute Database, CVPR 2012.
  note: >-
    Its features come from an image encoder, and an image has an attribute if two of its three votes say so, so its
    figures are not comparable with those published for tables of features.
  shape: {rows: 14340, labels: 102}
  own_table: sun.mat
  files:
    images:
      name: SUNAttributeDB_Images.tar.gz
      unpacked: images/sun/images
      urls: [https://cs.brown.edu/~gmpatter/Attributes/SUNAttributeDB_Images.tar.gz]
    names:
      name: images.mat
      archive: &annotations
        member: SUNAttributeDB/images.mat
        urls: [https://cs.brown.edu/~gmpatter/Attributes/SUNAttributeDB.tar.gz]
    attributes:
      name: attributes.mat
      archive: {<<: *annotations, member: SUNAttributeDB/attributes.mat}
    labels:
      name: attributeLabels_continuous.mat
      archive: {<<: *annotations, member: SUNAttributeDB/attributeLabels_continuous.mat}
