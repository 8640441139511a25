"""The items of METRICS and CLEAR (Kocak et al. 2024 and 2023, CC BY 4.0), in order and in our words."""

_METRICS = {
    "Design": {
        "A radiomics or machine-learning checklist was followed": 0.0368,
        "Eligibility criteria give a representative group": 0.0735,
        "The outcome has a sound, clearly defined reference": 0.0919,
    },
    "Imaging": {
        "Patients come from several centres": 0.0438,
        "The imaging is of a kind used in routine care": 0.0292,
        "Acquisition settings are given": 0.0438,
        "The time from scan to outcome is given": 0.0292,
    },
    "Outlines": {
        "How outlines were drawn is described": 0.0337,
        "Automatic outlines were assessed": 0.0225,
        "Test outlines come from one reader or program": 0.0112,
    },
    "Image features": {
        "Images were suitably prepared, and this is described": 0.0622,
        "Features follow a standardised extractor": 0.0311,
        "Extraction settings are given": 0.0415,
    },
    "Feature processing": {
        "Fragile features were dropped": 0.02,
        "Redundant features were dropped": 0.02,
        "The number of features suits the sample": 0.03,
        "A deep-learning pipeline's robustness was assessed": 0.02,
    },
    "Before modelling": {
        "The data were split without leakage": 0.0599,
        "Confounders were dealt with": 0.03,
    },
    "Measures and comparisons": {
        "The measures of performance suit the task": 0.0352,
        "Uncertainty is given": 0.0234,
        "Calibration was assessed": 0.0176,
        "One sequence was used, or more were shown to help": 0.0117,
        "The model was set against one without radiomics": 0.0293,
        "The model was set against a simple one": 0.0176,
    },
    "Testing": {
        "There was an internal test": 0.0375,
        "There was an external test": 0.0749,
    },
    "Open science": {
        "Data are shared": 0.0075,
        "Code is shared": 0.0075,
        "The model is shared": 0.0075,
    },
}
_CLEAR = {
    "Title, abstract and introduction": [
        "The title names the radiomic method",
        "The abstract is structured",
        "Keywords point to radiomics",
        "Background",
        "Why radiomics was used",
        "Aims",
    ],
    "Design": [
        "Guidelines followed",
        "Ethics, consent and data protection",
        "How the sample size came about",
        "Retrospective or prospective",
        "Who was eligible",
        "A diagram of the technical steps",
    ],
    "Data": [
        "Where the data came from",
        "Earlier use of the same data",
        "How the data were split",
        "How the images were acquired",
        "Predictors other than radiomics",
        "How the outcome was established",
    ],
    "Outlines": ["How outlines were drawn", "Who drew them"],
    "Image preparation": ["Preparation of the images", "Resampling", "Grey-level binning", "Filters applied"],
    "Feature extraction": [
        "How features were computed",
        "Their classes",
        "Their number",
        "That other settings were defaults",
    ],
    "Data preparation": [
        "Missing values",
        "Unequal classes",
        "Reliability of the outlines",
        "Scaling of features",
        "Reducing their number",
    ],
    "Modelling": ["Algorithms", "Training and tuning", "Confounders", "How the model was chosen"],
    "Evaluation": [
        "Internal or external testing",
        "Measures of performance, and why",
        "Uncertainty",
        "Statistical comparison of models",
        "Planned comparison with models without radiomics",
        "How the model is explained",
    ],
    "Results": [
        "The patients' characteristics",
        "The flow of patients",
        "Statistics of the features",
        "The model's performance",
        "Results against models without radiomics",
    ],
    "Discussion": [
        "Main findings",
        "Relation to earlier work",
        "Meaning for practice",
        "Strengths and limitations",
    ],
    "Open science": [
        "Images and outlines shared",
        "Feature values shared",
        "Preparation scripts or settings shared",
        "Modelling code shared",
        "Model files shared",
        "A usable tool shared",
    ],
}

METRICS = [(topic, words, weight) for topic, items in _METRICS.items() for words, weight in items.items()]
CLEAR = [(topic, words) for topic, items in _CLEAR.items() for words in items]
