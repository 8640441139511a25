"""Upgrading the contents of a model file. The file itself is never changed."""

from radnest.cohort.reading.headers import stated_unit
from radnest.cohort.reading.units import UNITS
from radnest.imaging.files.filenames import kind_of_series
from radnest.packing import State

MODEL_FORMAT = 2


def upgrade_model(state: State, checksum: str) -> None:
    """Bring a model's contents to the present format, one version at a time. `checksum` is its file's."""
    for version in range(state["format_version"], MODEL_FORMAT):
        _UPGRADES[version](state)
        state["card"]["upgraded_from"] = checksum
    state["format_version"] = MODEL_FORMAT


def _from_1_to_2(state: State) -> None:
    """Name the kind of outcome and the link, which in format 1 were always yes/no and logistic."""
    predictor = state["predictor"]
    calibrator = predictor.pop("calibrator")
    predictor["link"] = {"kind": "logistic", **calibrator, "threshold": predictor.pop("threshold")}
    state["row_check"]["prediction"] = state["row_check"].pop("probability")

    card = state["card"]
    card["outcome_kind"] = {"kind": "yes_no", "labels": card.pop("labels")}
    card["applicability"] = card.pop("experience")
    estimates = card["validation"]["estimates"]
    card["validation"]["estimates"] = [_estimate_from_1_to_2(estimate) for estimate in estimates]
    _remove_free_text(state)
    state["recipe"] = _recipe_from_1_to_2(state["recipe"])


def _recipe_from_1_to_2(old: State) -> State:
    """Gather each column's header, unit and categories, which format 1 listed apart, in a dictionary."""
    columns: dict[str, State] = {}
    for name in [*old["headers"], *old["categories"], *old["yes_no"]]:
        header = old["headers"].get(name, name)
        role = name if name in ("id", "lesion") else "predictor"
        columns[name] = {"name": name, "header": header, "role": role, "kind": "number"}
    for name, header in old["headers"].items():
        if name in old["units"]:
            columns[name]["unit"] = (
                stated_unit(header, UNITS[old["units"][name]].quantity) or old["units"][name]
            )
    for name, categories in old["categories"].items():
        columns[name].update(kind="category", categories=categories)
    for name in old["yes_no"]:
        columns[name]["kind"] = "yes/no"
    unchanged = {name: old[name] for name in ("alpha_beta_gy", "given", "from_mask")}
    return {"columns": list(columns.values()), **unchanged}


def _remove_free_text(state: State) -> None:
    """Format 1 held the names of the workbook's tabs and the series' whole names, which nothing needs."""
    state["protocol"]["table"].update(sheet=None, volumes_sheet=None, day_zero=None)
    sequences = state["card"].get("sequences", {})
    for label, names in sequences.items():
        kinds = {kind_of_series(name) for name in names}
        sequences[label] = sorted(kinds - {""})


def _estimate_from_1_to_2(old: State) -> State:
    """In format 1, `patients` and `events` counted rows, and the counts of patients could be absent."""
    rows = old["patients"]
    rows_with_the_rarer_outcome = min(old["events"], rows - old["events"])
    return {
        "split": old["split"],
        "rows": rows,
        "patients": old.get("distinct_patients") or rows,
        "rows_by_stratum": [rows - old["events"], old["events"]],
        "fewest_in_a_stratum": old.get("fewest_with_an_outcome") or rows_with_the_rarer_outcome,
        "measure_name": "AUC",
        "chance": 0.5,
        "value": old["auc"],
        "low": old["auc_low"],
        "high": old["auc_high"],
        "further": {"sensitivity": old["sensitivity"], "specificity": old["specificity"]},
    }


_UPGRADES = {1: _from_1_to_2}
