import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("radnest", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("radnest")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference values that lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        reason = "the public test data (../shared) is absent"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return folder


@pytest.fixture(scope="session")
def small_cohort(tmp_path_factory):
    from radnest.examples.synthetic import write_cohort

    return write_cohort(tmp_path_factory.mktemp("cohort"), patients=60)


@pytest.fixture(scope="session")
def trained_folder(small_cohort, tmp_path_factory):
    """A study of the small synthetic cohort, run as far as the model. Tests must not change it."""
    from tests.studies import QUICK, opened

    study, _ = opened(tmp_path_factory.mktemp("trained") / "study", {**QUICK, "split.test_share": 0.15})
    study.use_table(small_cohort.table)
    study.add_scans(small_cohort.scans)
    study.run("train")
    return study.folder.path


@pytest.fixture
def trained_copy(trained_folder, tmp_path):
    return Path(shutil.copytree(trained_folder, tmp_path / "study"))
