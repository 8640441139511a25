from radnest.lessons.published.printed_numbers import read_numbers


def test_a_dash_in_a_range_is_no_minus():
    assert [number.value for number in read_numbers("-0.5 (0.1-0.9)")] == [-0.5, 0.1, 0.9]
