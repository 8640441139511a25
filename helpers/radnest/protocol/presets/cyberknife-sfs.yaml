# "Radiomics- and Clinical Feature-Driven Prediction of Volumetric Response in Skull-Base Meningioma after
# CyberKnife Radiosurgery". Listed: where it differs from `recommended`.
preset: cyberknife-sfs

endpoint: {kind: change, percent_smaller: 20, strict: true, min_months: 36}

# Images. The paper gives no scale, bin width or widths of the LoG.
preparation:
  bias_correction: true
  normalisation: scan
  scale: 100
extraction:
  classes: [shape, firstorder, glcm, glrlm, glszm, gldm, ngtdm]
  filters: [original, log, wavelet]
  log_sigmas_mm: [1.0, 3.0]
  bin_width: 5

# Learning
split:
  test_share: 0
validation:
  repeats: 1
model:
  steadiness: 0
  small_model: false
  chains:
    forward:
      - {method: mann_whitney, max_p: 0.05}
      - {method: spearman, max_correlation: 0.6}
      - {method: forward, patients_per_predictor: 5}
  feature_sets: [all]
  classifiers: [ridge_classifier, decision_tree, random_forest, xgboost, catboost, tabpfn]
  selection: forward
  balance: smote
  delivered: best
  baselines: false

report:
  analyses: [fold_means]
