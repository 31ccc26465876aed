"""The classes of ours that a saved model may hold. A method's name is the one in `registry.METHODS`.

A file holds only the name, so a class may move or be renamed: change its target, and never its name.
"""

PARTS = {
    # Data and its preparation
    "views": "data.features:Views",
    "lineage": "data.lineage:Lineage",
    "matching": "data.matching:Matching",
    "plugin": "methods.plugin:Plugin",
    "preparation": "preprocess.preparation:Preparation",
    "scaler": "preprocess.scaling:Scaler",
    "pca": "preprocess.pca:PCA",
    "tfidf": "preprocess.tfidf:Tfidf",
    "tokeniser": "preprocess.tokeniser:Tokeniser",
    "encoder": "preprocess.encoders.step:Encoder",
    #
    # Standard methods
    "linear": "numerics.design:Linear",
    "fitted_base": "methods.standard.base_learner:FittedBase",
    "powersets": "methods.standard.powersets:Powersets",
    "label_trees": "numerics.label_trees.search:LabelTrees",
    "tree_sum": "numerics.trees.sums:TreeSum",
    "auto.bins": "numerics.trees.bins:Bins",
    "auto.boosting": "methods.auto.boosting:Boosting",
    "auto.distances": "numerics.distances:Distances",
    "auto.exact_kernel": "methods.auto.kernel:ExactKernel",
    "auto.fine_tuned": "methods.auto.fine_tuned:FineTuned",
    "auto.forest": "methods.auto.forest:Forest",
    "auto.inputs": "methods.auto.inputs:Inputs",
    "auto.landmark_kernel": "methods.auto.kernel:LandmarkKernel",
    "auto.last_layer": "methods.auto.last_layer:LastLayer",
    "auto.names": "methods.auto.candidates:Names",
    "auto.neighbours": "methods.auto.candidates:Neighbours",
    "auto.ranker": "methods.auto.ranker:Ranker",
    "auto.stack": "methods.auto.stack:Stack",
    "auto.svm": "methods.auto.linear:WeightedSVM",
    "auto.terms": "methods.auto.terms:Terms",
    "auto.trees": "methods.auto.candidates:Trees",
    "auto.views": "methods.auto.two_views:ViewModels",
    "transformer.architecture": "methods.transformer.architectures:Architecture",
    #
    # The papers' methods
    "centred": "methods.joint_embedding.feature_map:Standardiser",
    "shortlister": "methods.label_attention.shortlist:Shortlister",
    "row_threshold": "methods.label_dependency.row_threshold:RowThreshold",
}

# The methods and parts whose state includes training rows, or a row's worth of numbers for each.
HOLD_TRAINING_ROWS = {
    "auto.exact_kernel",
    "auto.landmark_kernel",
    "auto.neighbours",
    "label_trees",  # the weights of a label with one row are near a multiple of that row
    "ml_knn",
    #
    "dxml",
    "lift",  # a cluster of one row has that row as its centre
    "unimodal_svm",
}
