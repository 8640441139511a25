"""DICOM is stripped in Chromium: what the kernel receives names nobody, and measures the same."""

import gzip
import io
import random
import shutil
import tarfile
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from playwright.sync_api import expect
from pydicom import Dataset, dcmread, uid

import radnest
from radnest.imaging.dicom.export import read_export
from radnest.imaging.dicom.kept_fields import kept_keywords
from radnest.imaging.dicom.registration import Registrations
from radnest.imaging.files.filenames import may_be_dicom
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.files.sources import Source
from radnest.imaging.outlines.canvas import Canvas
from tests.browser import planting
from tests.browser.planting import EVERYTHING, NAME, PLANTED, contents_of_messages, plant_in, planted_in
from tests.browser.test_bridge import BAD_LINE, PANEL, contents, set_trouble
from tests.browser.working import User
from tests.imaging.dicom_files import (
    FRAME,
    edit,
    write,
    write_export,
    write_registration,
    write_rtstruct,
    write_series,
)
from tests.imaging.pet_files import tracer, write_pet
from tests.imaging.scan_files import grey, placed

pytestmark = [pytest.mark.browser, pytest.mark.slow]

# Every message that reaches the kernel passes here, whichever widget or cell it is for.
LOG_MESSAGES = """
import base64
session = get_ipython().kernel.session

def log_and_read(frames, *arguments, **options):
    with open("messages.log", "ab") as log:
        log.write(b" ".join(base64.b64encode(bytes(frame)) for frame in frames) + b"\\n")
    return type(session).deserialize(session, frames, *arguments, **options)

session.deserialize = log_and_read
"""
WAYS_OF_SAVING = {
    "explicit": Dataset.save_as,
    "implicit": planting.in_syntax(uid.ImplicitVRLittleEndian),
    "big-endian": planting.in_syntax(uid.ExplicitVRBigEndian),
    "deflated": planting.in_syntax(uid.DeflatedExplicitVRLittleEndian),
    "compressed": planting.compressed,
    "bare": planting.bare,
    "undefined-explicit": planting.with_undefined_lengths(uid.ExplicitVRLittleEndian),
    "undefined-implicit": planting.with_undefined_lengths(uid.ImplicitVRLittleEndian),
    "unknown": planting.with_unknown_sequences,
}


class Uploader(User):
    def __init__(self, notebook, folder):
        super().__init__(notebook.page)
        self.folder, self.log, self.count = folder, folder / "messages.log", 0

    def upload(self, *paths):
        """Give the folder in which the files have arrived."""
        self.drop("files", *paths)
        self.count += 1
        self.sees(f"Number {self.count} has arrived")
        last = max(self.folder.glob("uploads/upload-*"))
        return last / "your upload" if (last / "your upload").exists() else last

    def received(self, planted=PLANTED):
        return planted_in(contents_of_messages(self.log), planted)


@pytest.fixture(scope="module")
def notebook(jupyter):
    with jupyter.open(jupyter.write("stripping/box.ipynb", LOG_MESSAGES + PANEL), BAD_LINE) as opened:
        yield opened


@pytest.fixture
def user(jupyter, notebook):
    set_trouble(notebook, {})
    notebook.run_cell(0)
    user = Uploader(notebook, jupyter.folder / "stripping")
    user.wait()
    assert notebook.errors() == []
    user.log.write_bytes(b"")
    return user


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def zipped(folder):
    """Replace a folder by a ZIP of it."""
    archive = Path(shutil.make_archive(folder, "zip", folder))
    shutil.rmtree(folder)
    return archive


def features(scan, mask=None, **choices):
    with warnings.catch_warnings(action="ignore"):
        return radnest.measure(scan, mask, **choices)


def all_that_is_read(path):
    """Every series with its voxels, geometry, SUV and remarks, and every structure painted on the last."""
    with tempfile.TemporaryDirectory() as scratch:
        files = Source.at(path).unpack(Path(scratch) / "files")
        dicom = {name: file for name, file in files.items() if may_be_dicom(name)}
        inventory = read_export(dicom, Registrations())
        assert inventory.series
        read = {"damaged": inventory.damaged}
        for series in inventory.series:
            scan = (series.read_suv or series.read)()
            image = scan.image
            geometry = (image.GetOrigin(), image.GetSpacing(), image.GetDirection())
            facts = (series.modality, series.day, scan.acquisition, *scan.notes, *scan.flags)
            read[series.name] = (sitk.Hash(image), geometry, facts)
        for structure in inventory.structures:
            canvas = Canvas(scan)
            structure.paint(canvas)
            read["structure", structure.name] = hash(canvas.voxels.tobytes())
    return read


