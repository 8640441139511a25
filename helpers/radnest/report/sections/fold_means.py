"""Each model's mean and standard deviation over the outer folds."""

from radnest.report.document.parts import Block, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.performance import fold_means_figure
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.words import classifier_name, feature_set_name, rounded

_PROSE = Prose(__name__)
_TITLE = "Mean and spread over the folds"


def fold_means(evidence: Evidence) -> Section | None:
    """Write each measure as mean ± SD over the outer folds, if the protocol asked for that."""
    folds = evidence.read("fold_metrics")
    if folds is None:
        return None
    parts = REPORT_PARTS[evidence.outcome_kind.name]

    model_names = folds["classifier"].map(classifier_name)
    if folds["feature_set"].nunique() > 1:
        model_names += ": " + folds["feature_set"].map(feature_set_name)
    measures = folds[list(parts.measures_by_fold)].rename(columns=parts.measures_by_fold)
    by_model = measures.groupby(model_names.rename("Model"), sort=False)
    means = by_model.mean()
    sds = by_model.std()

    cells = means.map(rounded) + " ± " + sds.map(rounded)
    fold_count = by_model.size().iloc[0]
    note = _PROSE.write("note", fold_count=fold_count, parts=parts, not_run=evidence.notes_on_models_not_run)
    figure = fold_means_figure(means, sds)
    blocks: list[Block] = [
        ReportTable("table_fold_means", _TITLE, cells.reset_index(), note),
        Picture.of("fold_means", _TITLE, _PROSE.write("caption"), figure, evidence.synthetic),
    ]
    return Section(_TITLE, blocks)
