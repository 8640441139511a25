"""No run loses a file that the user edited, or leaves anything of an earlier run among its results."""

import errno
import io
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest

from radnest.errors import InputError
from radnest.study.sharing.bundle import write_bundle
from radnest.study.sharing.results_zip import write_results_zip
from tests.studies import feature_table, opened, published, table_study

PERFORMANCE = "results/performance.csv"


@pytest.fixture
def folder(tmp_path):
    table_study(tmp_path / "study", feature_table(), {"split.test_share": 0.2})[0].run("train")
    return tmp_path / "study"


def run(folder, changes=None, until="train"):
    study, watch = opened(folder, changes)
    study.run(until)
    return watch


def where(folder, content):
    """Give the names of the files that have this content."""
    paths = [path for path in folder.rglob("*") if path.is_file() and path.read_bytes() == content]
    return [path.relative_to(folder).as_posix() for path in paths]


@pytest.mark.slow
def test_an_edited_report_is_kept_beside_the_new_one_and_is_not_shared(folder):
    run(folder, until="report")
    before = published(folder)
    document = docx.Document(folder / "report.docx")
    document.add_paragraph("My discussion")
    document.save(folder / "report.docx")
    book = openpyxl.load_workbook(folder / "results/tables.xlsx")
    book.active["H1"] = "Mrs Smith"
    book.save(folder / "results/tables.xlsx")
    edited = (folder / "report.docx").read_bytes()

    study, watch = opened(folder)
    with zipfile.ZipFile(write_results_zip(study)) as archive:
        assert {"report.html", "report.docx", "results/tables.xlsx"} <= set(archive.namelist())
        shared = docx.Document(io.BytesIO(archive.read("report.docx")))
    assert shared.paragraphs[-1].text != "My discussion"
    with zipfile.ZipFile(write_bundle(study, folder.parent)) as archive:
        assert archive.read("results/tables.xlsx") == before["results/tables.xlsx"]

    findings = study.run()
    (kept,) = where(folder, edited)
    assert kept.startswith("report_edited_") and kept in " ".join(findings["report"])
    assert published(folder).items() >= before.items()
    assert watch.jobs == {} and not (folder / "previous").exists()


def test_edits_outlast_any_number_of_runs_also_in_previous(folder):
    edits = []
    for seed in (1, 2, 3):
        for name in (PERFORMANCE, "cohort.csv", f"previous/{PERFORMANCE}"):
            if (folder / name).exists():
                edits.append(f"My note on {name}, {seed}\n".encode())
                (folder / name).write_bytes(edits[-1])
        assert "performance_edited_" in " ".join(run(folder, {"seed": seed}).said)
    assert len(edits) == 8
    assert [len(where(folder, content)) for content in edits] == [1] * 8
    assert len(list(folder.rglob("*_edited_*"))) == 8
    assert (folder / "previous" / PERFORMANCE).read_text().startswith("feature_set")


def test_files_in_previous_of_which_nothing_is_known_are_kept(folder):
    (folder / "previous").mkdir()
    (folder / "previous/model.radnest").write_bytes(b"From an earlier release")
    run(folder, {"seed": 1})
    assert where(folder, b"From an earlier release")[0].startswith("previous/model_older_")


def test_an_edit_is_kept_where_the_results_have_no_spare_copy(folder):
    before = published(folder)
    (folder / "work/spare/train-results.zip").unlink()
    (folder / PERFORMANCE).write_bytes(b"My note\n")
    run(folder)
    assert published(folder).items() >= before.items() and where(folder, b"My note\n")


def test_results_saved_by_excel_mislead_nobody(folder):
    study, _ = opened(folder)
    before = study.performance()
    before.head(1).to_csv(folder / PERFORMANCE, sep=";", decimal=",", index=False)
    assert study.performance().equals(before)


def test_a_bundle_goes_with_its_model_and_the_results_zip_is_removed(folder):
    study, _ = opened(folder)
    ours = write_bundle(study).read_bytes()
    results_zip = write_results_zip(study)
    with zipfile.ZipFile(folder / "colleague.zip", "w") as archive:
        archive.writestr("model.radnest", b"Another model")
    run(folder)
    assert where(folder, ours) == ["bundle.zip"] and results_zip.exists()
    assert "Make a new bundle" in " ".join(run(folder, {"seed": 1}, "extract").said)
    assert where(folder, ours) == ["previous/bundle.zip"]
    assert (folder / "colleague.zip").exists() and not results_zip.exists()


@pytest.mark.parametrize("action", ["unlink", "replace"])
def test_a_file_that_is_open_in_excel_leaves_no_tables_of_two_runs(folder, monkeypatch, action):
    def tables():
        return {path.name: path.read_bytes() for path in (folder / "results").glob("*.csv")}

    def refuse_one_file(path, *arguments, **options):
        if folder / "results/fold_predictions.csv" in (path, *arguments):
            raise PermissionError(errno.EACCES, "in use")
        return real_action(path, *arguments, **options)

    old = tables()
    real_action = getattr(Path, action)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="open in another program"):
        patch.setattr(Path, action, refuse_one_file)
        run(folder, {"seed": 1})
    left = tables()
    run(folder)
    assert left.items() <= old.items() or left.items() <= tables().items()
    assert tables().keys() == old.keys() and tables() != old
    assert (folder / "previous" / PERFORMANCE).read_bytes() == old["performance.csv"]