def test_nothing_planted_reaches_the_kernel_and_the_features_are_the_same(user, tmp_path):
    cohort = tmp_path / "cohort"
    for way, save in WAYS_OF_SAVING.items():
        plant_in(files_in(write_export(cohort / way, PatientID=way)), save)
        assert all(planted_in([path.read_bytes()]) == PLANTED for path in files_in(cohort / way))
    shutil.copytree(cohort, tmp_path / "packed")
    zipped(tmp_path / "packed" / "deflated")
    zipped(tmp_path / "packed" / "bare" / "MR")
    packed = zipped(tmp_path / "packed")
    assert planted_in([packed.read_bytes()]) == PLANTED

    arrived = user.upload(cohort, packed)
    user.sees(f"stripped from {2 * len(files_in(cohort))} DICOM files")
    assert user.received() == set()
    assert user.received({b"t1_mprage"})  # So the search does see into the files that were sent.

    expected = features(cohort / "explicit")
    for way in WAYS_OF_SAVING:
        assert all_that_is_read(arrived / "cohort" / way) == all_that_is_read(cohort / way)
        for path in files_in(arrived / "cohort" / way):
            assert {element.keyword for element in dcmread(path).iterall()} <= set(kept_keywords())
    found = find_patients(arrived / "packed.zip")
    assert [pair.id for pair in found.pairs] == sorted(WAYS_OF_SAVING)
    assert find_patients(packed).identified
    assert not found.identified
    for patient in ("cohort/implicit", "packed.zip/deflated.zip", "packed.zip/bare"):
        pd.testing.assert_series_equal(
            features(arrived / patient), expected, check_exact=True, check_names=False
        )


def test_the_search_finds_what_is_planted_in_files_that_go_as_they_are(user, tmp_path):
    """The control: with one byte before it, a file is not DICOM, and is sent whole."""
    (path,) = write_series(tmp_path / "source")[:1]
    plant_in([path])
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "shifted").write_bytes(b"-" + path.read_bytes())
    user.upload(zipped(tmp_path / "other"))
    assert user.received() == PLANTED


def test_suv_registration_and_pairing_work_as_before(user, tmp_path):
    cohort = tmp_path / "cohort"
    suv = sitk.Cast(placed(grey()), sitk.sitkFloat32) / 100

    def add_private(creator, group, offset, kind, value):
        return lambda dataset: dataset.private_block(group, creator, create=True).add_new(offset, kind, value)

    philips = write_pet(cohort / "a", suv, per_suv=2000, Units="CNTS", PatientID="7001")
    edit(philips, add_private("SOMEONE ELSE", 0x7053, 0x00, "LO", EVERYTHING))
    edit(philips, add_private("Philips PET Private Group", 0x7053, 0x00, "DS", "0.0005"))
    untimed = tracer(RadiopharmaceuticalStartTime=None)
    ge = write_pet(cohort / "b", suv, RadiopharmaceuticalInformationSequence=untimed, PatientID="7002")
    edit(ge, add_private("GEMS_PETD_01", 0x0009, 0x3B, "DT", "20240305091700"))
    edit(ge, add_private("GEMS_PETD_01", 0x0009, 0x02, "LO", EVERYTHING))
    write_series(cohort / "c", PatientID="7003", PatientWeight=80)
    shift = np.eye(4)
    shift[0, 3] = 2
    write_registration(cohort / "c" / "REG", "1.9", FRAME, shift)
    for folder, number, frame in [("a", "7001", FRAME), ("b", "7002", FRAME), ("c", "7003", "1.9")]:
        write_rtstruct(cohort / folder / "RS", frame=frame)
        edit(files_in(cohort / folder), lambda dataset, number=number: dataset.update({"PatientID": number}))
    plant_in(files_in(cohort))
    for name in ("Quillfeather^Ottoline", "Quillfeather^Oswald"):  # Only their names tell these two apart.
        write_series(tmp_path / "mixed", prefix=name[-3:], PatientID="", PatientName=name)
        write_rtstruct(tmp_path / "mixed" / f"RS{name[-3:]}", PatientID="", PatientName=name)

    arrived = user.upload(cohort, tmp_path / "mixed")
    assert user.received() == set()
    for folder in "abc":
        assert all_that_is_read(arrived / "cohort" / folder) == all_that_is_read(cohort / folder)
    assert "PatientWeight" not in dcmread(arrived / "cohort/c/IM001")
    sheet_ids = ["7001", "7002", "7003"]
    assert [pair.id for pair in find_patients(arrived / "cohort", sheet_ids).pairs] == sheet_ids
    assert len(find_patients(arrived / "mixed").pairs) == len(find_patients(tmp_path / "mixed").pairs) == 2
    user.sees("2 patients have a name but no patient ID")


