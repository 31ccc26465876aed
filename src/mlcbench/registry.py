"""Every name that a study may use, and the `module:object` behind it.

Entries are strings so that nothing is imported until it is used, and so that a job's fingerprint
covers only the entries that it names.
"""

from importlib import import_module
from typing import Any

from mlcbench.errors import unknown_name

METHODS = {
    "mlsmote_clml": "methods.label_specific.clml:MLSMOTECLML",
    "clml": "methods.label_specific.clml:CLML",
    "llsf": "methods.label_specific.llsf:LLSF",
    "llsf_dl": "methods.label_specific.llsf_dl:LLSFDL",
    "lift": "methods.label_specific.lift:LIFT",
    "lsfci": "methods.label_specific.lsfci:LSFCI",
    "lsfmll": "methods.label_specific.lsfmll:LSFMLL",
    "jlcls": "methods.label_specific.jlcls:JLCLS",
    "mlcib": "methods.label_specific.mlcib:MLCIB",
    "nn_ad_omega": "methods.label_dependency.nn_ad_omega:NNADOmega",
    "nn_ad": "methods.label_dependency.nn_ad:NNAD",
    "crbm": "methods.label_dependency.crbm:CRBM",
    "c2ae": "methods.label_dependency.c2ae:C2AE",
    "joint_embedding": "methods.joint_embedding.joint_embedding:JointEmbedding",
    "ml_elm": "methods.joint_embedding.ml_elm:MLELM",
    "rakel_correlated": "methods.joint_embedding.rakel_correlated:CorrelatedRAkEL",
    "dmlan": "methods.label_attention.dmlan:DMLAN",
    "xml_cnn": "methods.label_attention.xml_cnn:XMLCNN",
    "dxml": "methods.label_attention.dxml:DXML",
    "sgm": "methods.label_attention.sgm:SGM",
    "attention_xml": "methods.label_attention.attention_xml:AttentionXML",
    "exam": "methods.label_attention.exam:EXAM",
    "lsan": "methods.label_attention.lsan:LSAN",
    "bimodal_logistic": "methods.bimodal.bimodal_logistic:BimodalLogistic",
    "unimodal_logistic": "methods.bimodal.unimodal_logistic:UnimodalLogistic",
    "unimodal_forest": "methods.bimodal.unimodal_forest:UnimodalForest",
    "unimodal_svm": "methods.bimodal.unimodal_svm:UnimodalSVM",
    "unimodal_bayes": "methods.bimodal.unimodal_bayes:UnimodalBayes",
    "cca": "methods.bimodal.cca:CCA",
    "prior": "methods.standard.prior:Prior",
    "binary_relevance": "methods.standard.binary_relevance:BinaryRelevance",
    "classifier_chains": "methods.standard.classifier_chains:ClassifierChains",
    "label_powerset": "methods.standard.label_powerset:LabelPowerset",
    "rakel": "methods.standard.rakel:RAkEL",
    "ml_knn": "methods.standard.ml_knn:MLkNN",
    "forest": "methods.standard.forest:Forest",
    "lightgbm": "methods.baselines.lightgbm:LightGBM",
    "boomer": "methods.baselines.boomer:Boomer",
    "mpvae": "methods.baselines.mpvae:MPVAE",
    "label_tree": "methods.extreme.label_tree:LabelTree",
    "transformer": "methods.transformer.transformer:Transformer",
    "auto": "methods.auto.auto:Auto",
}

RESAMPLERS = {
    "mlsmote": "resample.mlsmote:MLSMOTE",
    "ml_ros": "resample.ml_ros:MLROS",
    "lp_rus": "resample.lp_rus:LPRUS",
}


def target_of(table: dict[str, str], what: str, name: str) -> str:
    """The full `module:object` of a registered name."""
    if name not in table:
        raise unknown_name(what, name, table)
    return f"mlcbench.{table[name]}"


def import_target(target: str) -> Any:
    """What `module:name` names."""
    module, _, name = target.partition(":")
    return getattr(import_module(module), name)
