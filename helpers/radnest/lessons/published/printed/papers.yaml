# Numbers as the papers print them, each under the preset that follows the paper. Nothing here is recomputed.
# A table lies in <preset>-table-<number>.tsv. `text` holds numbers from the running text.
gamma-knife-consensus:
  title: Individualized Prediction of Meningioma Response to Gamma Knife Radiosurgery Using Nested Consensus Machine Learning with 3D Fractal, Lacunarity and Radiomic Features from MRI
  tables: {1: Patients and treatment, 2: Performance on the test set, 3: The 20 most important features}
  headline: [2, 3]
  text:
    alpha/beta: 3.76
    control rate: 96.1%
    single dose: 11 to 18
    single mean dose: 13.7
    hypofractionated schedules: [3 × 6, 4 × 5, 4 × 6]
    hypofractionated SFED: 9.4 to 13.5
    hypofractionated mean SFED: 11.9
    planned AUC: 0.70
    planned beta: 0.10
    planned patients: 136
    planned responders: 23
    AUC range: 0.77 to 0.84
    AUC of radiomics alone: 0.840
    AUC of Skewness: <0.5
    feature types: {Textural: 8, Intensity: 3, Fractal: 1, Lacunarity: 1, Shape: 4, Clinical: 3}
    emphasis features: 5
  sums:
    Tumour locations: 133 + 61 + 5 + 3 + 2 = 204
    Histological subtypes: 19 + 5 + 1 = 25
    Features, as counted in the results: 107 + 17 + 13 + 14 = 151
    Features, as counted in the methods: 107 + 17 + 13 + 14 = 191
  percentages:
    Shape features among all: 27 of 151 = 18%
    Emphasis features among the radiomic ones: 24 of 107 = 22.4%

cyberknife-sfs:
  title: Radiomics- and Clinical Feature–Driven Prediction of Volumetric Response in Skull-Base Meningioma after CyberKnife Radiosurgery
  tables: {1: Patients and treatment, 2: Performance in nested cross-validation}
  headline: [2]
  text:
    patients: 104
  percentages:
    Responders: 67 of 104 = 64%
    Non-responders: 37 of 104 = 36%

invasion-nomogram:
  title: A Clinical Semantic and Radiomics Nomogram for Predicting Brain Invasion in WHO Grade II Meningioma Based on Tumor and Tumor-to-Brain Interface Features
  tables:
    1: Patients with and without invasion
    2: The training and test sets
    3: The selected radiomic features
    4: The logistic regression
    5: Performance of the five models
  headline: [1, 4, 5]
  text:
    weights: {Texture: 1.8162, First-order: 0.2743, Shape: 0.0643}
    features: {Tumor ROI: 20, Tumor-to-brain interface ROI: 20}
    test specificity: {TCTbRM: 0.885, CSRN: 0.788}
    training p against TCTbRM: <0.05
  sums:
    Patients included: 117 + 135 + 87 = 339
    Patients kept and excluded: 173 + 111 + 55 = 339
    Training and test sets: 198 + 86 = 284
  printed_twice:
    Features a region, in the methods and in the results: 1763 and 1740

metastasis-velocity:
  title: Radiomic analysis of magnetic resonance imaging predicts brain metastases velocity and clinical outcome after upfront radiosurgery
  tables: {1: Clinical factors in the discovery set, 2: Performance of the models}
  headline: [1, 2]
  text:
    patients: 256
    Hosmer-Lemeshow: {Discovery: "10.719, p 0.218", Test: "6.901, p 0.547"}
    corrected C-index:
      "Discovery: Radi_Tumor": 0.811
      "Discovery: Radi_Edge": 0.794
      "Discovery: CR Model": 0.842
      "Test: Radi_Tumor": 0.713
      "Test: Radi_Edge": 0.764
      "Test: CR Model": 0.832
    clinical model: {intercept: -2.50, metastases: 0.53, oedema: 0.79, progression: 1.08}
  percentages:
    Distant brain failure: 121 of 285 = 42.5%
    Deaths: 136 of 285 = 47.7%
  printed_twice:
    Patients, included and followed for survival: 256 and 285
    Median survival at predicted low risk with DS-GPA 1.5–2, in the abstract and in the results: 33.8 and 30.8

grade-grid:
  title: Two-centre study of meningioma grade and Ki-67 (only its methods were available, without title or tables)
  text:
    collected: 374
    included: 216
    split: "7:3"
    lists:  # The count that the text gives, then what it names.
      MRI sequences: [3, T1, T2, contrast-enhanced T1]
      Radiological features: [8, oedema, CSF space, capsular enhancement, heterogeneous enhancement, necrosis, crossing the falx or tentorium, dural tail, invasion]
      Texture matrices: [5, GLCM, GLRLM, GLSZM, GLDM, NGTDM]
      Selectors: [5, LASSO, mutual information, RFE, random forest, ANOVA]
      Classifiers: [8, SVM, logistic regression, naive Bayes, decision tree, random forest, XGBoost, LightGBM, k-NN]
  sums:
    Patients of the two centres: 183 + 33 = 216
    Models for each task: 3 × 2 × 5 × 8 = 240
