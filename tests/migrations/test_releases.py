import pytest

from radnest.migrations import releases


@pytest.mark.parametrize(
    ("installed", "stored", "is_newer"),
    [
        ("0.3.0.dev0", "0.2.0", False),
        ("0.3.0.dev0", "0.3.0", True),
        ("0.3.0", "0.3.0.dev0", False),
        ("0.3.0", "0.10.0", True),
        ("0.3.0", "", False),
        ("0.3.0", "damaged 9", False),
    ],
)
def test_versions_are_ordered_as_pip_orders_them(monkeypatch, installed, stored, is_newer):
    monkeypatch.setattr(releases, "__version__", installed)
    assert releases.is_newer_release(stored) == is_newer
