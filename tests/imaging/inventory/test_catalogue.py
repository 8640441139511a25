"""A catalogue gives the choice that the files themselves would give, and names nobody."""

import pytest

from radnest.errors import InputError
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.catalogue import choose_from, take_catalogue
from radnest.imaging.loading import load_case
from radnest.protocol.scans import ScanSettings
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series

HEADER = {"PatientName": "Quixley^Zeb"}


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    write_series(folder / "a", SeriesDescription="T1 Quixley", SeriesInstanceUID="1.2.3.41", **HEADER)
    write_series(folder / "b", SeriesDescription="Ax T2 tse", SeriesInstanceUID="1.2.3.42", **HEADER)
    structures = {name: ball(CENTRE, 6, 1.5) for name in ("GTV 1", "GTV 2", "TV Zeb")}
    write_rtstruct(folder / "RS.dcm", structures, **HEADER)
    return Source.at(folder)


def test_a_catalogue_holds_no_identifier(export):
    text = take_catalogue(export, export, "salt").model_dump_json().lower()
    assert "quixley" not in text and "zeb" not in text and "1.2.3" not in text


@pytest.mark.parametrize("sequence", ["", "T1", "t2w", "quixley", "t1_quixley", "flair|tse", "MR", "flair"])
@pytest.mark.parametrize("structure", [(), ("gtv1",), ("GTV*",), ("tv_zeb", "GTV 2"), ("PTV",)])
def test_it_chooses_as_the_files_do(export, sequence, structure):
    settings = ScanSettings(sequence=sequence, structure=structure)
    choice = choose_from(take_catalogue(export, export, "salt"), settings, export, export)
    try:
        case = load_case(export, export, settings)
    except InputError as error:
        assert choice.names is None and choice.refusal == str(error)
        return
    assert choice.names["sequence"] == [[case.acquisition["sequence"], 1]]
    assert [name for name, _ in choice.names["structure"]] == sorted(case.structure.split(" + "))
    assert set(choice.notes) <= set(case.notes) and set(choice.flags) <= set(case.flags)
