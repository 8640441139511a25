"""The Methods, from a real study's evidence with one setting changed."""

from dataclasses import replace

import pytest

from radnest.report.document.parts import Section
from radnest.report.manuscript.displays import Displays
from radnest.report.methods import section as methods_module
from radnest.report.methods.checklists import checklists_of_a_study
from tests.report import studies
from tests.report.studies import words_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def evidence():
    return studies.evidence_of(studies.full())


@pytest.fixture
def methods(evidence):
    """The running text alone, as if the study had measured scans."""
    card = evidence.model.card.model_copy(update={"from_scans": True})

    def written(changes):
        model = replace(evidence.model, card=card, protocol=evidence.protocol.changed(changes))
        changed = replace(evidence, model=model)
        further = methods_module.further_methods(changed, [])
        displays = Displays.parted([further, checklists_of_a_study(changed, [])], ["pipeline"])
        blocks = methods_module.main_methods(changed, [], displays).blocks + further.blocks
        return words_of(
            Section("", [block for block in blocks if getattr(block, "name", "") != "table_settings"])
        )

    return written


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("seed", 77, "seed 77"),
        ("table.alpha_beta_gy", 2.5, "α/β = 2.5 Gy"),
        ("scans.lesions", "largest", "only the largest"),
        ("preparation.bias_correction", True, "Tustison 2010"),
        ("extraction.bin_width", 7, "bin width of 7"),
        ("validation.outer_folds", 7, "7 outer"),
        ("validation.inner_folds", 4, "4 inner"),
        ("selection.auc_margin", 0.1, "between 0.4 and 0.6"),
        ("selection.max_correlation", 0.9, "above 0.9."),
        ("selection.votes_needed", 4, "at least 4 votes"),
        ("model.candidates.naive_bayes", [{"smoothing": 0.125}], "smoothing 0.125"),
    ],
)
def test_a_changed_setting_changes_the_methods(methods, key, value, words):
    assert words not in methods({})
    assert words in methods({key: value})


def test_a_setting_without_a_sentence_is_listed_but_names_from_the_files_are_not(evidence):
    protocol = evidence.protocol.changed({"preparation.padding": 9, "scans.structure": ["GTV Mrs Smith"]})
    text = words_of(
        methods_module.further_methods(
            replace(evidence, model=replace(evidence.model, protocol=protocol)), []
        )
    )
    assert "preparation.padding,9,5" in text
    assert "Smith" not in text
