"""Which settings take part in the keys of stored work, so that adding a setting changes no key.

A study stores each piece of work, such as a measured scan or a fitted fold, under a key: a hash of its inputs
and its settings. The work is done again whenever its key changes.

The settings listed below always take part. Any other setting takes part only while it differs from what the
package did before the field existed. That is the field's default, which must then never change, or else it is
stated in `learning.BEFORE_THEY_EXISTED`. Never add to the two lists here.
"""

from typing import Any

from radnest.classifiers.registry import CLASSIFIERS
from radnest.protocol.cohort import TableSettings
from radnest.protocol.learning import BEFORE_THEY_EXISTED, ModelSettings
from radnest.protocol.scans import ScanSettings
from radnest.protocol.section import Settings

ALWAYS_KEYED = {
    "TableSettings": (
        "id outcome positive date group site survival_time survival_event predictors leave_out "
        "known_before_treatment columns units sheet header_row header_rows volumes_sheet volumes_columns "
        "date_order day_zero decimal alpha_beta_gy"
    ),
    "EndpointSettings": (
        "kind threshold percent_smaller at_months window_months strict min_months rano_response "
        "baseline_days lesions_a_year"
    ),
    "PreparationSettings": (
        "orientation bias_correction bias_grid_mm normalisation scale clip_sd rescale_to "
        "rescale_within_mm spacing_mm interpolator grid_anchor padding regions rim_mm edge_inside_mm "
        "edge_outside_mm keep_range keep_range_unit keep_range_for_shape min_dimensions min_voxels"
    ),
    "ExtractionSettings": (
        "engine classes only filters per_filter bin_width bin_count box_counting energy_shift distances "
        "symmetric_glcm direction_weights dependence_tolerance slice_axis log_sigmas_mm wavelet "
        "wavelet_levels wavelet_skipped_levels gradient_per_mm lbp2d_radius lbp2d_samples lbp2d_method "
        "lbp3d_radius lbp3d_subdivisions lbp3d_levels"
    ),
    "Learner": (
        "classifier features region sequence selection clinical_selection scaling balance candidates "
        "search trials early_stopping"
    ),
    "Grid": "selections classifiers balance max_rsd",
    "Extension": "extends clinical_selection",
    "Stack": "scores clinical_selection",
    "SelectionSettings": (
        "min_icc icc_form min_variance auc_margin max_correlation mrmr_features information_bins "
        "boruta_depth boruta_rounds boruta_alpha l1_ratio penalty_folds votes_needed min_features"
    ),
    "ScreeningStep": "method max_p at_least",
    "PruningStep": "method max_correlation test",
    "RankingStep": "method keep",
    "ForwardStep": "method patients_per_predictor folds",
    "StepwiseStep": "method enter_p leave_p at_least",
    "SmoteStep": "method",
    "SplitSettings": "test_share test_sites",
    "ValidationSettings": "outer_folds inner_folds repeats inner_repeats random_splits permutations",
    "ModelSettings": (
        "feature_sets classifiers selection balance candidates chains named delivered blend baselines "
        "combat min_specificity min_sensitivity may_hold_patient_rows"
    ),
    "ReportSettings": "analyses survival_subgroup",
    "RobustnessSettings": "perturbations patients border_mm",
    "ScanSettings": "structure sequence lesions brain rim",
    "Protocol": (
        "preset seed table endpoint scans preparation extraction robustness split validation selection "
        "model report"
    ),
}
"""The fields of each class of settings in study format 1."""

_ALWAYS_KEYED_CLASSIFIERS = (
    "naive_bayes gaussian_process extra_trees logistic sgd ridge ridge_classifier decision_tree "
    "random_forest svm knn xgboost lightgbm catboost tabpfn"
)
"""`model.candidates` has an entry for every classifier, so a new classifier is a new setting too."""


def keyed_settings(settings: Settings) -> dict[str, Any]:
    """Give the settings as plain data, without those that take no part in a key."""
    return settings.model_dump(mode="json", exclude=_left_out(settings))


def keyed_json(settings: Settings) -> str:
    """Give what `keyed_settings` gives, as JSON text in the order of the fields."""
    return settings.model_dump_json(exclude=_left_out(settings))


def _left_out(value: Any) -> dict[Any, Any]:
    """Find the later settings that change nothing, at any depth, as pydantic's `exclude`."""
    if isinstance(value, dict):
        parts = value
    elif isinstance(value, tuple | list):
        parts = dict(enumerate(value))
    elif isinstance(value, Settings):
        parts = dict(value)
    else:
        return {}

    left_out: dict[Any, Any] = {}
    for name, part in parts.items():
        within = _left_out(part)
        if within:
            left_out[name] = within
    if isinstance(value, Settings):
        always = ALWAYS_KEYED.get(type(value).__name__, "").split()
        for name, field in type(value).model_fields.items():
            before = field.get_default(call_default_factory=True)
            if isinstance(value, ModelSettings):
                before = BEFORE_THEY_EXISTED.get(name, before)
            if name not in always and parts[name] == before:
                left_out[name] = True
    if isinstance(value, TableSettings):
        # These record a reading, whose results are in the keys themselves.
        left_out.update(proposed=True, kept_readings=True, outcome_names=True)
    if isinstance(value, ScanSettings):
        # The keys of prepared and measured scans hold the settings and the choices that follow from these.
        left_out.update(modality=True, per_modality=True, keep_settings=True, visit=True)
    if isinstance(value, ModelSettings):
        left_out["candidates"] = _later_classifiers_at_default(value)
    return left_out


def _later_classifiers_at_default(settings: ModelSettings) -> set[str]:
    names = set()
    for name, candidates in settings.candidates.items():
        is_later = name not in _ALWAYS_KEYED_CLASSIFIERS.split()
        is_unused = name not in settings.all_classifiers
        if is_later and is_unused and candidates == CLASSIFIERS[name].candidates:
            names.add(name)
    return names
