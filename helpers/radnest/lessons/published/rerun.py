"""Running a study's patients under another preset, in a folder of its own that leaves the study alone."""

from radnest.errors import InputError
from radnest.protocol import Protocol
from radnest.protocol.files import load_preset
from radnest.study.records.sides import SPLIT_FILE, read_sides
from radnest.study.study import Study

_FOLDER = "published_workflows"


def open_workflow_study(source: Study, preset: str) -> Study:
    """Open the study in which a preset is run for `source`, and give it the preset's own settings."""
    study = Study(source.folder.path / _FOLDER / preset, source.workers)
    study.protocol = load_preset(preset)
    return study


def copy_under_preset(source: Study, preset: str) -> Study:
    """Give a study that is ready to run a preset on the files and the outcome of `source`.

    The source's test patients are left out, since trying several workflows on them would use them up.
    """
    copy = open_workflow_study(source, preset)
    scans_of_earlier_run = copy.inputs.scans
    copy.set(_settings_of_cohort(source.protocol))

    # The source's paths may be relative to its own folder, so each is given to the copy anew.
    copy.inputs = source.inputs.but(table=None, further_tables=(), volumes=None, scans=(), second_masks="")
    if source.inputs.second_masks:
        copy.use_second_masks(source.folder.locate(source.inputs.second_masks))
    copy.use_table(*source.table_paths)
    copy.use_volumes(source.volumes_path)
    scans = []
    for stored_path in source.inputs.scans:
        path = source.folder.locate(stored_path)
        if not path.exists() and str(path) not in scans_of_earlier_run:
            raise InputError(
                f"Another workflow prepares the scans in its own way, but {path} is no longer there. "
                "Give the study its scans again in 01_preprocess."
            )
        scans.append(str(path))
    copy.inputs = copy.inputs.but(scans=tuple(scans))

    # The exclusions are made anew too, since the marks of the source's earlier sheets lie in its own folder.
    copy.inputs = copy.inputs.but(excluded={}, excluded_rows={})
    for name, reason in source.exclusions().reasons.items():
        copy.exclude(name, reason)
    for patient in ids_in_test_set(source):
        copy.exclude(patient, "In the main study's test set.")
    return copy


def ids_in_test_set(study: Study) -> list[str]:
    """Give the present names of a study's test rows. A study that has not been split yet has none."""
    if study.folder.read_record(SPLIT_FILE) is None:
        return []
    sides = read_sides(study.folder, study.patients().present).sides
    return list(sides.index[sides == "test"])


def _settings_of_cohort(protocol: Protocol) -> dict[str, object]:
    """Give how the sheet is read and the outcome defined, and the outline and series that the user chose."""
    defaults = Protocol().flat()
    settings = {}
    for key, value in protocol.flat().items():
        describes_sheet = key.startswith(("table.", "endpoint."))
        is_choice_of_scans = key.startswith("scans.") and value != defaults[key]
        if describes_sheet or is_choice_of_scans:
            settings[key] = value
    return settings
