"""Settings for the filters and selectors that run inside every training fold."""

from radnest.protocol.section import Section


class SelectionSettings(Section):
    pass
