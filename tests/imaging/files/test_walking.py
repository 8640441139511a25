import shutil
import zipfile
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radnest.imaging.files import archives
from radnest.imaging.files.walking import walk
from tests.imaging.scan_files import zipped

FILES = ["P1/a", "P1/a.b", "P1/a0/c", "P1/b/c", "P1/b/d", "P1 x/a", "P1.5/a", "P10/a", "P2/é", "top"]


def written(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return folder


def read(root, members=()):
    found = {}
    for entry in walk(root, members):
        with entry.open() as stream:
            found[entry.name] = stream.read().decode()
    return found


@pytest.fixture(scope="module", params=["folder", "zip"])
def cohort(request, tmp_path_factory):
    place = tmp_path_factory.mktemp("walk")
    zipped(written(place / "plain", FILES), written(place / "all", FILES) / "P2/in.zip")
    return place / "all" if request.param == "folder" else zipped(place / "all", place / "all.zip")


EVERYTHING = {prefix + name: name for prefix in ("", "P2/in.zip/") for name in FILES}
PLACES = sorted({str(part) for name in EVERYTHING for part in (Path(name), *Path(name).parents[:-1])})


@settings(derandomize=True, deadline=None, max_examples=60)
@given(members=st.lists(st.sampled_from([*PLACES, "P", "P3/a", "../plain"]), min_size=1, max_size=3))
def test_members_give_exactly_the_files_at_or_below_them(cohort, members):
    below = tuple(f"{member}/" for member in members)
    assert read(cohort, members) == {
        name: text for name, text in EVERYTHING.items() if f"{name}/".startswith(below)
    }


def test_one_patient_is_reached_without_listing_the_cohort(tmp_path, monkeypatch):
    folder, listed, iterdir = written(tmp_path, FILES), [], Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda path: listed.append(path) or iterdir(path))
    assert list(read(folder, ["P1/b", "P2/é"])) == ["P1/b/c", "P1/b/d", "P2/é"]
    assert listed == [folder / "P1/b"]


def test_a_zip_in_a_zip_is_listed_and_copied_once_for_all_its_patients(tmp_path, monkeypatch):
    inner = zipped(written(tmp_path / "plain", FILES), tmp_path / "outer/in.zip")
    outer, work = zipped(inner.parent, tmp_path / "all.zip"), []
    for owner, name in ((zipfile.ZipFile, "infolist"), (shutil, "copyfileobj")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, real=real: work.append(real.__name__) or real(*given))
    for name in FILES:
        assert read(outer, [f"in.zip/{name}"]) == {f"in.zip/{name}": name}
    assert work == ["infolist", "copyfileobj", "infolist"]


def test_a_replaced_zip_is_listed_anew(tmp_path):
    for number, names in enumerate([["P1/a"], ["P1/b", "P2/a"]]):
        archive = zipped(written(tmp_path / str(number), names), tmp_path / "all.zip")
        assert list(read(archive)) == names


def test_no_file_stays_open(tmp_path, monkeypatch):
    def open_files_after(root):
        read(root)
        return psutil.Process().num_fds()

    inner = zipped(written(tmp_path / "plain", FILES), tmp_path / "outer/in.zip")
    outer = zipped(inner.parent, tmp_path / "all.zip")
    archives._remembered_index.cache_clear()
    before = psutil.Process().num_fds()
    assert (open_files_after(inner), open_files_after(outer)) == (before, before + 1)
    monkeypatch.setattr(archives, "_REMEMBERED_SECONDS", 0)
    read(outer)
    archives._forgetting_timer.join()
    assert psutil.Process().num_fds() == before


def test_a_member_is_found_as_the_zip_spells_it(tmp_path):
    inner = zipped(written(tmp_path / "plain", ["a"]), tmp_path / "in.zip")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("P1//in.zip", inner.read_bytes())
    for member in ("P1", "P1//in.zip", "P1//in.zip/a"):
        assert read(tmp_path / "all.zip", [member]) == {"P1//in.zip/a": "a"}
