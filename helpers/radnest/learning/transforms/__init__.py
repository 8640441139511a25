"""What is learned from training rows apart from the selection and the classifier.

In a training fold they run in this order: `icc_filter.py`, `combat.py`, `encoding.py`, and then, once the
features are selected, `smote.py`.
"""
