"""Single sections, from a real study's evidence with one thing changed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from radnest.protocol import Protocol
from radnest.report import contents
from radnest.report.document.parts import Answer, Paragraph, ReportTable, Section
from radnest.report.methods import section as methods_module
from radnest.report.methods.outcome import outcome_methods
from radnest.report.sections.confounding import confounding
from radnest.report.sections.sample_size import sample_size
from radnest.stats.sample_size import cox_snell_r_squared, riley_sizes
from tests.report import studies
from tests.report.studies import words_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def evidence():
    return studies.evidence_of(studies.full())


@pytest.fixture
def methods(evidence, monkeypatch):
    """The running text alone, as if the study had measured scans."""
    monkeypatch.setattr(methods_module, "_pipeline", lambda evidence: Paragraph(""))
    card = evidence.model.card.model_copy(update={"from_scans": True})

    def written(changes):
        model = replace(evidence.model, card=card, protocol=evidence.protocol.changed(changes))
        blocks = methods_module.methods(replace(evidence, model=model), []).blocks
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
        methods_module.methods(replace(evidence, model=replace(evidence.model, protocol=protocol)), [])
    )
    assert "preparation.padding,9,5" in text
    assert "Smith" not in text


@pytest.mark.parametrize(
    ("endpoint", "words"),
    [
        ({}, "was at most −0.130. At least 12 months"),
        ({"percent_smaller": 50, "at_months": 36}, "−0.140"),
        ({"kind": "change", "percent_smaller": 20, "strict": True}, "shrunk by over 20% at the last"),
        ({"kind": "horizon", "percent_smaller": 20, "at_months": 24}, "nearest to month 24"),
        ({"kind": "rano", "rano_response": "minor"}, "at least 25%"),
        ({"kind": "velocity", "lesions_a_year": 3}, "3 or more new lesions"),
    ],
)
def test_each_endpoint_is_stated(endpoint, words):
    assert words in outcome_methods(Protocol.from_settings({"endpoint": endpoint}), ("no", "yes"))


def predicting(evidence, score, **changes):
    """The evidence of a model with these log-odds, and no baselines."""
    folds = evidence.table("fold_predictions").query("model == 'delivered'")
    tables = {
        "fold_predictions": folds.assign(probability=expit(folds.id.map(score))),
        "comparisons": evidence.table("comparisons").iloc[:0],
    }
    return replace(evidence, read=tables.get, **changes)


def leaning(evidence, effect, seed):
    return effect * evidence.rows.outcome + np.random.default_rng(seed).normal(size=len(evidence.rows))


def test_a_model_that_reads_volume_is_caught(evidence):
    size = leaning(evidence, 1.6, 0)
    data = replace(evidence.data, volume=np.exp(size))
    cautions = " ".join(
        confounding(predicting(evidence, size + 0.6 * leaning(evidence, 0, 1), data=data)).cautions
    )
    assert "largely reflect tumour volume" in cautions
    assert "no better than tumour volume" in cautions


@pytest.mark.parametrize("agreement", [0.85, 1])
def test_a_model_that_reads_the_site_is_caught(evidence, agreement):
    is_north = (evidence.rows.outcome == 1) == (
        np.random.default_rng(0).random(len(evidence.rows)) < agreement
    )
    rows = evidence.rows.assign(site=np.where(is_north, "North", "South"))
    found = confounding(predicting(evidence, 2 * is_north + leaning(evidence, 0, 1), rows=rows))
    assert "largely reflect site" in found.cautions[0]


def test_an_outcome_that_follows_from_the_follow_up_is_caught(evidence):
    rows = evidence.rows.assign(follow_up_months=40 - 8 * leaning(evidence, 1.2, 0))
    assert "depends on the length of follow-up" in " ".join(
        confounding(replace(evidence, rows=rows)).cautions
    )


def test_a_sound_model_raises_no_caution_and_its_odds_ratio_matches_statsmodels(evidence):
    assert not confounding(evidence).cautions
    score = leaning(evidence, 1.5, 3)
    row = confounding(predicting(evidence, score)).numbers["confounding"].set_index("factor").loc["site"]
    z = logit(expit(score)) / score.std(ddof=0)
    design = pd.get_dummies(evidence.rows.site).astype(float).assign(z=z)
    fitted = sm.Logit(evidence.rows.outcome, design).fit(disp=False)
    assert row.adjusted == pytest.approx(np.exp(fitted.params.z))
    assert row.adjusted_low == pytest.approx(np.exp(fitted.params.z - 1.25 * 1.959964 * fitted.bse.z))


def test_sample_sizes_use_the_studys_event_rate_and_every_candidate(evidence):
    riley = sample_size(evidence).numbers["sample_size"].iloc[-1]
    rate, candidates = evidence.rows.outcome.mean(), evidence.data.features.shape[1]
    assert riley.needed == max(riley_sizes(candidates, rate, cox_snell_r_squared(0.8, rate)))
    assert riley.patients == (evidence.rows.split == "development").sum()


def test_an_added_section_reaches_the_verdict_the_methods_and_the_checklists(evidence, monkeypatch):
    def robustness(evidence):
        table = evidence.read("icc")
        if table is None:
            return None
        return Section(
            "Robustness",
            [ReportTable("table_icc", "Agreement", table)],
            cautions=["Half the features are fragile."],
            methods=[Paragraph("Outlines were perturbed.")],
            answers={"METRICS 14": Answer("Yes", "See Robustness")},
        )

    assert robustness(evidence) is None
    monkeypatch.setattr(contents, "RESULTS", [robustness])
    icc = pd.DataFrame({"Feature": ["a"], "ICC": ["0.50"]})
    document = contents.study_report(
        replace(evidence, read=lambda name: icc if name == "icc" else evidence.read(name))
    )
    said = {section.title: words_of(section) for section in document.sections}
    assert "Half the features are fragile." in said["Verdict"]
    assert "Outlines were perturbed." in said["Methods"]
    assert "Yes,See Robustness" in said["Checklists"]
