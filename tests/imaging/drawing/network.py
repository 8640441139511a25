"""What the tests that need the extra `outline` share."""

import os

import pytest

from radnest.imaging.drawing.suggestion import is_installed

needs_the_extra = pytest.mark.skipif(
    not is_installed() and not os.environ.get("NEEDS_OUTLINE_EXTRA"),
    reason="the extra `outline` is not installed",
)
"""Where that variable is set, the tests run in any case, and so fail without the extra."""
