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
