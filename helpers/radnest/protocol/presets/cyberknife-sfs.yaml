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
