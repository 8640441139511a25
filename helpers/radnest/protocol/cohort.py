"""Settings for the clinical sheet and the endpoint."""

from typing import Literal

from radnest.protocol.section import Section


class TableSettings(Section):
    id: str | None = None
    """The column of patient IDs. Found by its name when empty."""
    outcome: str | None = None
    """The column with a ready yes/no outcome. When empty, `endpoint` derives one from volumes."""
    positive: str | None = None
    """The outcome's value that counts as the event, where it is not yes or 1."""
    date: str | None = None
    """The column of treatment dates. It makes the split chronological."""
    group: str | None = None
    """The column that names the patient, where one patient has several rows."""
    predictors: Literal["all"] | tuple[str, ...] = ()
    """Columns to use besides those that enter by themselves, or `all`."""


class EndpointSettings(Section):
    threshold: float = -0.13
    """A good responder lies at or below this relative volume change per ln month."""
