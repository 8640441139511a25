"""The figures of a kind of outcome that are drawn with the tables of importance, ahead of the report."""

from radnest.outcomes.yes_no.kind import YesNo
from radnest.report.figures.yes_no.roc import roc_figure

FIGURES_OF_TRAINING = {YesNo.name: {"roc": roc_figure}}
"""By kind and by file name. Each is drawn from the final model's fold_predictions.csv and performance.csv."""
