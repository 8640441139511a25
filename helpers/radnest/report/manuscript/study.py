"""The manuscript of a study, from the abstract to the conclusion. Its words are in `templates/study.txt`."""

from radnest.columns import DOSE_CAVEAT, is_dose
from radnest.report.document.parts import Block, Document, Paragraph, Section, for_the_author
from radnest.report.equation import Equation
from radnest.report.manuscript import common
from radnest.report.manuscript.displays import FOLLOW_UP_FIGURE, PATIENTS_TABLE, TUMOURS_FIGURE
from radnest.report.manuscript.draft import Draft
from radnest.report.methods.section import main_methods
from radnest.report.plain_words import plain_sentences
from radnest.report.prose import Prose
from radnest.report.verdict import describe_permutation_test

_PROSE = Prose(__name__)
_PERFORMANCE_TABLES = ("table_baselines", "table2", "table_fold_means", "table_models")
_FEATURE_TABLES = ("table3_delivered", "table3", "table_scores")
_KEY_POINTS = ("performance", "simpler_models", "outlines", "validation")
_LIMITS = ("calibration", "confounding", "validation", "data", "outlines", "follow_up")
_WITH_THEIR_OWN_LIMITATIONS = {"sample_size", "confounding"}
"""The cautions of the sections with these numbers have passages of their own in the template."""


def study_manuscript(draft: Draft) -> Document:
    """Write the whole manuscript."""
    abstract = {heading: _write(draft, f"abstract_{heading.lower()}") for heading in common.ABSTRACT_HEADINGS}
    key_points = [_write(draft, f"point_on_{topic}") for topic in _KEY_POINTS]
    keywords = ["prediction model", "machine learning", "cross-validation"]
    if draft.evidence.has_image_features:
        keywords.insert(0, "radiomics")
    results = _patients(draft) + _performance(draft) + _further_checks(draft) + _predictors(draft)

    sections = common.abstract(abstract, key_points, keywords)
    sections += [
        common.introduction(_write(draft, "aim")),
        main_methods(draft.evidence, draft.results, draft.displays),
        Section("Results", results + _small_model(draft)),
        common.discussion(
            _write(draft, "findings"), _limitations(draft), abstract["Conclusion"], draft.validation
        ),
    ]
    return common.manuscript(_write(draft, "title"), sections)


def _write(draft: Draft, passage: str) -> str:
    return _PROSE.write(passage, draft=draft)


def _paragraph(lead: str, passages: list[str]) -> list[Block]:
    """Join the passages that are not empty into a paragraph. Without any, there is no paragraph."""
    text = " ".join(passage for passage in passages if passage)
    if not text:
        return []
    return [Paragraph(text, lead=f"{lead}.")]


def _patients(draft: Draft) -> list[Block]:
    passages = [
        _write(draft, "where_patients_are"),
        draft.summary_of("flow"),
        draft.cited_summary_of("kaplan_meier", "table_risks"),
        draft.cited_summary_of("volumes"),
    ]
    return _paragraph("Patients", passages) + draft.displays.shown("flow", *PATIENTS_TABLE, *FOLLOW_UP_FIGURE)


def _performance(draft: Draft) -> list[Block]:
    displays = draft.displays
    own_table = [name for name in _PERFORMANCE_TABLES if displays.shown(name)]
    passages = [
        displays.citing(_write(draft, "main_estimate"), *own_table, "performance"),
        displays.citing(_write(draft, "further_estimates"), "table2_delivered", "confusion"),
    ]
    if draft.validation.beats_chance:
        passages.append(common.describe_net_benefit(draft.numbers.get("decision_curve")))
    passages += [_write(draft, "test_estimate"), _write(draft, "risk_groups")]
    for sentence in describe_permutation_test(draft.evidence.read("permutations"), draft.kind):
        passages.append(displays.citing(sentence, "permutations"))
    return _paragraph("Performance", passages) + displays.shown(*own_table, "performance")


def _further_checks(draft: Draft) -> list[Block]:
    comparisons = [draft.cited_summary_of("table_baselines"), _write(draft, "other_models")]
    outlines = [draft.cited_summary_of("robustness", "table_robustness")]
    subgroups = [draft.cited_summary_of("table_subgroups"), draft.cited_summary_of("table_confounding")]
    blocks = _paragraph("Comparison with simpler models" if comparisons[0] else "Other models", comparisons)
    blocks += _paragraph("Dependence on the outline", outlines)
    return blocks + _paragraph("Subgroups and confounding", subgroups)


def _predictors(draft: Draft) -> list[Block]:
    own_table = [name for name in _FEATURE_TABLES if draft.displays.shown(name)]
    # The main paper's Table 3 is the other ranking, and is cited with that.
    with_shap_values = [name for name in own_table if name != "table3"]
    passages = [draft.cited_summary_of("table3_delivered", *with_shap_values, "beeswarm")]
    passages += [_write(draft, passage) for passage in ("other_ranking", "examples", "each_alone")]
    return _paragraph("Predictors", passages) + draft.displays.shown(*own_table, "beeswarm", *TUMOURS_FIGURE)


def _small_model(draft: Draft) -> list[Block]:
    """Give the small model's equation or, for a paper's workflow, its regression and its nomogram."""
    displays = draft.displays
    model = draft.evidence.small_model
    blocks: list[Block] = []
    if model:
        opening = displays.citing(_write(draft, "small_model"), "table_small_model", "small_nomogram")
        blocks += _paragraph("Small model", [opening, "Its equation is:"])
        blocks.append(Paragraph(f"L = {Equation.of(model.predictor)}", "equation"))
        blocks.append(Paragraph(f"{draft.summary_of('table_small_model')} {_write(draft, 'small_measures')}"))
    blocks += _paragraph("Regression", [_write(draft, "regression")])
    return blocks + displays.shown("table_small_model", "table_odds_together", "small_nomogram", "nomogram")


def _limitations(draft: Draft) -> list[Block]:
    """Give the limitations that this study has. Each section's caution is among them."""
    passages = [_write(draft, "size")]
    for section in draft.results:
        if _WITH_THEIR_OWN_LIMITATIONS.isdisjoint(section.numbers):
            passages += section.cautions
    passages += [_write(draft, f"limits_of_{topic}") for topic in _LIMITS]
    if any(map(is_dose, draft.evidence.data.features)):
        passages.append(DOSE_CAVEAT)
    else:
        passages.append(_write(draft, "associations"))
    passages.append(_write(draft, "further_limits"))

    blocks = _paragraph("Limitations", passages)
    doubts = plain_sentences([*draft.validation.caveats, *draft.validation.outcome_cautions])
    if doubts:
        blocks.append(for_the_author(f"Settle this before you submit. {' '.join(doubts)}"))
    return blocks
