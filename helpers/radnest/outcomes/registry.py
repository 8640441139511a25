"""The kinds of outcome that a model file may name."""

from radnest.outcomes.kind import OutcomeKind
from radnest.outcomes.measurement.kind import MeasuredOutcome
from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.outcomes.yes_no.kind import YesNo
from radnest.packing import State

OUTCOME_KINDS: dict[str, type[OutcomeKind]] = {
    kind.name: kind for kind in (YesNo, TimeToEvent, MeasuredOutcome)
}


def outcome_kind_from_state(state: State) -> OutcomeKind:
    """Rebuild a kind of outcome from what its `to_state` gave."""
    fields = dict(state)
    kind = OUTCOME_KINDS[fields.pop("kind")]
    fields["labels"] = tuple(map(str, fields["labels"]))
    return kind(**fields)
