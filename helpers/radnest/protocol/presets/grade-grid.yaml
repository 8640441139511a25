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
