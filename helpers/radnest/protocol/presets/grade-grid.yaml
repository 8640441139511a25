# The grid of sequences, regions, selectors and classifiers that predicts a meningioma's WHO grade and Ki-67
# index. Listed: where it differs from `recommended`.
preset: grade-grid

# Images. The paper gives no bin width.
scans:
  sequence: all
preparation:
  bias_correction: true
  normalisation: scan
  scale: 100
  rescale_to: 255
  regions: [tumour, 2d]
extraction:
  classes: [shape, firstorder, glcm, glrlm, glszm, gldm, ngtdm]
  bin_width: 5

# Learning
split:
  test_share: 0.3
validation:
  repeats: 1
  inner_folds: 3
  inner_repeats: 2
selection:
  min_icc: 0.8
model:
  steadiness: 0
  small_model: false
  chains:
    LASSO: [&t {method: t_test}, &mrmr {method: mrmr, keep: 20}, {method: smote}, {method: lasso}]
    mutual information: [*t, *mrmr, {method: smote}, {method: mutual_information}]
    RFE: [*t, *mrmr, {method: smote}, {method: rfe}]
    forest importance: [*t, *mrmr, {method: smote}, {method: random_forest}]
    ANOVA: [*t, *mrmr, {method: smote}, {method: anova}]
    significant:
      - {method: mann_whitney, max_p: 0.05, at_least: 0}
      - {method: stepwise, enter_p: 0.05, leave_p: 0.05, at_least: 0}
  classifiers: []
  candidates:
    logistic: [{c: 1}]
    naive_bayes: [{smoothing: 0.01}]  # With less, a category that one class lacks swamps the calibration.
  named:
    radiomic model:
      selections: [LASSO, mutual information, RFE, forest importance, ANOVA]
      classifiers: [svm, logistic, naive_bayes, decision_tree, random_forest, xgboost, lightgbm, knn]
      balance: smote
      max_rsd: 0.1
    combined model: {extends: radiomic model, clinical_selection: significant}
  delivered: combined model

report:
  analyses: [odds_ratios]
