"""What the synthetic cohort must hold for a protocol to run on it, and the settings that point to it."""

from radnest.examples import findings, heads
from radnest.examples.patients import invent
from radnest.protocol import Protocol

OUTCOMES = {"invasion-nomogram": "brain_invasion", "grade-grid": "high_grade"}
"""Where a paper's outcome is a ready column, the one that stands for it."""


def example_changes(protocol: Protocol) -> dict[str, object]:
    """The columns to use. The caller leaves alone any of these that the user has set."""
    changes: dict[str, object] = {"table.date": "treatment_date"}
    if outcome := protocol.table.outcome or OUTCOMES.get(protocol.preset):
        changes["table.outcome"] = outcome
    if outcome in _columns("pathology"):
        changes["table.predictors"] = _columns("semantic")
    elif protocol.endpoint.kind == "velocity":
        changes |= {
            "table.predictors": ["extracranial_progression", "peritumoural_oedema"],
            "table.columns": {"last_follow_up_date": "last_brain_scan_date"},
            "table.survival_time": "survival_months",
            "table.survival_event": "died",
            "report.survival_subgroup": "extracranial_progression",
        }
    return changes


def extras_for(protocol: Protocol) -> set[str]:
    table, scans = protocol.table, protocol.scans
    named = {table.outcome, table.site, table.survival_time, *table.predictors, *table.columns.values()}
    extras = {
        name for name in findings.KNOWN_BEFORE_TREATMENT | findings.OUTCOMES if named & set(_columns(name))
    }
    if scans.wants_all or set(scans.sequence) - {heads.USUAL_SEQUENCE}:
        extras.add("sequences")
    if protocol.selection.min_icc is not None:
        extras.add("second_reader")
    return extras


def _columns(extra: str) -> list[str]:
    makers = (
        offered[extra] for offered in (findings.KNOWN_BEFORE_TREATMENT, findings.OUTCOMES) if extra in offered
    )
    return [column for make in makers for column in make(invent(1, seed=0))]
