"""The small model, worked from the Word file alone, gives what its saved file predicts."""

import re

import numpy as np
import pandas as pd
import pytest

import radnest
from radnest.columns import readable_name
from radnest.report.equation import in_full
from radnest.report.sections import small_model as section
from tests.report import studies
from tests.report.studies import plain, word

pytestmark = pytest.mark.slow
INVERSE_LINKS = {
    "1 / (1 + exp(−L))": lambda value: 1 / (1 + np.exp(-value)),
    "1 − exp(−exp(L))": lambda value: 1 - np.exp(-np.exp(value)),
    "L is the predicted value": lambda value: value,
}


@pytest.fixture(scope="module", params=["full", "timed", "measured", "scanned"])
def study(request):
    return getattr(studies, request.param)()


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def by_hand(folder, symbols):
    paragraphs = [paragraph.text for paragraph in word(folder).paragraphs]
    (equation,) = [text for text in paragraphs if text.startswith("L = ")]
    (inverse_link,) = [link for words, link in INVERSE_LINKS.items() if words in " ".join(paragraphs)]
    arithmetic = equation.removeprefix("L = ").replace("−", "-").replace("×", "*").replace(",", "")
    return inverse_link(pd.eval(arithmetic, local_dict=symbols, engine="python"))


def symbols_from_the_table(folder, patients):
    """Read each symbol's values as the table's row says."""
    (table,) = [table for table in word(folder).tables if table.cell(0, 0).text == "Symbol"]
    columns = {readable_name(name): name for name in patients}
    symbols = {}
    for row in table.rows[1:]:
        symbol, predictor, _, _, limits, if_missing = (plain(cell.text) for cell in row.cells)
        name, _, detail = predictor.partition(": ")
        values = patients[columns[name]]
        coding = re.fullmatch("1 if (.*), 0 if (.*)", detail)
        if coding:
            values = values.map({coding[1]: 1} | dict.fromkeys(coding[2].split(" or "), 0))
        symbols[symbol] = values.fillna(number(if_missing)).clip(*map(number, limits.split(" to ")))
    return symbols


def test_the_printed_equation_gives_the_saved_models_prediction(study):
    folder = study.folder.path
    model = radnest.load_model(folder / "small_model.radnest")
    patients = pd.read_csv(folder / "features.csv")[model.predictor.columns]
    patients.iloc[0] = np.nan
    patients.loc[1:2, list(patients.select_dtypes("float"))] *= np.array([[-3], [3]])
    assert 1 <= len(model.predictor.columns) <= 5
    worked = by_hand(folder, symbols_from_the_table(folder, patients))
    saved = model.predictor.predict(patients)
    assert np.abs(worked - saved).max() < 0.002 * max(1, np.ptp(saved))


def test_predict_takes_the_small_model_and_needs_only_its_columns(study):
    model = radnest.load_model(study.folder.path / "small_model.radnest")
    patients = pd.read_csv(study.folder.path / "features.csv").iloc[2:12][["id", *model.predictor.columns]]
    predicted = radnest.predict_table(model, patients)[model.card.outcome_kind.prediction_name]
    worked = by_hand(study.folder.path, symbols_from_the_table(study.folder.path, patients))
    assert predicted.to_numpy() == pytest.approx(worked.to_numpy(), abs=0.002, rel=0.002)


def test_the_worked_example_follows_from_the_equation(study):
    text = " ".join(paragraph.text for paragraph in word(study.folder.path).paragraphs)
    example, shown = re.search(
        r"For example, (.*?) gives? L = \S+ and a prediction of (.*?)\. ", text
    ).groups()
    symbols = {symbol: number(value) for symbol, value in re.findall(r"([A-E]) = (−?[\d,.]*\d)", example)}
    kind = radnest.load_model(study.folder.path).card.outcome_kind
    assert kind.show(by_hand(study.folder.path, symbols)) == shown


def test_the_nomograms_points_give_the_prediction_also_for_a_missing_value(study, monkeypatch):
    drawn = []
    draw = section.nomogram_figure
    monkeypatch.setattr(
        section,
        "nomogram_figure",
        lambda *given, **options: drawn.append(given[0]) or draw(*given, **options),
    )
    evidence = studies.evidence_of(study)
    section.small_model(evidence)
    predictor = evidence.small_model.predictor
    patients = evidence.development.features[predictor.members[0].encoder.columns]
    total = 0
    for (title, scale), (_, values) in zip(drawn[0].scales.items(), patients.items(), strict=True):
        marks = scale.drop("not recorded", errors="ignore")
        if isinstance(marks.index[0], str):
            points = values.map(marks)
        else:
            multiple = number(title.partition(", in units of ")[2] or "1")
            points = pd.Series(np.interp(values / multiple, list(marks.index), marks), values.index)
        total += points.fillna(scale.get("not recorded", np.nan))
    saved = predictor.predict(patients)
    assert np.abs(drawn[0].prediction(total.to_numpy()) - saved).max() < 0.01 * max(1, np.ptp(saved))


@pytest.mark.parametrize(
    ("value", "written"), [(1.23e9, "1,230,000,000"), (-4.2e-5, "−0.000042"), (0.1 + 0.2, "0.3"), (-0.0, "0")]
)
def test_a_number_is_written_without_an_exponent(value, written):
    assert in_full(value) == written
