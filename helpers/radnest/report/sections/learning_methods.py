"""How the models were built and judged, in words."""

import pandas as pd

from radnest.errors import counted, listing
from radnest.learning.performance import NESTED_INFLATION
from radnest.learning.wording import CLASSIFIER_NAMES
from radnest.model.validation import ENOUGH_FOR_A_VERDICT
from radnest.protocol.learning import FEWEST_PATIENTS, Candidate
from radnest.protocol.selection import SelectionSettings
from radnest.report.document import Block, Paragraph, Table
from radnest.report.evidence import Evidence
from radnest.report.words import classifier_name, feature_set_name

_PAPER = (
    "Individualized Prediction of Meningioma Response to Gamma Knife Radiosurgery Using Nested Consensus "
    "Machine Learning with 3D Fractal, Lacunarity and Radiomic Features from MRI"
)


def learning_methods(evidence: Evidence) -> list[Block]:
    return [
        Paragraph(_validation(evidence), lead="Validation."),
        Paragraph(_selection(evidence.protocol.selection), lead="Feature selection."),
        Paragraph(_models(evidence), lead="Models."),
        _candidates(evidence),
        Paragraph(_statistics(evidence), lead="Statistics."),
    ]


def _validation(evidence: Evidence) -> str:
    folds = evidence.protocol.validation
    sentences = [
        *["A test set was put aside before any learning."] * evidence.has_test_set,
        *(evidence.split_notes or ["No test set was held out."] * (not evidence.has_test_set)),
        f"Performance was estimated by nested cross-validation (Varma 2006) with {folds.outer_folds} outer "
        f"and {folds.inner_folds} inner stratified folds, in {counted(folds.repeats, 'repeat')}.",
        *["All cases of one patient stayed together in every split."] * evidence.has_repeated_patients,
        "Every step that learns from patients was fitted anew in each training fold, inner ones included.",
        "There, missing numbers were replaced by the median and missing categories by the average of their "
        f"indicators; categories with fewer than {FEWEST_PATIENTS} patients counted as missing.",
    ]
    return " ".join(sentences)


def _selection(settings: SelectionSettings) -> str:
    return (
        f"After z-scoring, features were dropped if their variance was under {settings.min_variance:g}, if "
        f"their own AUC lay between {0.5 - settings.auc_margin:.3g} and {0.5 + settings.auc_margin:.3g}, or "
        f"if they were the weaker of a pair with |r| above {settings.max_correlation:g}. Five selectors then "
        "voted: minimum redundancy maximum relevance (Peng 2005) by the F statistic and by normalised mutual "
        f"information in {settings.information_bins} bins ({settings.mrmr_features} features each); Boruta "
        f"(Kursa 2010) with trees of depth {settings.boruta_depth}, at most {settings.boruta_rounds} rounds "
        f"and α = {settings.boruta_alpha:g}; and L1 and elastic-net logistic regression (L1 share "
        f"{settings.l1_ratio:g}), their strength chosen in {settings.penalty_folds} folds. The consensus was "
        f"the features with at least {counted(settings.votes_needed, 'vote')}, or the best "
        f"{settings.min_features} if fewer had that many. The scheme is that of the paper “{_PAPER}”."
    )


def _compared(evidence: Evidence) -> pd.DataFrame:
    table = evidence.table("performance")
    return table[~table["classifier"].isin(["delivered", "baseline"])]


def _models(evidence: Evidence) -> str:
    compared, description = _compared(evidence), evidence.model.card.description
    sentences = []
    if len(compared):
        classifiers = [CLASSIFIER_NAMES.get(name, name) for name in compared["classifier"].unique()]
        sets = [feature_set_name(name) for name in compared["feature_set"].unique()]
        sentences.append(
            f"For comparison, {listing(classifiers, 20)} {'were' if len(classifiers) > 1 else 'was'} fitted "
            f"to the z-scored consensus features of {counted(len(sets), 'feature set')} ({'; '.join(sets)})."
        )
    sentences += [
        f"The delivered model, refitted on the whole development set, was as follows. {description}",
        *["Its members' scores were scaled to the same spread before averaging."]
        * (len(evidence.model.predictor.members) > 1),
    ]
    used = {classifier for classifier, _ in _tried(evidence).values()}
    exception = ", except in the Gaussian process" * ("gaussian_process" in used)
    sentences += [
        *["ExtraTrees are extremely randomised trees (Geurts 2006)."] * ("extra_trees" in used),
        f"The two outcomes were given equal weight{exception}.",
        "Settings were chosen by the mean AUC of the inner folds. Since weighting distorts probabilities, "
        "each model's scores were calibrated on its inner out-of-fold predictions, by a logistic curve whose "
        "slope was kept positive and shrunk towards zero. The threshold maximised the Youden index on the "
        "same predictions.",
        *evidence.training_notes,
    ]
    return " ".join(sentences)


def _tried(evidence: Evidence) -> dict[str, tuple[str, tuple[Candidate, ...]]]:
    settings = evidence.protocol.model
    tried: dict[str, tuple[str, tuple[Candidate, ...]]] = {
        f"Delivered model, part {number}: {CLASSIFIER_NAMES[part.classifier]}": (
            part.classifier,
            part.candidates or settings.candidates[part.classifier],
        )
        for number, part in enumerate(settings.blend if settings.delivered == "blend" else (), 1)
    }
    names = dict.fromkeys([*_compared(evidence)["classifier"], "logistic"])
    return tried | {
        classifier_name(name): (name, settings.candidates[name])
        for name in names
        if name in settings.candidates
    }


def _candidates(evidence: Evidence) -> Table:
    def values(candidates: tuple[Candidate, ...]) -> str:
        seen = {name: dict.fromkeys(f"{one[name]:g}" for one in candidates) for name in candidates[0]}
        return "; ".join(f"{name} {', '.join(found)}" for name, found in seen.items())

    rows = [(name, str(len(tried)), values(tried)) for name, (_, tried) in _tried(evidence).items()]
    frame = pd.DataFrame(rows, columns=["Model", "Candidates", "Values tried"])
    return Table(
        "table_candidates", "Settings among which the inner folds chose", frame, "Named as in protocol.yaml."
    )


def interval_methods(has_repeated_patients: bool) -> str:
    others = (
        "All intervals treat the patient as the unit, the others by a Bayesian bootstrap or a sandwich "
        "variance."
        if has_repeated_patients
        else "Proportions have exact (Clopper-Pearson) intervals, the calibration slope and intercept Wald "
        "intervals, and other measures intervals from a Bayesian bootstrap of patients."
    )
    return f"Intervals are 95%. An AUC has Wilson's interval with DeLong's variance (DeLong 1988). {others}"


def _statistics(evidence: Evidence) -> str:
    deciding = (
        f" The verdict rests on the test set if it has {ENOUGH_FOR_A_VERDICT} of each outcome, and otherwise "
        "on the nested estimate."
    )
    return (
        "The main measure was the AUC, which needs no threshold and does not depend on the event rate. A "
        "nested AUC is the mean over the outer folds; other nested measures pool each repeat's folds and are "
        f"averaged over repeats. {interval_methods(evidence.has_repeated_patients)} "
        f"Nested intervals were widened by a factor of {NESTED_INFLATION:g}, "
        "since folds share training patients. A model counted as better than chance if the interval of its "
        f"AUC lay above 0.5.{deciding * evidence.has_test_set} Usefulness was shown by decision curves "
        "(Vickers 2006), and each feature's part in a prediction by SHAP values (Lundberg 2017)."
    )
