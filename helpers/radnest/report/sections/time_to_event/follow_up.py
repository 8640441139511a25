"""The course of follow-up in each set of patients, before any model is shown."""

import numpy as np
import pandas as pd

from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.report.document.parts import Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.survival import event_free_curves, event_free_figure
from radnest.report.prose import Prose
from radnest.report.sections.time_to_event.curves import observed_risk
from radnest.report.words import DASH
from radnest.stats.censoring import median_follow_up
from radnest.stats.survival import ALL_PATIENTS, SurvivalCurve

_PROSE = Prose(__name__)
_TITLE = "Time to the event"
_ROUND_MONTHS = (6, 12, 24, 36, 60)


def time_to_the_event(evidence: Evidence) -> Section:
    """Describe each set's follow-up, draw its curve, and give its risks at round times."""
    kind = evidence.outcome_kind
    assert isinstance(kind, TimeToEvent) and kind.horizon
    names = ["development", "test"][: len(evidence.ids_by_validation)]
    panels = {}
    numbers = {}
    sentences = []
    for name in names:
        y = evidence.outcomes_of(evidence.ids_in(name))
        months, status = y.T
        curves = event_free_curves(y)
        curve = curves.curves[ALL_PATIENTS]
        panels[f"{name.capitalize()} set"] = curves
        numbers[name] = curve.at(np.arange(0, months.max(), 6))
        figures = {
            "followed": median_follow_up(months, status),
            "median": curve.median.value,
            "risk": observed_risk(y, kind.horizon),
            "at_risk": int((months >= kind.horizon).sum()),
        }
        sentences.append(_PROSE.write("summary", kind=kind, name=name, y=y, **figures))

    sets = [evidence.describe_set(name) for name in names]
    caption = _PROSE.write(
        "caption", kind=kind, sets=sets, has_repeated_patients=evidence.has_repeated_patients
    )
    picture = Picture.of("kaplan_meier", _TITLE, caption, event_free_figure(panels, kind), evidence.synthetic)

    risks = {"Months": list(map(str, _ROUND_MONTHS))}
    for title, curves in panels.items():
        risks[title] = _risks_in_words(curves.curves[ALL_PATIENTS])
    note = "With 95% intervals, and the number still at risk. A dash means that follow-up was shorter."
    table = ReportTable("table_risks", f"Observed risk of “{kind.target}”", pd.DataFrame(risks), note)
    unrounded = {"kaplan_meier": pd.concat(numbers, names=["split", "months"]).reset_index()}
    return Section(_TITLE, [picture, table], unrounded, summary=" ".join(sentences))


def _risks_in_words(curve: SurvivalCurve) -> list[str]:
    cells = []
    for then in curve.at(_ROUND_MONTHS).to_dict("records"):
        if pd.isna(then["survival"]):
            cells.append(DASH)
            continue
        interval = ""
        if then["low"] < then["high"]:
            interval = f" ({1 - then['high']:.0%} to {1 - then['low']:.0%})"
        cells.append(f"{1 - then['survival']:.0%}{interval}; {then['at_risk']} at risk")
    return cells
