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
