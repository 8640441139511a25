import os
import shutil
from functools import partial
from importlib.util import find_spec

import pytest

from tests.browser import harness


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, no other test could start an event loop."""
    chromium = shutil.which("chromium")
    if not (chromium and find_spec("playwright") and (find_spec("jupyterlab") or find_spec("notebook"))):
        reason = "the browser tests need chromium on the PATH, Playwright, and JupyterLab or Notebook 6"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as launched:
        yield launched


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory, browser):
    folder, home = tmp_path_factory.mktemp("notebooks"), tmp_path_factory.mktemp("jupyter")
    with harness.serve(folder, home, browser) as server:
        yield server


@pytest.fixture
def open_app(tmp_path, browser):
    """``with open_app(folder) as app`` starts `radnest app` there. It logs to tmp_path/home/server.log."""
    if not find_spec("voila"):
        is_expected = os.environ.get("CI") and find_spec("jupyterlab")
        reason = "radnest app needs the lab extra"
        pytest.fail(reason) if is_expected else pytest.skip(reason)
    return partial(harness.open_app, home=tmp_path / "home", browser=browser)
