import pytest

from radnest.errors import counted, listing


@pytest.mark.parametrize(
    ("items", "words"),
    [("", ""), ("a", "a"), ("ab", "a and b"), ("abc", "a, b and c"), ("abcde", "a, b, c and 2 more")],
)
def test_a_listing_reads_as_a_sentence(items, words):
    assert listing(items, most=3) == words


def test_only_one_is_singular():
    assert [counted(number, "scan") for number in (0, 1, 1200)] == ["0 scans", "1 scan", "1,200 scans"]
