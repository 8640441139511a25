"""Fitting the synthetic cohort and a protocol to each other, so that every preset can run on it."""

from radnest.examples import heads
from radnest.examples.extra_columns import KNOWN_BEFORE_TREATMENT, OUTCOMES
from radnest.examples.patients import invent_patient
from radnest.examples.serial_volumes import DEATH
from radnest.protocol import Protocol

TIME_EXAMPLE = "synthetic-time"
OUTCOME_BY_EXAMPLE: dict[str, dict[str, object]] = {
    "synthetic": {},
    TIME_EXAMPLE: {"endpoint.kind": "progression", "table.competing": DEATH},
    "synthetic-measurement": {"endpoint.kind": "volume-change"},
}
"""For each synthetic example, the settings that define its outcome. The first takes the preset's."""

_ENDPOINTS_BEYOND_YES_OR_NO = ("progression", "volume-change", "volume-rate")
_OUTCOME_BY_PRESET = {"invasion-nomogram": "brain_invasion", "grade-grid": "high_grade"}
"""Where a paper's outcome is a ready column, the synthetic column that stands for it."""


def suggest_settings(protocol: Protocol) -> dict[str, object]:
    """Give the settings that point this protocol to the synthetic sheet's columns.

    The caller leaves alone any of them that the user has set.
    """
    settings: dict[str, object] = {"table.date": "treatment_date"}
    outcome = protocol.table.outcome
    if not outcome and protocol.endpoint.kind not in _ENDPOINTS_BEYOND_YES_OR_NO:
        outcome = _OUTCOME_BY_PRESET.get(protocol.preset)
    if outcome:
        settings["table.outcome"] = outcome

    columns = _columns_by_extra()
    if outcome in columns["pathology"]:
        settings["table.predictors"] = columns["semantic"]
    elif protocol.endpoint.kind == "velocity":
        settings["table.predictors"] = ["extracranial_progression", "peritumoural_oedema"]
        settings["table.columns"] = {"last_follow_up_date": "last_brain_scan_date"}
        settings["table.survival_time"] = "survival_months"
        settings["table.survival_event"] = "died"
        settings["report.survival_subgroup"] = "extracranial_progression"
    return settings


def extras_needed(protocol: Protocol) -> set[str]:
    """Give those of `synthetic.EXTRAS` that hold the columns and files which the protocol asks for."""
    table = protocol.table
    named = {table.outcome, table.site, table.survival_time, *table.predictors, *table.columns.values()}
    extras = set()
    for extra, columns in _columns_by_extra().items():
        if named.intersection(columns):
            extras.add(extra)

    other_sequences = set(protocol.scans.sequence) - {heads.USUAL_SEQUENCE}
    if protocol.scans.wants_all or other_sequences:
        extras.add("sequences")
    if protocol.selection.min_icc is not None:
        extras.add("second_reader")
    return extras


def _columns_by_extra() -> dict[str, list[str]]:
    """Give the names of the columns that each extra adds, by making them for one patient."""
    anyone = invent_patient(1, seed=0)
    columns: dict[str, list[str]] = {}
    for makers in (KNOWN_BEFORE_TREATMENT, OUTCOMES):
        for extra, make_cells in makers.items():
            columns.setdefault(extra, []).extend(make_cells(anyone))
    return columns
