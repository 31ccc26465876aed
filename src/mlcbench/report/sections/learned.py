"""What the fitted methods learned, where their artefacts show it."""

from mlcbench.report.blocks import Section
from mlcbench.report.learned import label_closeness, leading_features, word_shading
from mlcbench.report.results import Results
from mlcbench.report.summary import summarise


def section(results: Results) -> Section:
    """Leading features, close labels and attended words."""
    views = leading_features, label_closeness, word_shading
    return Section("What the methods learned", [b for view in views for b in view.blocks(summarise(results))])
