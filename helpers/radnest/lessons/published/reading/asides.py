"""The numbers of a pasted text that are known to be no metric and no size of the sample."""

import re

from radnest.lessons.published.reading.terms import UNSIGNED, blank

_INTERVAL = r"(?:confidence intervals?(?: *[(\[]CIs?[)\]])?|CIs?\b|C\.I\.)"
CONFIDENCE_LEVEL = re.compile(rf"9\d ?%[ -]*{_INTERVAL}", re.IGNORECASE)

_LABEL = rf"(?:{CONFIDENCE_LEVEL.pattern}|\b{_INTERVAL})"
_SIGNED = rf"[-−]?{UNSIGNED}"
_IS = r"(?: +(?:values?|scores?|points?|index))?[ :=<>≤≥,]*(?:(?:of|was|is|at) +)?[<>≤≥ ]*"
_OTHER_STATISTICS = (
    r"p(?:[ -]values?)?|SD|SEM|standard (?:deviation|error)|cut[ -]?offs?|thresholds?|prevalence|kappa|κ"
    r"|brier|dice|ICC|(?-i:HR|OR)|(?:hazard|odds|likelihood) ratio|false[ -](?:positive|negative) rate"
    r"|average precision|AUPRC?|PR[ -]AUC|AUC[ -]PR|partial AUC|precision[ -–]recall(?: AUC| curve)?"
)
_COUNTS_OF_OTHERS = r"non[ -]?(?:responders|events)|(?:true|false)[ -](?:positive|negative)s?|TP|FP|TN|FN"
_WHOLE = r"(?<![\w.])(?<!\d,)\d+(?![.,]?\d| ?%)"

_ASIDES = (
    rf"(?<![\w.,])1 ?[-−–] ?(?:spec|sens)\w*(?:{_IS}{UNSIGNED})?",
    # An interval: "95% CI 0.65, 0.89", "0.65 to 0.89", "[0.65, 0.89]", and then its label alone.
    rf"{_LABEL}[ :=,]*{_SIGNED} *[,;] *{_SIGNED}",
    rf"{_SIGNED}(?:[-–—−~]| +(?:[-–—−~]|to) +){_SIGNED}",
    rf"[(\[] *{_SIGNED} *[,;] *{_SIGNED} *[)\]]",
    rf"{_LABEL}:?",
    rf"(?:±|\+/[-−]) *{UNSIGNED}",
    # Another statistic with its value.
    rf"\b(?:{_OTHER_STATISTICS})\b{_IS}{_SIGNED}",
    r"\b(?:average precision|PR[ -]AUC|AUC[ -]PR|partial AUC|precision[ -–]recall(?: AUC)?)\b",
    # The counts behind a metric: "41/52", "41 of 52 patients", "18 non-responders", "false positives: 4".
    rf"{_WHOLE}(?: ?/ ?| (?:out )?of (?:the )?){_WHOLE}(?: patients)?",
    r"\(n/N\)",
    rf"\b(?:{_COUNTS_OF_OTHERS}) *(?:[:=]|\( *n *=) *{_WHOLE}",
    rf"{_WHOLE} +(?:{_COUNTS_OF_OTHERS})\b",
    # A measure with its unit, a reference, or a number that is part of a name.
    rf"{UNSIGNED}[ -]?(?:years?|months?|weeks?|days?|folds?|mm|cm|Gy|(?-i:T)|(?:radiomics? )?features)\b",
    r"\b(?:table|fig(?:ure|\.)?|model|grade|reader) +\d(?![.,]?\d| ?%)",
    rf"(?<=[a-z])-{_WHOLE}(?<!\bf-1)",
    r"\[\d+\]",
    # A metric's name that stands for a method here.
    r"\bsensitivity analys[ie]s",
    r"\b(?:by|using|at|to|on|maximi[sz]\w+) (?:the )?(?:maximum )?youden(?:'s)?(?: index)?",
)
_ASIDE_PATTERNS = [re.compile(aside, re.IGNORECASE) for aside in _ASIDES]
_EMPTY_BRACKETS = re.compile(r"[(\[][ ,;:=%]*[)\]]")
_STANDARD_ERROR = re.compile(rf"\b(?:SE|se)\b(?:{_IS}{UNSIGNED})?")
_SHORT_FOR_SPECIFICITY = re.compile(r"\bspe?\b", re.IGNORECASE)


def without_asides(text: str) -> str:
    """Blank out intervals, p values, cut-offs and the like. What is left keeps its place in the text.

    "SE" is a standard error, unless an "SP" shows that it stands for sensitivity.
    """
    if not _SHORT_FOR_SPECIFICITY.search(text):
        text = _STANDARD_ERROR.sub(blank, text)
    for pattern in _ASIDE_PATTERNS:
        text = pattern.sub(blank, text)
    return _EMPTY_BRACKETS.sub(blank, text)
