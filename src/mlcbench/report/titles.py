"""Metrics and built-in methods as a paper names them."""

import re

METRIC_TITLES = {
    **{"one_error": "One-error", "coverage_normalised": "Normalised coverage", "jaccard": "Jaccard index"},
    **{"map": "MAP", "map_text_to_image": "MAP, text to image", "map_image_to_text": "MAP, image to text"},
    **{"auc_text": "Text AUC", "auc_image": "Image AUC"},
}
ACRONYMS = {"f1": "F1", "auc": "AUC", "auprc": "AUPRC", "p": "P", "psp": "PSP", "ndcg": "nDCG"}
METHOD_TITLES = {
    **{name: name.upper().replace("_", "-") for name in ("mlsmote_clml", "clml", "llsf", "llsf_dl", "lift")},
    **{name: name.upper().replace("_", "-") for name in ("lsfci", "lsfmll", "jlcls", "mlcib", "nn_ad")},
    **{name: name.upper().replace("_", "-") for name in ("crbm", "c2ae", "ml_elm", "dmlan", "xml_cnn")},
    **{name: name.upper() for name in ("dxml", "sgm", "exam", "lsan", "cca", "boomer", "mpvae")},
    **{
        "nn_ad_omega": "NN-AD-Ω",
        "ml_knn": "ML-kNN",
        "rakel": "RAkEL",
        "rakel_correlated": "Correlated RAkEL",
    },
    **{"attention_xml": "AttentionXML", "unimodal_svm": "Unimodal SVM", "unimodal_bayes": "Unimodal Bayes"},
    **{"forest": "Random forest", "lightgbm": "LightGBM"},
}


def metric_title(name: str) -> str:
    """Such as `Average precision`, `Micro-F1` or `nDCG@5`."""
    words = re.sub(r"^(micro|macro)_", r"\1-", name).replace("_", " ").capitalize()
    return METRIC_TITLES.get(name) or re.sub(
        r"\w+", lambda word: ACRONYMS.get(word[0].lower(), word[0]), words
    )


def method_title(registered: str) -> str:
    """Such as `ML-kNN` or `Binary relevance`."""
    return METHOD_TITLES.get(registered) or registered.replace("_", " ").capitalize()
