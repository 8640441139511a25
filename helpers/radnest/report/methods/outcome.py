"""How the outcome was defined, in words."""

from radnest.protocol import Protocol
from radnest.protocol.cohort import EndpointSettings
from radnest.report.words import rounded

_RANO = {
    "partial": "had shrunk by at least 50% (RANO partial response)",
    "minor": "had shrunk by at least 25% (RANO minor response)",
    "stable": "had grown by less than 25% (RANO stable disease or better)",
}


def outcome_methods(protocol: Protocol, labels: tuple[str, ...]) -> str:
    endpoint = protocol.endpoint
    if protocol.table.outcome:
        return f"The outcome was supplied in the sheet: “{labels[1]}” (the event) against “{labels[0]}”."
    if endpoint.kind == "velocity":
        return (
            f"High risk (the event) was {endpoint.lesions_a_year:g} or more new lesions a year, or "
            f"leptomeningeal disease. Patients without either needed {endpoint.min_months:g} months of "
            "follow-up to count as low risk."
        )
    followed = f" At least {endpoint.min_months:g} months of follow-up were required."
    return (
        "A responder (the event) was a tumour "
        f"{_response(endpoint)}.{followed * (endpoint.kind != 'horizon')} Volumes after a salvage treatment "
        "were ignored, and salvage for growth counted as no response."
    )


def _response(endpoint: EndpointSettings) -> str:
    if endpoint.kind == "log-rate":
        return (
            "whose relative volume change at the last follow-up, divided by the natural logarithm of the "
            f"months since treatment, was {'below' if endpoint.strict else 'at most'} "
            f"{rounded(endpoint.rate, 3)}"
        )
    if endpoint.kind == "rano":
        words = _RANO[endpoint.rano_response].replace("at least", "over" if endpoint.strict else "at least")
        return f"that at the last follow-up {words}"
    shrunk = f"that had shrunk by {'over' if endpoint.strict else 'at least'} {endpoint.percent_smaller:g}%"
    if endpoint.kind == "change":
        return f"{shrunk} at the last follow-up"
    return (
        f"{shrunk} on the scan nearest to month {endpoint.at_months:g}, "
        f"which had to lie within {endpoint.window_months:g} months of it"
    )
