"""How the outcome was defined, in words."""

from radnest.outcomes.kind import OutcomeKind
from radnest.protocol import Protocol
from radnest.report.prose import Prose

_PROSE = Prose(__name__)
_PASSAGE_OF_RULE = {
    "velocity": "new_lesions",
    "progression": "progression",
    "volume-change": "volume_change",
    "volume-rate": "volume_change",
}


def outcome_methods(protocol: Protocol, kind: OutcomeKind) -> str:
    """Say by which rule the outcome was derived, or that the sheet gave it, and what is asked of it.

    The template has a passage for each rule that is not one of response, and for each kind of outcome.
    """
    endpoint = protocol.endpoint
    rule = ""
    if not protocol.table.outcome:
        rule = _PROSE.write(_PASSAGE_OF_RULE.get(endpoint.kind, "response"), endpoint=endpoint)
    return f"{rule} {_PROSE.write(kind.name, kind=kind, protocol=protocol)}".strip()
