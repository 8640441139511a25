"""A study's patients under another preset, in a folder of its own, so that the study stays as it is."""

from radnest.errors import InputError
from radnest.protocol import Protocol
from radnest.protocol.files import load_preset
from radnest.study.records.split import SPLIT
from radnest.study.store.tables import read_table
from radnest.study.study import Study

FOLDER = "published_workflows"


def beside(source: Study, preset: str) -> Study:
    """The study in which that preset is run for this one, with the preset's own settings."""
    study = Study(source.folder.path / FOLDER / preset, source.workers)
    study.protocol = load_preset(preset)
    return study


def under_preset(source: Study, preset: str) -> Study:
    """On the source's files. Its test patients are left out, since trying workflows would use them up."""
    copy = beside(source, preset)
    known = copy.inputs.scans
    copy.set(_about_the_cohort(source.protocol))
    copy.inputs = source.inputs.but(table=None, volumes=None, scans=(), second_masks="")
    if source.inputs.second_masks:
        copy.use_second_masks(source.folder.locate(source.inputs.second_masks))
    copy.use_table(source.table_path)
    copy.use_volumes(source.volumes_path)
    for path in map(source.folder.locate, source.inputs.scans):
        if not path.exists() and str(path) not in known:
            raise InputError(
                f"Another workflow prepares the scans in its own way, but {path} is no longer there. "
                "Give the study its scans again in 01_preprocess."
            )
        copy.inputs = copy.inputs.but(scans=(*copy.inputs.scans, str(path)))
    for patient in spared(source):
        copy.exclude(patient, "In the main study's test set.")
    return copy


def spared(source: Study) -> list[str]:
    if not (source.folder.path / SPLIT).is_file():
        return []
    split = read_table(source.folder, SPLIT)
    return list(split.loc[split["split"] == "test", "id"])


def _about_the_cohort(protocol: Protocol) -> dict[str, object]:
    """How the sheet is read and the outcome defined, and the outline and series that the user chose."""
    usual = Protocol().flat()
    return {
        key: value
        for key, value in protocol.flat().items()
        if key.startswith(("table.", "endpoint.")) or (key.startswith("scans.") and value != usual[key])
    }
