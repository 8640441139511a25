import pytest

from radnest.app.form import Form
from radnest.errors import InputError


def test_what_papermill_passes_is_checked():
    form = Form.read({"use_drive": "false", "seed": 7, "test_share": 0, "predictors": ["a", "b"]})
    assert (form.use_drive, form.seed, form.test_share, form.predictors) == (False, "7", "0", "a,b")
    with pytest.raises(InputError, match=r"no parameter called outcom\. Did you mean outcome"):
        Form.read({"In": ["", '# Parameters\noutcom = "y"\n']})
    with pytest.raises(InputError, match="use_drive cannot be 'perhaps'"):
        Form.read({"use_drive": "perhaps"})
    with pytest.raises(InputError, match="jobs must be a number of cores"):
        _ = Form.read({"jobs": "many"}).cores