def test_a_name_typed_into_a_description_is_hidden_in_any_character_set(user, tmp_path):
    cases = {
        "ISO_IR 101": ("Garcia-Lopez^Ana", "GTV_Lopez", "GTV_*"),
        "ISO_IR 6": (NAME, "GTV QUILLFEATHER 23.08.1947", "GTV * *"),
        "ISO_IR 100": ("Müller^Ell", "MÜLLER Ell cerebellum Ödem", "* * cerebellum Ödem"),
        "ISO_IR 144": ("Иванов^Пётр", "опухоль ИВАНОВ", "опухоль *"),
        "ISO_IR 192": ("山田^太郎", "腫瘍山田", "腫瘍*"),
        "GB18030": ("王^小东", "GTV 王小东", "GTV **"),
        "\\ISO 2022 IR 87": ("Yamada^Tarou=山田^太郎", "GTV 山田", "GTV *"),
        "\\ISO 2022 IR 149": ("Hong^Gildong=홍^길동", "GTV 홍길동", "GTV **"),
    }
    for number, (characters, (name, typed, _)) in enumerate(cases.items()):
        header = {"SpecificCharacterSet": characters, "PatientName": name, "PatientBirthDate": planting.BORN}
        write_rtstruct(tmp_path / "typed" / str(number), {typed: []}, SeriesDescription=typed, **header)
    arrived = user.upload(tmp_path / "typed")
    for path, (_, _, shown) in zip(files_in(arrived), cases.values(), strict=True):
        dataset = dcmread(path)
        assert (dataset.SeriesDescription, dataset.StructureSetROISequence[0].ROIName) == (shown, shown)


