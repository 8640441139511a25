from radnest.protocol.files import preset_names
from radnest.protocol.workflows import WORKFLOWS


def test_every_preset_has_a_plain_name_a_sentence_and_its_paper():
    assert sorted(WORKFLOWS) == sorted(preset_names())
    assert next(iter(WORKFLOWS)) == "recommended"
    assert len({workflow.title for workflow in WORKFLOWS.values()}) == len(WORKFLOWS)
    for name, workflow in WORKFLOWS.items():
        assert name not in workflow.title and workflow.summary.endswith(".")
        assert bool(workflow.paper) == (name != "recommended")
