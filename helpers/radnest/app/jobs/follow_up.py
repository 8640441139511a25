"""This job draws a study's outcomes and its follow-up, for the step in which the outcome is chosen."""

from pathlib import Path

from radnest.app.widgets.parts import ScreenFigure
from radnest.cohort.counting import A_COPY
from radnest.outcomes.measurement.kind import MeasuredOutcome
from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.study.parallel import Workers
from radnest.study.records.patients import is_synthetic
from radnest.study.study import Study

_DPI = 130
_WIDTH = 640


def draw_follow_up(workers: Workers, folder: Path) -> list[ScreenFigure]:
    """Draw the outcomes as suits their kind and, if the outcome comes from volumes, those too."""
    from radnest.report.figures.feature_histogram import feature_figure
    from radnest.report.figures.style import as_png, mark_if_synthetic
    from radnest.report.figures.survival import event_free_curves, event_free_figure
    from radnest.report.figures.volumes import volumes_figure
    from radnest.report.figures.yes_no.endpoint import endpoint_figure

    study = Study(folder, workers)
    cohort = study.draft()
    kind = cohort.outcome_kind
    known = cohort.rows[cohort.rows["outcome"].notna()]
    is_counted = cohort.rows["reason"] != A_COPY
    volumes = cohort.volumes[cohort.volumes.index.isin(cohort.rows.index[is_counted])]
    is_from_volumes = not study.protocol.table.outcome and len(volumes) > 0

    figures = {}
    if isinstance(kind, TimeToEvent) and len(known):
        figures["The time to the event"] = event_free_figure({"": event_free_curves(kind.y_of(known))}, kind)
    elif isinstance(kind, MeasuredOutcome) and len(known):
        figures["The spread of the outcome"] = feature_figure(known["outcome"], kind.with_unit, "Patients")
    elif is_from_volumes and study.protocol.endpoint.kind != "progression":
        title = "Each tumour's change in volume against its follow-up"
        figures[title] = endpoint_figure(cohort.follow_up[is_counted], study.protocol.endpoint)
    if is_from_volumes and (not kind.has_two_classes or volumes.index.has_duplicates):
        figures["The volumes over time, and their RANO classes"] = volumes_figure(volumes)

    synthetic = is_synthetic(cohort.rows.index)
    drawn = []
    for title, figure in figures.items():
        width = min(_WIDTH, int(100 * figure.get_figwidth()))
        drawn.append(ScreenFigure(as_png(mark_if_synthetic(figure, synthetic), dpi=_DPI), title, width))
    return drawn
