# The items of METRICS (Kocak et al. 2024), CLEAR (Kocak et al. 2023) and TRIPOD+AI (Collins et al. 2024), by topic
# and number. All are under CC BY 4.0. The order and the weights are theirs, and the words are ours.

METRICS:
  Design:
    1: {weight: 0.0368, item: "A radiomics or machine-learning checklist was followed"}
    2: {weight: 0.0735, item: "Eligibility criteria give a representative group"}
    3: {weight: 0.0919, item: "The outcome has a sound, clearly defined reference"}
  Imaging:
    4: {weight: 0.0438, item: "Patients come from several centres"}
    5: {weight: 0.0292, item: "The imaging is of a kind used in routine care"}
    6: {weight: 0.0438, item: "Acquisition settings are given"}
    7: {weight: 0.0292, item: "The time from scan to outcome is given"}
  Outlines:
    8: {weight: 0.0337, item: "How outlines were drawn is described"}
    9: {weight: 0.0225, item: "Automatic outlines were assessed"}
    10: {weight: 0.0112, item: "Test outlines come from one reader or program"}
  Image features:
    11: {weight: 0.0622, item: "Images were suitably prepared, and this is described"}
    12: {weight: 0.0311, item: "Features follow a standardised extractor"}
    13: {weight: 0.0415, item: "Extraction settings are given"}
  Feature processing:
    14: {weight: 0.0200, item: "Fragile features were dropped"}
    15: {weight: 0.0200, item: "Redundant features were dropped"}
    16: {weight: 0.0300, item: "The number of features suits the sample"}
    17: {weight: 0.0200, item: "A deep-learning pipeline's robustness was assessed"}
  Before modelling:
    18: {weight: 0.0599, item: "The data were split without leakage"}
    19: {weight: 0.0300, item: "Confounders were dealt with"}
  Measures and comparisons:
    20: {weight: 0.0352, item: "The measures of performance suit the task"}
    21: {weight: 0.0234, item: "Uncertainty is given"}
    22: {weight: 0.0176, item: "Calibration was assessed"}
    23: {weight: 0.0117, item: "One sequence was used, or more were shown to help"}
    24: {weight: 0.0293, item: "The model was set against one without radiomics"}
    25: {weight: 0.0176, item: "The model was set against a simple one"}
  Testing:
    26: {weight: 0.0375, item: "There was an internal test"}
    27: {weight: 0.0749, item: "There was an external test"}
  Open science:
    28: {weight: 0.0075, item: "Data are shared"}
    29: {weight: 0.0075, item: "Code is shared"}
    30: {weight: 0.0075, item: "The model is shared"}

CLEAR:
  Title, abstract and introduction:
    1: {item: "The title names the radiomic method"}
    2: {item: "The abstract is structured"}
    3: {item: "Keywords point to radiomics"}
    4: {item: "Background"}
    5: {item: "Why radiomics was used"}
    6: {item: "Aims"}
  Design:
    7: {item: "Guidelines followed"}
    8: {item: "Ethics, consent and data protection"}
    9: {item: "How the sample size came about"}
    10: {item: "Retrospective or prospective"}
    11: {item: "Who was eligible"}
    12: {item: "A diagram of the technical steps"}
  Data:
    13: {item: "Where the data came from"}
    14: {item: "Earlier use of the same data"}
    15: {item: "How the data were split"}
    16: {item: "How the images were acquired"}
    17: {item: "Predictors other than radiomics"}
    18: {item: "How the outcome was established"}
  Outlines:
    19: {item: "How outlines were drawn"}
    20: {item: "Who drew them"}
  Image preparation:
    21: {item: "Preparation of the images"}
    22: {item: "Resampling"}
    23: {item: "Grey-level binning"}
    24: {item: "Filters applied"}
  Feature extraction:
    25: {item: "How features were computed"}
    26: {item: "Their classes"}
    27: {item: "Their number"}
    28: {item: "That other settings were defaults"}
  Data preparation:
    29: {item: "Missing values"}
    30: {item: "Unequal classes"}
    31: {item: "Reliability of the outlines"}
    32: {item: "Scaling of features"}
    33: {item: "Reducing their number"}
  Modelling:
    34: {item: "Algorithms"}
    35: {item: "Training and tuning"}
    36: {item: "Confounders"}
    37: {item: "How the model was chosen"}
  Evaluation:
    38: {item: "Internal or external testing"}
    39: {item: "Measures of performance, and why"}
    40: {item: "Uncertainty"}
    41: {item: "Statistical comparison of models"}
    42: {item: "Planned comparison with models without radiomics"}
    43: {item: "How the model is explained"}
  Results:
    44: {item: "The patients' characteristics"}
    45: {item: "The flow of patients"}
    46: {item: "Statistics of the features"}
    47: {item: "The model's performance"}
    48: {item: "Results against models without radiomics"}
  Discussion:
    49: {item: "Main findings"}
    50: {item: "Relation to earlier work"}
    51: {item: "Meaning for practice"}
    52: {item: "Strengths and limitations"}
  Open science:
    53: {item: "Images and outlines shared"}
    54: {item: "Feature values shared"}
    55: {item: "Preparation scripts or settings shared"}
    56: {item: "Modelling code shared"}
    57: {item: "Model files shared"}
    58: {item: "A usable tool shared"}

