"""The classifiers, each in a file of its own.

A classifier's file holds its fit function and one `Classifier` declaration, and `registry.py` lists the
files. To add a classifier, copy `ridge_classifier.py` and add its name to that list. The protocol, the
validation, the report and the tests then know it; `make docs` adds it to the protocol's reference page.

Reading a protocol imports every one of these files, also for a prediction that fits nothing. So each file
imports scikit-learn, SciPy, Numba and other large libraries inside its fit function, and not at the top.
"""
