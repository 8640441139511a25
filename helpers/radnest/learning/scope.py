"""Which columns a learner may use."""

from radnest.columns import FeatureGroup, origin
from radnest.protocol.models import Learner


def may_use(learner: Learner, column: str, kind: FeatureGroup) -> bool:
    """A learner's region and sequence bind image features only."""
    if learner.features == "volume":
        return True
    if learner.features != "all" and kind not in learner.features:
        return False
    if kind == "clinical" or not (learner.region or learner.sequence):
        return True
    sequence, region = origin(column)
    return (
        learner.region in (None, region) and (learner.sequence or sequence).casefold() == sequence.casefold()
    )
