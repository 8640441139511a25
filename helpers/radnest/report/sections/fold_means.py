"""Each model's mean and standard deviation over the outer folds."""

from radnest.report.document.parts import Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.models import fold_means_figure
from radnest.report.words import classifier_name, feature_set_name, rounded

_MEASURES = {"auc": "AUC", "accuracy": "Accuracy", "sensitivity": "Recall", "ppv": "Precision", "f1": "F1"}
_TITLE = "Mean and spread over the folds"


def fold_means(evidence: Evidence) -> Section | None:
    if (folds := evidence.read("fold_metrics")) is None:
        return None
    names = folds["classifier"].map(classifier_name)
    if folds["feature_set"].nunique() > 1:
        names += ": " + folds["feature_set"].map(feature_set_name)
    by_model = folds[list(_MEASURES)].rename(columns=_MEASURES).groupby(names.rename("Model"), sort=False)
    means, sds = by_model.mean(), by_model.std()
    shown = (means.map(rounded) + " ± " + sds.map(rounded)).reset_index()
    note = (
        f"Mean ± SD over the {by_model.size().iloc[0]} outer folds. Recall is sensitivity, and precision the "
        "positive predictive value. Folds share their training patients, so the SD is no confidence "
        "interval: Table 2 has those."
    )
    caption = "A dot is the mean over the outer folds, and its line one SD to each side."
    figure = Picture.of("fold_means", _TITLE, caption, fold_means_figure(means, sds), evidence.synthetic)
    return Section(
        _TITLE, [ReportTable("table_fold_means", _TITLE, shown, " ".join([note, *evidence.unrun])), figure]
    )
