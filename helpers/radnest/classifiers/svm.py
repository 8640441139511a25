"""A support vector machine with a Gaussian (radial basis) kernel."""

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.classifiers.scikit_learn import fit_estimator
from radnest.fitted.scorers import KernelSum, Scorer


def fit_svm(sample: Sample, c: float) -> Scorer:
    """Fit scikit-learn's SVC. A larger `c` makes a row on the wrong side of the margin cost more.

    The kernel is ``exp(−gamma × distance²)``, with the library's default of 1 / (columns × variance).
    """
    from sklearn.svm import SVC

    variance = sample.x.var()
    if variance == 0:
        variance = 1
    gamma = 1 / (sample.x.shape[1] * variance)
    machine = SVC(C=c, gamma=gamma)
    fit_estimator(machine, sample)
    length = (2 * gamma) ** -0.5  # The scorer writes the kernel as exp(−distance² / (2 × length²)).
    return KernelSum(machine.support_vectors_, machine.dual_coef_[0], length, float(machine.intercept_[0]))


CLASSIFIER = Classifier(
    name="svm",
    title="support vector machine",
    fit=fit_svm,
    candidates=({"c": 1},),  # The library's default.
    holds_patient_rows=True,
    short_title="SVM",
)
