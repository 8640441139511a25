"""This module says what each preset is, in words for someone who has to choose one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workflow:
    """This is a preset's plain name, a sentence on it, and the paper that it follows."""

    title: str
    summary: str
    paper: str
    performance_table: str = "table_baselines"
    features_table: str = "table3_delivered"
    regression_table: str = "table_small_model"
    """With the two above, the tables that its manuscript holds. A paper's workflow keeps that paper's."""


WORKFLOWS = {
    "recommended": Workflow(
        "Recommended",
        "For a yes or a no, five methods vote on the features and two models are blended. For a time or a "
        "measurement, a penalised regression chooses them. Keep this one unless you want to repeat a paper.",
        "",
    ),
    "gamma-knife-consensus": Workflow(
        "Meningioma response to Gamma Knife",
        "Five methods vote on the features, and the best of several classifiers is chosen within the folds.",
        "Individualized Prediction of Meningioma Response to Gamma Knife Radiosurgery Using Nested Consensus "
        "Machine Learning with 3D Fractal, Lacunarity and Radiomic Features from MRI",
        performance_table="table2",
        features_table="table3",
    ),
    "cyberknife-sfs": Workflow(
        "Skull-base meningioma response to CyberKnife",
        "Features of filtered images too, added one at a time, and several classifiers compared. It is slow.",
        "Radiomics- and Clinical Feature–Driven Prediction of Volumetric Response in Skull-Base Meningioma "
        "after CyberKnife Radiosurgery",
        performance_table="table_fold_means",
    ),
    "invasion-nomogram": Workflow(
        "Brain invasion, with a nomogram",
        "The tumour and a rim around it are measured, and joined with clinical signs in a nomogram.",
        "A Clinical Semantic and Radiomics Nomogram for Predicting Brain Invasion in WHO Grade II Meningioma "
        "Based on Tumor and Tumor-to-Brain Interface Features",
        performance_table="table_models",
        features_table="table_scores",
        regression_table="table_odds_together",
    ),
    "metastasis-velocity": Workflow(
        "New brain metastases after radiosurgery",
        "The tumour and its edge each give a score, which are joined with the clinical predictors.",
        "Radiomic analysis of magnetic resonance imaging predicts brain metastases velocity and clinical "
        "outcome after upfront radiosurgery",
        performance_table="table_models",
    ),
    "grade-grid": Workflow(
        "Meningioma grade, from several sequences",
        "Every sequence is measured, and many pairs of a selector and a classifier are compared. It is slow.",
        "A two-centre study of meningioma grade and Ki-67, of which only the methods were available",
    ),
}
"""By the preset's name, in the order in which they are offered."""