def test_of_a_hospitals_disc_only_scans_outlines_and_sheets_are_sent(user, tmp_path):
    disc = write_export(tmp_path / "disc")
    sitk.WriteImage(placed(grey()), disc / "mask.nii.gz")
    pd.DataFrame({"id": [1]}).to_excel(disc / "sheet.xlsx")
    wanted = {path.relative_to(disc) for path in files_in(disc)}
    plant_in([disc / "RS.dcm", *files_in(disc / "MR")])
    whole = (disc / "MR" / "IM001").read_bytes()

    unused = [write(disc / kind, uid.RTPlanStorage, Modality=kind) for kind in ("SR", "DOC", "RTPLAN")]
    unused.append(write(disc / "DICOMDIR", uid.MediaStorageDirectoryStorage))
    unused.append(write(disc / "screen", uid.SecondaryCaptureImageStorage, Modality="CT", Rows=2, Columns=2))
    shutil.copy(disc / "MR" / "IM001", disc / "burned")
    edit([disc / "burned"], lambda dataset: dataset.update({"BurnedInAnnotation": "YES"}))
    plant_in([path for path in unused if path.name != "DICOMDIR"])
    for name in ("index.htm", "README.TXT", "viewer/patients", "viewer/report.pdf", ".DS_Store"):
        (disc / name).parent.mkdir(exist_ok=True)
        (disc / name).write_text(EVERYTHING)
    zipped(disc / "viewer")
    (disc / "cut-header").write_bytes(whole[:601])
    (disc / "cut-pixels").write_bytes(whole[:-500])
    (disc / "slice.dcm.gz").write_bytes(gzip.compress(whole))
    with tarfile.open(disc / "series.tar.gz", "w:gz") as archive:
        archive.add(disc / "MR", "MR")
    (disc / "series.7z").write_bytes(b"7z\xbc\xaf\x27\x1c" + whole)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("slice", whole)
        archive.getinfo("slice").flag_bits |= 1
    (disc / "locked.zip").write_bytes(stream.getvalue())
    (disc / "cut.zip").write_bytes(stream.getvalue()[:-100])

    arrived = user.upload(disc) / "disc"
    assert user.received() == set()
    assert set(contents(arrived)) == wanted | {Path("viewer.zip")}
    assert zipfile.ZipFile(arrived / "viewer.zip").namelist() == []
    for name in ("sheet.xlsx", "mask.nii.gz"):
        assert (arrived / name).read_bytes() == (disc / name).read_bytes()
    user.sees("Sent unchanged: 2 other files.")
    user.sees("screenshots: disc/DICOMDIR, disc/DOC, disc/RTPLAN, disc/SR and disc/screen.")
    user.sees("nor sheet: disc/README.TXT, disc/index.htm, disc/viewer.zip/")
    user.sees("Not sent: disc/cut-header and disc/cut-pixels. A damaged")
    user.sees("Not sent: disc/burned. The header says")
    user.sees("Not sent: disc/series.7z, disc/series.tar.gz and disc/slice.dcm.gz. An archive")
    user.sees("Not sent: disc/locked.zip. A ZIP with a password")
    user.sees("Not sent: disc/cut.zip. The browser cannot open")
    user.shoot("stripped")

    user.drop("files", disc / "locked.zip")
    expect(user.app).not_to_contain_text("cut-header")
    user.sees("Not sent: locked.zip.")
    expect(user.app).not_to_contain_text("Number 2")


def test_files_without_dicom_arrive_as_they_are(user, tmp_path):
    folder = tmp_path / "given"
    (folder / "bundle").mkdir(parents=True)
    for name in ("sheet.xlsx", "bundle/summary.xlsx"):
        pd.DataFrame({"id": [1]}).to_excel(folder / name)
    (folder / "bundle" / "README.txt").write_text("A model")
    (folder / "bundle" / "._old.zip").write_bytes(b"\0\x05\x16\x07" + bytes(100))
    shutil.copy(zipped(folder / "bundle"), folder / "model.radnest")
    (folder / "sheet.csv.gz").write_bytes(gzip.compress(b"id,age\n1,50\n"))
    (folder / "voxels.raw").write_bytes(np.array([8, 5, 4, 0, 9, 7, 8, 3] * 100, "<i2").tobytes())
    (folder / "notes.txt").write_text("Notes")
    assert contents(user.upload(folder) / "given") == contents(folder)
    expect(user.app).not_to_contain_text("Not sent")


def test_a_zip_of_large_files_goes_on_where_it_stopped(notebook, user, tmp_path):
    (path,) = write_series(tmp_path / "large")[:1]
    pixels = random.Random(0).randbytes(20 * 256 * 1024)
    edit([path], lambda dataset: dataset.update({"PixelData": pixels, "ICCProfile": bytes(300_000)}))
    plant_in([path])
    archive = zipped(tmp_path / "large")
    set_trouble(notebook, {16: "dead"})
    user.drop("files", archive)
    notebook.page.wait_for_function("dead")
    set_trouble(notebook, {})
    notebook.run_cell(0)
    user.wait()

    arrived = user.upload(archive)
    assert notebook.page.evaluate("chunks") < 12
    stripped = zipfile.Path(arrived / "large.zip", path.name).read_bytes()
    assert dcmread(io.BytesIO(stripped)).PixelData == pixels
    assert user.received() == set()


def test_real_exports_read_the_same(user, shared):
    data = shared / "data"
    exports = [
        *data.glob("dicom_variants/*/001"),
        *data.glob("suv_reference/*.zip"),
        *data.glob("sts_*/*.zip"),
    ]
    exports += [data / "sts_mr_dicom_rtstruct", data / "qin_prostate_dicom_seg", data / "dcmqi_seg"]
    arrived = user.upload(*{data / export.relative_to(data).parts[0] for export in exports})
    for export in exports:
        assert all_that_is_read(arrived / export.relative_to(data)) == all_that_is_read(export), export
