# "Radiomic analysis of magnetic resonance imaging predicts brain metastases velocity and clinical outcome
# after upfront radiosurgery". Listed: where it differs from `recommended`.
preset: metastasis-velocity

endpoint: {kind: velocity, min_months: 6}

# Images
preparation:
  bias_correction: true
  normalisation: none
  rescale_to: 1024
  rescale_within_mm: 5
  interpolator: linear
  regions: [tumour, edge]
  edge_inside_mm: 2
  edge_outside_mm: 3
extraction:
  classes: [shape, firstorder, glcm, glrlm, glszm]
  filters: [original, log, wavelet]
  log_sigmas_mm: [1.0, 1.5, 2.0, 2.5, 3.0]

# Learning
split:
  test_share: 0.25
validation:
  repeats: 1
selection:
  min_icc: 0.9
model:
  steadiness: 0
  small_model: false
  chains:
    significant:
      - {method: mann_whitney, max_p: 0.05, at_least: 0}
  classifiers: []
  named:
    tumour score: &score
      classifier: xgboost
      features: images
      region: tumour
      selection: none
      early_stopping: true
      trials: 10  # The paper ran 1,000, in 10 inner folds.
      search:
        learning_rate: [0.05, 0.1]
        max_depth: [1, 2, 3, 4]
        min_child_weight: [1.25, 2.5, 5]
        gamma: [0, 0.5, 2]
        l1: [0, 0.5, 2]
        row_share: [0.6, 0.8, 1]
        column_share: [0.1, 0.2, 0.4]
    edge score: {<<: *score, region: edge}
    nomogram: {scores: [tumour score, edge score], clinical_selection: significant}
  delivered: nomogram
  min_specificity: 0.75

report:
  analyses: [odds_ratios, c_index, survival, feature_factors]
