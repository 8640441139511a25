"""This package has the screens for new patients.

`steps` leads through them. First a `model` is chosen. Then comes `one_patient`, or else a `cohort`, which is
either predicted for or used to test the model. `state` holds what has been given, and `names` asks what the
structure and the series are called. New patients' files stay on the temporary disk, apart from any study.
"""
