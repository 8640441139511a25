"""How the outcome was defined, in words."""

from radnest.protocol import Protocol
from radnest.report.prose import Prose

_PROSE = Prose(__name__)


def outcome_methods(protocol: Protocol, labels: tuple[str, ...]) -> str:
    """Say that the sheet gave the outcome, in the words `labels`, or by which rule it was derived."""
    if protocol.table.outcome:
        return _PROSE.write("supplied", labels=labels)
    if protocol.endpoint.kind == "velocity":
        return _PROSE.write("new_lesions", endpoint=protocol.endpoint)
    return _PROSE.write("response", endpoint=protocol.endpoint)
