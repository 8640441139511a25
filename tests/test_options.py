"""Each option is declared once, and means the same on the command line and in a form."""

import pytest
from typer.testing import CliRunner

from radnest import options
from radnest.app.form import Form
from radnest.cli import app
from radnest.protocol import Protocol
from radnest.protocol.typed import option_changes
from radnest.study.study import Study

DECLARED = [value for value in vars(options).values() if isinstance(value, options.UserOption)]


def test_every_option_with_a_setting_is_listed_and_its_setting_exists():
    assert {option for option in DECLARED if option.setting} == set(options.SETTING_OPTIONS)
    assert {option.setting for option in options.SETTING_OPTIONS} <= Protocol().flat().keys()
    assert len({option.name for option in DECLARED}) == len(DECLARED) - 1  # TABLES is TABLE, repeatable.


@pytest.mark.parametrize("option", options.SETTING_OPTIONS, ids=lambda option: option.name)
def test_the_command_and_the_form_change_the_same_one_setting(option, tmp_path, monkeypatch):
    text = {str: "007", int: "7", float: "0.0"}[option.value_type]
    text = {"modality": "ct", "time_unit": "days", "horizon": "24", "event_by": "24"}.get(option.name, text)
    from_command = []
    monkeypatch.setattr(Study, "run", lambda study, *_: from_command.append(study.protocol) or {})
    flag = "--" + option.name.replace("_", "-")
    CliRunner().invoke(app, ["run", str(tmp_path), flag, text], catch_exceptions=False)

    study = Study(tmp_path)
    Form.read({option.name: text}).apply_to(study)
    assert from_command == [study.protocol]
    usual = Protocol().flat()
    assert [key for key, value in study.protocol.flat().items() if value != usual[key]] == [option.setting]


def test_an_empty_option_changes_nothing_but_a_zero_does():
    given = {"id": None, "outcome": "", "sequence": [], "structure": ["GTV", 1], "test_share": 0}
    assert option_changes(given) == {"scans.structure": ["GTV", "1"], "split.test_share": "0"}
