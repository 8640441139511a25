"""The cell runs in an empty Python environment, with the real pip and a cut-down copy of the project."""

import json
import shutil
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path

import packaging
import pip
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from radnest.app.hosts import colab
from tests.app import colab_stand_in, wheels
from tools.make_notebooks import setup_code

pytestmark = pytest.mark.slow

REQUIREMENTS = Path(__file__).parents[2] / "requirements.txt"
ASKS = "Download radnest's newest ZIP"
GIVES_UP = "radnest is not set up yet"
RUNNER = """
import json, sys
from pathlib import Path
from colab_stand_in import Colab
given = json.loads(sys.argv[1])
colab = Colab(given["mount_point"], given["cloud"], given["allow_drive"])
colab.chosen = {Path(path).name: Path(path).read_bytes() for path in given["chosen"]}
if given["on_colab"]:
    sys.modules.update(colab.modules())
names = {"use_drive": given["use_drive"]}
try:
    with colab.cell():
        exec(given["cell"], names)
except RuntimeError as error:
    print(*error._render_traceback_())
colab.flush_and_unmount()
assert colab.violations == []
print("use_drive:", names["use_drive"], "mounts:", colab.mounts)
"""


def project(folder, version):
    package = folder / "helpers" / "radnest"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(f"__version__ = {version!r}")
    (folder / "VERSION").write_text(version)
    shutil.copy(wheels.__file__, folder)
    backend = '[build-system]\nrequires = []\nbuild-backend = "wheels"\nbackend-path = ["."]'
    (folder / "pyproject.toml").write_text(backend)
    return folder


def zipped(folder, version):
    """The project as GitHub packs it, and as a browser names a second download."""
    project(folder / f"zipped-{version}" / "radnest-main", version)
    return shutil.make_archive(folder / f"radnest-main ({version})", "zip", folder / f"zipped-{version}")


def repository(folder, version):
    project(folder, version)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "Start"]):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)
    return folder.as_uri()


class Machine:
    """A runtime with only what a kernel brings. The machines of one test share a Drive, ``cloud``."""

    def __init__(self, tmp_path, name="first"):
        self._folder, self._cloud = tmp_path / name, tmp_path / "cloud"
        self.work = self._folder / "content"
        self.work.mkdir(parents=True)
        venv.create(self._folder / "python", symlinks=True)
        (self._folder / "tools").mkdir()
        for tool in (
            Path(pip.__file__).parent,
            Path(packaging.__file__).parent,
            Path(colab_stand_in.__file__),
        ):
            (self._folder / "tools" / tool.name).symlink_to(tool)

    def run(self, repository="", needed="1", **changes):
        given = {"on_colab": True, "use_drive": True, "allow_drive": True, "chosen": []} | changes
        given["cell"] = setup_code(repository, needed)
        given |= {"mount_point": str(colab.MOUNT_POINT), "cloud": str(self._cloud)}
        places = {"PYTHONPATH": str(self._folder / "tools"), "TMPDIR": str(self._folder)}
        command = [self._folder / "python/bin/python", "-c", RUNNER, json.dumps(given)]
        environment = wheels.offline_pip() | places
        done = subprocess.run(command, cwd=self.work, env=environment, capture_output=True, text=True)
        assert done.stderr == ""
        return done.stdout


@pytest.fixture(autouse=True)
def mount_point(monkeypatch, tmp_path):
    monkeypatch.setattr(colab, "MOUNT_POINT", tmp_path / "drive")


def test_the_zip_is_asked_for_once_and_again_when_a_notebook_needs_a_newer_one(tmp_path):
    first = Machine(tmp_path)
    assert "radnest 1 is ready" in first.run(chosen=[zipped(tmp_path, "1")])
    assert [path.name for path in (tmp_path / "cloud").iterdir()] == ["radnest-software.zip"]
    assert "Installing" not in first.run()

    said = Machine(tmp_path, "second").run(needed="2", chosen=[zipped(tmp_path, "10")])
    assert said.index("needs radnest 2 or later, but found only 1") < said.index(ASKS)
    assert "radnest 10 is ready" in said

    said = Machine(tmp_path, "third").run(needed="2")
    assert "radnest 10 is ready" in said
    assert ASKS not in said


def test_the_repository_comes_before_the_kept_copy_which_serves_when_it_is_unreachable(tmp_path):
    (tmp_path / "cloud").mkdir()
    shutil.copy(zipped(tmp_path, "1"), tmp_path / "cloud" / "radnest-software.zip")
    assert "radnest 2 is ready" in Machine(tmp_path).run(repository(tmp_path / "repository", "2"))
    said = Machine(tmp_path, "second").run((tmp_path / "gone").as_uri())
    assert "That failed" in said
    assert "radnest 1 is ready" in said


def test_a_damaged_copy_is_not_called_ready_and_is_replaced(tmp_path):
    archive, kept = Path(zipped(tmp_path, "3")), tmp_path / "cloud" / "radnest-software.zip"
    kept.parent.mkdir()
    kept.write_bytes(archive.read_bytes()[:-30])
    machine = Machine(tmp_path)
    said = machine.run()
    assert "The installer said" in said
    assert GIVES_UP in said
    assert "is ready" not in said
    assert "radnest 3 is ready" in machine.run(chosen=[str(archive)])
    assert kept.read_bytes() == archive.read_bytes()


def test_local_jupyter_takes_a_checkout_around_it_and_then_a_newer_zip_beside_it(tmp_path):
    project(tmp_path / "checkout", "4")
    machine = Machine(tmp_path, "checkout/notebooks")
    (machine.work / "radnest").mkdir()  # This can be imported, yet is not the package.
    assert "radnest 4 is ready" in machine.run(on_colab=False)
    zipped(machine.work, "5")
    said = machine.run(on_colab=False, needed="5")
    assert "found only 4" in said
    assert "radnest 5 is ready" in said


@pytest.mark.parametrize("inside", [".", "results"])
def test_nothing_is_installed_or_imported_from_a_study(tmp_path, inside):
    machine = Machine(tmp_path)
    study = project(machine.work / "study", "6")
    (study / "protocol.yaml").touch()
    machine.work = study / inside
    shutil.copytree(study / "helpers" / "radnest", machine.work / "radnest")
    zipped(machine.work, "6")
    said = machine.run(on_colab=False)
    assert "Installing" not in said
    assert "outside any study" in said
    assert GIVES_UP in said


def test_drive_is_asked_for_only_if_wanted_and_a_refusal_is_remembered(tmp_path):
    machine = Machine(tmp_path)
    assert "use_drive: False mounts: 0" in machine.run(use_drive=False)
    said = machine.run(allow_drive=False, chosen=[zipped(tmp_path, "1")])
    assert "radnest 1 is ready" in said
    assert "use_drive: False mounts: 1" in said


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
