# "Individualized Prediction of Meningioma Response to Gamma Knife Radiosurgery Using Nested Consensus
# Machine Learning with 3D Fractal, Lacunarity and Radiomic Features from MRI".
# Listed: where it differs from `recommended`.
preset: gamma-knife-consensus

# Images
preparation:
  normalisation: scan
  grid_anchor: scan
extraction:
  box_counting: dyadic

# Learning
split:
  test_share: 0.15
model:
  steadiness: 0
  small_model: false
  delivered: best
  baselines: false