TRIPOD+AI:
  Title, abstract and introduction:
    1: {item: "The title gives the kind of study, the patients and the outcome"}
    2: {item: "The abstract sums the study up"}
    3a: {item: "The clinical setting, and why a model is needed"}
    3b: {item: "For whom the model is meant, and who would use it"}
    3c: {item: "Known inequalities in health between groups"}
    4: {item: "The aims: development, validation or both"}
  Data and patients:
    5a: {item: "Where the data came from, and why they suit"}
    5b: {item: "The dates of enrolment and follow-up"}
    6a: {item: "The setting, and the number of centres"}
    6b: {item: "Who was eligible"}
    6c: {item: "Treatments, and how they were dealt with"}
    7: {item: "How the data were prepared and checked"}
  Outcome and predictors:
    8a: {item: "What the outcome is, and when it was assessed"}
    8b: {item: "Who judged the outcome"}
    8c: {item: "Whether they were blinded"}
    9a: {item: "How the candidate predictors were chosen"}
    9b: {item: "What each predictor is, and when it was measured"}
    9c: {item: "Who judged the predictors"}
  Analysis:
    10: {item: "How the sample size came about"}
    11: {item: "Missing values"}
    12a: {item: "How the data were divided and used"}
    12b: {item: "How predictors were scaled or transformed"}
    12c: {item: "The kind of model, its building, tuning and internal validation"}
    12d: {item: "Methods for differences between centres"}
    12e: {item: "The measures and plots of performance"}
    12f: {item: "Methods for updating a model"}
    12g: {item: "How predictions were computed for evaluation"}
    13: {item: "Balancing of classes, and recalibration after it"}
    14: {item: "How fairness was addressed"}
    15: {item: "What the model puts out, and how any threshold was found"}
    16: {item: "How the evaluation data differ from the development data"}
    17: {item: "Ethical approval and consent"}
  Open science and involvement:
    18a: {item: "Funding"}
    18b: {item: "Conflicts of interest"}
    18c: {item: "The protocol"}
    18d: {item: "Registration"}
    18e: {item: "Whether the data are available"}
    18f: {item: "Whether the code is available"}
    19: {item: "Involvement of patients and the public"}
  Results:
    20a: {item: "The flow of patients"}
    20b: {item: "Their characteristics"}
    20c: {item: "The evaluation set beside the development set"}
    21: {item: "The patients and events in each analysis"}
    22: {item: "The model, in a form that others can run"}
    23a: {item: "Performance with intervals, also by subgroup"}
    23b: {item: "Differences in performance between centres"}
    24: {item: "Results of updating a model"}
  Discussion:
    25: {item: "What the results mean"}
    26: {item: "Limitations"}
    27a: {item: "What happens with poor or absent inputs"}
    27b: {item: "What users must do and know"}
    27c: {item: "The next steps in research"}
