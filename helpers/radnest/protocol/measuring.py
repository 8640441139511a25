"""Settings for preparing an image and for the features taken from it."""

from radnest.protocol.section import Section


class PreparationSettings(Section):
    pass


class ExtractionSettings(Section):
    pass
