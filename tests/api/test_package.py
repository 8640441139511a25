"""What `import radnest` offers, and the page that shows it."""

import pydoc
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import radnest
from tests.studies import feature_table

PAGE = Path(__file__).parents[2] / "docs/python.md"


def test_importing_needs_only_the_standard_library_and_loads_nothing_else():
    code = (
        f"import sys; sys.path.insert(0, {str(Path(radnest.__file__).parents[1])!r}); import radnest; "
        "assert 'Study' in dir(radnest); print([name for name in sys.modules if 'radnest' in name])"
    )
    run = subprocess.run([sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True)
    assert run.stdout.strip() == "['radnest']", run.stderr


def test_every_name_is_there_for_people_and_for_type_checkers():
    help_page = pydoc.render_doc(radnest, renderer=pydoc.plaintext)
    source = Path(radnest.__file__).read_text(encoding="utf-8")
    seen_by_type_checkers = re.findall(r"^    from (\S+) import (.*)", source, re.MULTILINE)
    for name in radnest.__all__:
        offered = getattr(radnest, name)
        assert name in dir(radnest)
        assert offered.__doc__.splitlines()[0] in help_page
        assert name in dict(seen_by_type_checkers)[offered.__module__].split(", ")
    with pytest.raises(AttributeError, match="no attribute 'Studdy'"):
        _ = radnest.Studdy


@pytest.mark.slow
def test_the_examples_in_the_docs_run(small_cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = feature_table().rename(columns={"y": "Target"})
    table.to_csv("features.csv", index=False)
    table.head(3).drop(columns="Target").to_csv("new.csv", index=False)
    shutil.copytree(small_cohort.scans, "scans")
    shutil.copytree(small_cohort.new_scans, "new_scans")
    shutil.copy(small_cohort.table, "patients.csv")
    shutil.copy(small_cohort.new_table, "new_patients.csv")
    one_patient = small_cohort.new_scans / "SYNTHETIC-NEW-1"
    shutil.copy(one_patient / "T1C.nii.gz", "scan.nii.gz")
    shutil.copy(one_patient / "mask.nii.gz", "mask.nii.gz")

    text = PAGE.read_text(encoding="utf-8")
    examples = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert examples
    variables = {}
    for example in examples:
        exec(example, variables)
    assert (tmp_path / "my_study/report.html").is_file()
