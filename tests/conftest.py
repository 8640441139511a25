import os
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
