"""What the tests that need the extra `outline` share."""

import os

import pytest

from radnest.extras import can_suggest_outlines

needs_the_extra = pytest.mark.skipif(
    not can_suggest_outlines() and not os.environ.get("NEEDS_OUTLINE_EXTRA"),
    reason="the extra `outline` is not installed",
)
"""Where that variable is set, the tests run in any case, and so fail without the extra."""
