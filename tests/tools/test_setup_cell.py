"""The cell runs in an empty Python environment, with the real pip and a cut-down copy of the project."""

import json
import shutil
import subprocess
import sys
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pip
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import radnest
from radnest.app.hosts import colab, setup_cell
from tests.app import colab_stand_in, wheels

pytestmark = pytest.mark.slow

REQUIREMENTS = Path(__file__).parents[2] / "requirements.txt"
RUNNER = """
import json, sys
from pathlib import Path
from colab_stand_in import Colab
given = json.loads(sys.argv[1])
colab = Colab(given["allow_drive"])
colab.chosen = {Path(path).name: Path(path).read_bytes() for path in given["chosen"]}
if given["on_colab"]:
    colab.install()
names = {"study_folder": given["study_folder"], "use_drive": True}
try:
    exec(given["cell"], names)
    from radnest.app.software import keep_copy  # as opening the study does
    keep_copy(names["_study"])
except Exception as error:
    print(*error._render_traceback_())
print("use_drive:", names["use_drive"])
"""


def project(folder, version):
    package = folder / "helpers" / "radnest"
    (package / "notebook").mkdir(parents=True)
    for name in ("errors.py", "notebook/__init__.py", "notebook/software.py"):
        shutil.copy(Path(radnest.__file__).parent / name, package / name)
    (package / "__init__.py").write_text(f"__version__ = {version!r}")
    (folder / "VERSION").write_text(version)
    shutil.copy(wheels.__file__, folder)
    backend = '[build-system]\nrequires = []\nbuild-backend = "wheels"\nbackend-path = ["."]'
    (folder / "pyproject.toml").write_text(backend)
    return folder


def repository(folder, version):
    project(folder, version)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "Start"]):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)
    return folder.as_uri()


class Machine:
    """A runtime with nothing installed. Machines of one test share a Drive."""

    def __init__(self, folder):
        self.work = folder / "content"
        self.work.mkdir(parents=True)
        self._folder = folder
        venv.create(folder / "python", symlinks=True)
        (folder / "tools").mkdir()
        for tool in (Path(pip.__file__).parent, Path(colab_stand_in.__file__)):
            (folder / "tools" / tool.name).symlink_to(tool)

    def run(self, repository="", study_folder="first", on_colab=True, allow_drive=True, chosen=()):
        given = {"study_folder": study_folder, "on_colab": on_colab, "allow_drive": allow_drive}
        given |= {"cell": setup_cell.source(repository), "chosen": chosen}
        places = {"PYTHONPATH": str(self._folder / "tools"), "TMPDIR": str(self._folder)}
        command = [self._folder / "python/bin/python", "-c", RUNNER, json.dumps(given)]
        environment = wheels.offline_pip() | places
        done = subprocess.run(command, cwd=self.work, env=environment, capture_output=True, text=True)
        assert done.stderr == ""
        return done.stdout


@pytest.fixture(autouse=True)
def studies(monkeypatch, tmp_path):
    monkeypatch.setattr(colab, "MOUNT_POINT", tmp_path / "drive")
    return tmp_path / "drive" / "MyDrive" / "radnest"


def kept(study):
    return [path.name.split("-")[1] for path in (study / "software").iterdir()]


def test_a_study_stays_on_the_version_that_the_repository_first_gave(tmp_path, studies):
    first, newer = Machine(tmp_path / "a"), repository(tmp_path / "newer", "2")
    assert "radnest 1 is ready" in first.run(repository(tmp_path / "old", "1"))
    assert kept(studies / "first") == ["1"]

    assert "Installing" not in first.run(newer, study_folder="second")
    assert kept(studies / "second") == ["1"]
    assert "radnest 1 is ready" in Machine(tmp_path / "b").run(newer)


def test_an_unreachable_repository_and_a_damaged_copy_lead_to_the_zip(tmp_path, studies):
    (studies / "first" / "software").mkdir(parents=True)
    copy = wheels.write_wheel(studies / "first" / "software", "radnest", "3", {})
    copy.write_bytes(copy.read_bytes()[:-30])
    project(tmp_path / "zipped" / "radnest-main", "3")
    archive = shutil.make_archive(tmp_path / "radnest-main (1)", "zip", tmp_path / "zipped")
    said = Machine(tmp_path / "a").run((tmp_path / "gone").as_uri(), chosen=[archive])
    assert "could not be fetched" in said
    assert "radnest 3 is ready" in said
    assert "radnest/errors.py" in zipfile.ZipFile(copy).namelist()


def test_in_a_checkout_local_jupyter_installs_that_checkout(tmp_path):
    machine = Machine(project(tmp_path / "checkout", "4") / "notebooks")
    (machine.work / "radnest").mkdir()  # importable, yet not the package
    assert "radnest 4 is ready" in machine.run(on_colab=False, study_folder=str(tmp_path / "elsewhere"))
    assert kept(tmp_path / "elsewhere") == ["4"]


@pytest.mark.parametrize("on_colab", [True, False])
def test_with_no_source_it_says_what_to_fetch(tmp_path, on_colab):
    said = Machine(tmp_path / "a").run(on_colab=on_colab, allow_drive=False)
    assert "radnest was not found. Download radnest's ZIP" in said
    assert (colab.NO_DRIVE in said) == ("use_drive: False" in said) == on_colab


def test_a_failed_install_is_not_called_ready(tmp_path, studies):
    (studies / "first" / "software").mkdir(parents=True)
    wheels.write_wheel(studies / "first" / "software", "radnest", "1", {}, requires=["absent-package"])
    said = Machine(tmp_path / "a").run()
    assert "could not be installed" in said
    assert "absent-package" in said
    assert "is ready" not in said


@pytest.fixture
def colabs_versions(shared):
    lines = (shared / "colab-constraints.txt").read_text().splitlines()
    pins = [line.split("==") for line in lines if line and not line.startswith("#")]
    return {canonicalize_name(name): version for name, version in pins}


def test_every_requirement_admits_colabs_version(colabs_versions):
    lines = [line for line in REQUIREMENTS.read_text().splitlines() if line and not line.startswith("#")]
    ranges = {canonicalize_name(wanted.name): wanted.specifier for wanted in map(Requirement, lines)}
    shared_names = ranges.keys() & colabs_versions.keys()
    assert {"numpy", "ipywidgets"} <= shared_names
    assert [name for name in shared_names if colabs_versions[name] not in ranges[name]] == []


def test_installing_over_colabs_versions_replaces_none(colabs_versions):
    here = {canonicalize_name(found.name): found.version for found in metadata.distributions()}
    if any(here[name] != colabs_versions[name] for name in here.keys() & colabs_versions.keys()):
        pytest.skip("this environment does not have Colab's versions")
    command = [sys.executable, "-m", "pip", "install", "-q", "--dry-run", "--report", "-", "-r", REQUIREMENTS]
    done = subprocess.run(command, env=wheels.offline_pip(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["install"] == []
