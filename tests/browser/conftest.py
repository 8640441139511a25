import os
import shutil
from importlib.util import find_spec

import pytest

from tests.browser.harness import serve


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    """Not for the whole session: while Playwright runs, no other test could start an event loop."""
    chromium = shutil.which("chromium")
    if not (chromium and find_spec("playwright") and (find_spec("jupyterlab") or find_spec("notebook"))):
        reason = "the browser tests need chromium on the PATH, Playwright, and JupyterLab or Notebook 6"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=90_000)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
        serve(tmp_path_factory.mktemp("notebooks"), tmp_path_factory.mktemp("jupyter"), browser) as server,
    ):
        yield server
