import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radnest.packing import DamagedError, pack, unpack

plain = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=5), inner),
)


@given(plain)
def test_plain_data_comes_back_exactly(value):
    assert unpack(pack({"value": value})) == {"value": value}


def test_arrays_keep_their_type_and_the_bytes_repeat():
    state = {"deep": [{"array": np.arange(6, dtype=np.int16).reshape(2, 3)}]}
    array = unpack(pack(state))["deep"][0]["array"]
    assert array.dtype == np.int16 and array.tolist() == [[0, 1, 2], [3, 4, 5]]
    assert pack(state) == pack(state)


@given(st.data())
def test_a_damaged_package_is_refused_or_unharmed(data):
    packed = bytearray(pack({"array": np.arange(50.0), "text": "abc"}))
    packed[data.draw(st.integers(0, len(packed) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        state = unpack(bytes(packed))
    except DamagedError:
        return
    assert state["text"] == "abc" and state["array"].tolist() == list(range(50))


def test_a_pickled_array_is_never_loaded():
    array, packed = io.BytesIO(), io.BytesIO()
    np.save(array, np.array([{}], dtype=object))
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("contents.json", '{"a": {"__array__": "a.npy"}}')
        archive.writestr("a.npy", array.getvalue())
    with pytest.raises(DamagedError, match="allow_pickle"):
        unpack(packed.getvalue())


def test_the_unpacked_size_is_limited():
    with pytest.raises(DamagedError, match="more than 1 MB"):
        unpack(pack({"zeros": np.zeros(10**6)}), max_bytes=1024**2)
