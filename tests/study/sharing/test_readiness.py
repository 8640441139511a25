import shutil

import pytest

from radnest.errors import InputError
from radnest.study.sharing.bundle import write_bundle
from tests.studies import feature_table, opened, table_study


def test_a_model_that_is_out_of_date_is_not_bundled(tmp_path):
    table = feature_table()
    study, _ = table_study(tmp_path / "study", table)
    study.run("train")
    with pytest.raises(InputError, match="changed since the model was trained"):
        write_bundle(opened(study.folder.path, {"seed": 3})[0])
    table[1:].to_csv(tmp_path / "study.csv", index=False)
    with pytest.raises(InputError, match="changed since the model was trained"):
        write_bundle(study)

    (tmp_path / "study.csv").unlink()
    assert write_bundle(study).is_file()
    shutil.rmtree(study.folder.path / "work/sheets")
    assert write_bundle(study).is_file()
