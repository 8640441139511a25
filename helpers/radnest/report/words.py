"""Readable names for what the result files call by technical ones."""

from radnest.learning.wording import CLASSIFIER_NAMES

SPLIT_NAMES = {"nested": "Nested cross-validation", "test": "Held-out test set"}


def classifier_name(classifier: str) -> str:
    name = {**CLASSIFIER_NAMES, "delivered": "delivered model"}.get(classifier, classifier)
    return name[0].upper() + name[1:]


def feature_set_name(feature_set: str) -> str:
    return f"{feature_set} only" if feature_set in ("clinical", "volume") else feature_set.replace("+", " + ")
