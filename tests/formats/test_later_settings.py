"""A stored study stays finished under a later release that has more settings and another classifier."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import radnest

VERSIONS = sorted(Path(__file__).parent.glob("v*"))
EXTENDED = {
    "scans.py": "ScanSettings",
    "measuring.py": "PreparationSettings|ExtractionSettings",
    "learning.py": "ModelSettings|ValidationSettings",
    "models.py": "Learner",
    "whole.py": "Protocol",
}
KEPT = ["features.csv", "split.csv", "cohort.csv", "test_log.csv", "results/predictions.csv", "model.radnest"]
RUN = """
import json, sys
from tests.studies import opened
study, watch = opened(sys.argv[1])
study.run(sys.argv[2])
print(json.dumps(watch.jobs))
"""


@pytest.fixture(scope="module")
def later_release(tmp_path_factory):
    """The folder of a copy of the package, changed as a later release might change it."""
    package = tmp_path_factory.mktemp("later") / "radnest"
    shutil.copytree(Path(radnest.__file__).parent, package)
    for name, classes in EXTENDED.items():
        path = package / "protocol" / name
        heading = rf'class ({classes})\(\w+\):\n    """.*?"""\n'
        source, count = re.subn(heading, r"\g<0>    later: int = 7\n", path.read_text("utf-8"), flags=re.S)
        assert count == len(classes.split("|"))
        path.write_text(source, "utf-8")

    (package / "classifiers/later.py").write_text(
        "from dataclasses import replace\n"
        "from radnest.classifiers import ridge\n"
        "CLASSIFIER = replace(ridge.CLASSIFIER, name='later_classifier')\n"
    )
    registry = package / "classifiers/registry.py"
    registry.write_text(registry.read_text("utf-8").replace('"tabpfn",', '"tabpfn", "later",'), "utf-8")
    return package.parent


def run_with(release, folder, until):
    paths = os.pathsep.join([str(release), str(Path(__file__).parents[2])])
    command = [sys.executable, "-c", RUN, str(folder), until]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.slow
@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_nothing_is_prepared_measured_or_trained_again(later_release, version, tmp_path):
    shutil.unpack_archive(version / "study.zip", tmp_path)
    before = {name: (tmp_path / name).read_bytes() for name in KEPT}
    assert run_with(later_release, tmp_path, "report") == {}
    protocol = (tmp_path / "protocol.yaml").read_text()
    assert protocol.count("later: 7") >= 7 and "later_classifier" in protocol
    assert {name: (tmp_path / name).read_bytes() for name in KEPT} == before
    assert (tmp_path / "report.html").is_file() and not (tmp_path / "previous").exists()

    # A model that is lost is made again from the stored folds, and that is no new scoring of the test set.
    (tmp_path / "model.radnest").unlink()
    assert run_with(later_release, tmp_path, "train") == {}
    assert (tmp_path / "test_log.csv").read_bytes() == before["test_log.csv"]
