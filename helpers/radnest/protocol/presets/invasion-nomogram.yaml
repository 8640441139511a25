# "A Clinical Semantic and Radiomics Nomogram for Predicting Brain Invasion in WHO Grade II Meningioma Based
# on Tumor and Tumor-to-Brain Interface Features". Listed: where it differs from `recommended`.
preset: invasion-nomogram

# Images. The paper gives no bin width.
preparation:
  normalisation: scan
  scale: 100
  regions: [tumour, rim]
  rim_mm: 5
extraction:
  classes: [shape, firstorder, glcm, glrlm, glszm, gldm, ngtdm]
  filters: [original, log, wavelet, square, squareroot, logarithm, exponential, gradient, lbp3d]
  log_sigmas_mm: [1.0, 2.0, 3.0, 4.0]
  bin_width: 5
  per_filter:
    lbp3d: {bin_width: 1}

# Learning
split:
  test_share: 0.3
validation:
  repeats: 1
  random_splits: 40  # The paper drew 2,000.
selection:
  min_icc: 0.9
model:
  steadiness: 0
  small_model: false
  chains:
    radiomic:
      - {method: f_test, max_p: 0.01}
      - {method: pearson, max_correlation: 0.7, test: f_test}
      - {method: anova, keep: 20}
    semantic:
      - {method: mann_whitney, max_p: 0.05, at_least: 0}
      - {method: stepwise, at_least: 0}
  classifiers: []
  candidates:
    logistic: [{c: 0.01}, {c: 0.1}, {c: 1}]
  # The paper's fifth model, of the semantic findings alone, is the clinical-only baseline.
  named:
    tumour score: {classifier: logistic, features: images, region: tumour, selection: radiomic}
    rim score: {classifier: logistic, features: images, region: rim, selection: radiomic}
    tumour and rim: {scores: [tumour score, rim score]}
    nomogram: {scores: [tumour score, rim score], clinical_selection: semantic}
  delivered: nomogram

report:
  analyses: [odds_ratios, correlations]
