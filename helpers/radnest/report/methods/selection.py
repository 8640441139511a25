"""How features were filtered, harmonised and selected, in words."""

from collections.abc import Sequence

from radnest.errors import counted
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.protocol import selection as steps
from radnest.protocol.models import VOTING_SELECTIONS, Learner
from radnest.report.evidence import Evidence

_PAPER = (
    "Individualized Prediction of Meningioma Response to Gamma Knife Radiosurgery Using Nested Consensus "
    "Machine Learning with 3D Fractal, Lacunarity and Radiomic Features from MRI"
)
_TESTS = {"mann_whitney": "the Mann-Whitney test", "t_test": "Student's t-test", "f_test": "the F-test"}
_RANKINGS = {
    "mrmr": "minimum redundancy maximum relevance (Peng 2005)",
    "lasso": "their coefficients in a cross-validated LASSO",
    "mutual_information": "mutual information",
    "rfe": "recursive elimination from a ridge logistic regression",
    "random_forest": "importance in a random forest",
    "anova": "the F statistic",
}
_COMBAT = (
    "Image features were harmonised between sites by ComBat (Johnson 2007) with parametric priors and no "
    f"covariates, from the training patients of each site that had at least {FEWEST_PATIENTS}. The estimates "
    "are frozen with the model. A patient from any other site is left as measured, and the prediction marked "
    "as unreliable."
)


def selected(selection: str) -> str:
    """What follows "the features"."""
    built_in = {"consensus": " in the consensus", "weighted": " weighted by their votes", "none": ""}
    return built_in.get(selection, f" from the selection “{selection}”")


def selection_methods(evidence: Evidence, learners: Sequence[Learner]) -> str:
    protocol = evidence.protocol
    names = {one.selection for one in learners} | {
        getattr(model.design, "clinical_selection", None)
        for model in evidence.models.named.values()
        if "clinical" in model.features
    }
    sentences = [
        *([_agreement(protocol.selection)] if "icc" in evidence.steps_run else []),
        *[_COMBAT] * ("combat" in evidence.steps_run),
        *[_vote(protocol.selection)] * bool(names.intersection(VOTING_SELECTIONS)),
        *_chains({name: chain for name, chain in protocol.model.chains.items() if name in names}),
    ]
    return " ".join(sentences) or "No feature was dropped before the models were fitted."


def _agreement(settings: steps.SelectionSettings) -> str:
    form = "ICC(2,1)" if settings.icc_form == "agreement" else "ICC(3,1)"
    return (
        f"Image features were first dropped if their {form} between outlines, in the training patients who "
        f"had more than one, was under {settings.min_icc:g}."
    )


def _vote(settings: steps.SelectionSettings) -> str:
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


def _chains(chains: dict[str, tuple[steps.SelectionStep, ...]]) -> list[str]:
    """A chain that differs from an earlier one in its last step alone is told by that step."""
    sentences = []
    first_with: dict[tuple, str] = {}
    for name, chain in chains.items():
        start = chain[:-1]
        if len(start) > 1 and start in first_with:
            sentences.append(f"“{name}” began like “{first_with[start]}”, and then {_step(chain[-1])}.")
        else:
            first_with[start] = name
            sentences.append(f"The selection “{name}” {'; then '.join(map(_step, chain)) or 'kept all'}.")
    return sentences


def _step(step: steps.SelectionStep) -> str:
    if isinstance(step, steps.ScreeningStep):
        return (
            f"kept predictors with p ≤ {step.max_p:g} in {_TESTS[step.method]} (chi-squared for categories)"
            + f", or the best {step.at_least} if fewer passed" * bool(step.at_least)
        )
    if isinstance(step, steps.PruningStep):
        return (
            f"dropped, of each pair with a {step.method.capitalize()} |r| above {step.max_correlation:g}, "
            f"the one with the larger p in {_TESTS[step.test]}"
        )
    if isinstance(step, steps.RankingStep):
        return f"kept at most {step.keep} by {_RANKINGS[step.method]}"
    if isinstance(step, steps.ForwardStep):
        return (
            "added predictors one by one to a ridge classifier, up to one for every "
            f"{step.patients_per_predictor:g} training patients, and kept the set with the best AUC in "
            f"{step.folds} folds"
        )
    if isinstance(step, steps.StepwiseStep):
        return (
            f"ran a stepwise logistic regression (likelihood-ratio p under {step.enter_p:g} to enter, over "
            f"{step.leave_p:g} to leave{f', at least {step.at_least} kept' * bool(step.at_least)})"
        )
    return "added synthetic rows of the rarer outcome for the next step (Chawla 2002)"
