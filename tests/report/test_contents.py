"""Whole reports, as the study's last step writes them."""

import io
import re
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import mannwhitneyu
from sklearn.metrics import roc_auc_score

from radnest.columns import DOSE_CAVEAT
from radnest.model.frozen import load_model
from radnest.report import contents
from radnest.report.document.parts import Answer, Paragraph, ReportTable, Section
from radnest.study.study import Study
from tests.report import studies
from tests.report.studies import (
    FORMULA_HEADER,
    HTML_HEADER,
    HTML_OUTCOME,
    page,
    plain,
    result,
    word,
    words_of,
)
from tests.studies import feature_table, table_study

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def full():
    return studies.full().folder.path


@pytest.fixture(scope="module", params=["full", "bare"])
def either(request):
    return getattr(studies, request.param)().folder.path


def cells(table):
    return [[plain(cell.text) for cell in row.find_all(["th", "td"])] for row in table.find_all("tr")]


def section(folder, title):
    return next(part for part in page(folder).find_all("section") if part.h2.text == title)


def interval(row, name):
    return "{:z.2f} ({:z.2f} to {:z.2f})".format(*row[[name, f"{name}_low", f"{name}_high"]]).replace(
        "-", "−"
    )


def test_each_table_is_the_same_in_the_page_the_word_file_the_workbook_and_its_csv(either):
    tables, book = page(either).find_all("table"), openpyxl.load_workbook(either / "results/tables.xlsx")
    assert len(tables) >= 7
    in_word_files = word(either).tables + word(either, "supplement").tables
    for table, in_word, sheet in zip(tables, in_word_files, book.worksheets[1:], strict=True):
        saved = result(either, table["id"], as_text=True).drop(columns="data", errors="ignore")
        headings, *lines = cells(table)
        assert [line for line in lines if len(line) > 1] == saved[headings].to_numpy().tolist()
        in_word = [
            [plain("".join(cell.xpath("string(.)"))) for cell in row.tc_lst] for row in in_word._tbl.tr_lst
        ]
        squeezed = [[cell.replace(" ", "") for cell in line] for line in cells(table)]
        assert [[cell.replace(" ", "") for cell in line] for line in in_word] == squeezed
        assert [[cell or "" for cell in row] for row in sheet.values] == [
            list(saved),
            *saved.to_numpy().tolist(),
        ]
        assert table.caption.text.startswith(sheet.title.removesuffix(" SYNTHETIC") + ".")


def test_the_page_and_the_word_files_say_the_same(either):
    for name, parts in {"report": ["manuscript"], "supplement": ["verdict", "supplement"]}.items():
        in_word = [plain(paragraph.text) for paragraph in word(either, name).paragraphs]
        for part in parts:
            for text in page(either).find(id=part).find_all(["h1", "p", "caption", "figcaption"]):
                assert plain(text.text) in in_word
        assert (
            len(word(either, name).inline_shapes) == len(page(either).find(id=parts[-1]).find_all("img")) >= 2
        )


def test_every_result_in_the_supplement_is_a_rounded_number_from_a_csv(either):
    names = ["performance", "comparisons", "importance", "delivered_importance", "small_model"]
    frames = [result(either, name) for name in names]
    frames += [
        pd.read_csv(path) for path in (either / "results/numbers").glob("*.csv") if "curve" not in path.name
    ]
    values = pd.concat(frame.select_dtypes("number").stack() for frame in frames).dropna()
    known = {f"{value:z.{digits}f}".replace("-", "−") for value in values for digits in (1, 2, 3)}
    known.add(f"{load_model(either / 'small_model.radnest').predictor.link.threshold:.2f}")
    shown = []
    for part in page(either).find(id="supplement").find_all("section"):
        if part.h2.text not in ("Patients", "Further methods", "References", "Checklists"):
            text = re.sub(r"(up to|over) [\d.]+|<0.001|(Table|Figure) \w+\.", "", part.get_text(" "))
            shown += re.findall(r"−?\d+\.\d+", text)
    assert len(shown) > 60
    assert set(shown) - {"0.5"} <= known


def test_table_2_and_the_verdict_quote_the_right_cells(full):
    performance = result(full, "performance")
    shown = result(full, "table2", as_text=True)
    names = {"delivered": "Final model", "naive_bayes": "Gaussian naive Bayes", "baseline": "Baseline"}
    assert len(shown) == len(performance) == 8
    for _, row in performance.iterrows():
        (line,) = shown[
            (shown.Model == names[row.classifier])
            & (shown.Validation.str.startswith("Nested") == (row.split == "nested"))
            & shown.Features.str.startswith(row.feature_set.split("+")[0])
        ].to_dict("records")
        assert [line["AUC"], line["MCC"], line["F1"]] == [
            interval(row, name) for name in ("auc", "mcc", "f1")
        ]
    own = performance.query("classifier == 'delivered' and split == 'nested'").iloc[0]
    verdict = section(full, "Verdict").text
    assert f"better than chance: AUC {own.auc:.2f} (95% interval {own.auc_low:.2f}" in verdict
    assert f"{interval(own, 'sensitivity')} and its specificity {interval(own, 'specificity')}" in verdict


def test_table_1_and_the_flow_follow_from_the_patients_own_rows(full):
    rows = result(full, "predictions").merge(studies.sheet(), on="id")
    events, others = (rows.age[(rows.outcome == y) & (rows.split == "nested")] for y in (1, 0))
    age = result(full, "table1_by_outcome", as_text=True).set_index("Characteristic").loc["Age (years)"]
    assert age.iloc[1] == "{:.1f} ({:.1f} to {:.1f})".format(*events.quantile([0.5, 0.25, 0.75]))
    assert float(age.p) == pytest.approx(mannwhitneyu(events, others).pvalue, abs=0.005)
    test = rows.outcome[rows.split == "test"]
    assert result(full, "table1_by_split", as_text=True).iloc[0, 2] == f"{test.sum()} ({test.mean():.0%})"
    cohort, flow = pd.read_csv(full / "cohort.csv"), result(full, "numbers/flow").set_index("stage").n
    sides = {"development": len(rows) - len(test), "test": len(test)}
    assert flow.to_dict() == {"assessed": 110, **cohort.stage.value_counts(), "included": 108, **sides}


def test_a_subgroups_auc_is_that_of_its_patients_predictions_within_one_set(full):
    folds = result(full, "fold_predictions").query("model == 'delivered'").merge(studies.sheet(), on="id")
    subgroups = result(full, "numbers/subgroups").set_index(["split", "subgroup"])
    for split, women in folds[folds.sex == "female"].groupby("split"):
        expected = np.mean(
            [roc_auc_score(rows.outcome, rows.probability) for _, rows in women.groupby("repeat")]
        )
        assert subgroups.n[split, "Sex: female"] == women.id.nunique()
        if split == "nested":
            assert subgroups.auc[split, "Sex: female"] == pytest.approx(expected)
    median_age = folds[folds.split == "nested"].age.median()
    assert ("test", f"Age (years): up to {median_age:.1f}") in subgroups.index
    assert set(result(full, "numbers/confounding").n) == {(folds.split == "nested").sum() / 2}


def test_html_and_formulas_stay_text(full):
    soup = page(full)
    assert not soup.find_all(["script", "i"])
    assert all(image["src"].startswith("data:image/png") for image in soup.find_all("img"))
    assert HTML_OUTCOME in soup.h1.text
    assert studies.CREDIT in soup.text
    in_word = {cell.text for table in word(full).tables[:1] for cell in table.columns[0].cells}
    assert {HTML_HEADER, FORMULA_HEADER} <= in_word & {cell.text for cell in soup.find_all("td")}
    book = openpyxl.load_workbook(full / "results/tables.xlsx")
    filled = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]
    assert {cell.data_type for cell in filled} == {"s"}
    assert {HTML_HEADER, FORMULA_HEADER, studies.CREDIT} <= {cell.value for cell in filled}
    for path in full.glob("results/**/*.csv"):
        raw = pd.read_csv(path, header=None, dtype=str).stack().dropna()
        assert not raw.str.startswith("=").any(), path.name
    assert "=SUM(Zq1)" in set(result(full, "predictions").id)


def test_no_patient_id_reaches_the_report(full):
    texts = [page(full).text, *(path.read_text("utf-8") for path in full.glob("results/table*.csv"))]
    texts += [
        path.read_text("utf-8") for path in [*full.glob("results/numbers/*"), *full.glob("results/*.svg")]
    ]
    for name in ("report.docx", "supplement.docx", "results/tables.xlsx"):
        with zipfile.ZipFile(full / name) as archive:
            texts += [archive.read(part).decode() for part in archive.namelist() if part.endswith(".xml")]
    assert "Left out by the investigator: 1" in "".join(texts)
    assert not any("Zq" in re.sub(r"base64,[^\"]*", "", text) for text in texts)


def test_figures_are_saved_at_300_dpi_and_as_svg(either):
    for figure in page(either).find_all("figure"):
        png = (either / f"results/{figure['id']}.png").read_bytes()
        assert round(Image.open(io.BytesIO(png)).info["dpi"][0]) == 300
        assert b"<svg" in (either / f"results/{figure['id']}.svg").read_bytes()


def test_a_doses_caveat_is_said_once_and_directions_are_in_words(full):
    assert page(full).text.count(DOSE_CAVEAT) == 1 and DOSE_CAVEAT in section(full, "Discussion").text
    directions = result(full, "table3_delivered").set_index("Column").Direction
    assert directions["original_firstorder_Skewness"] == f"Higher values point to “{HTML_OUTCOME}: yes”"
    assert re.match("“(fe)?male” points to", directions.get("sex", "“male” points to"))


def test_noise_with_several_rows_a_patient_is_reported_as_such():
    folder = studies.bare().folder.path
    verdict = section(folder, "Verdict").text
    assert "no better than chance" in verdict
    assert "60 cases from 30 patients" in verdict
    assert "not shown to be better than the small model" in verdict
    assert "stayed together in every split" in section(folder, "Methods").text
    assert "SYNTHETIC" in page(folder).body.text
    assert "SYNTHETIC" in word(folder).sections[0].header.paragraphs[0].text
    assert set(result(folder, "table2_delivered").data) == {"synthetic"}


def test_the_checklists_award_only_what_ran(full):
    def answers(folder, name):
        return result(folder, name).set_index("No.").Answer

    metrics, bare = answers(full, "table_metrics"), answers(studies.bare().folder.path, "table_metrics")
    assert list(metrics.index) == list(range(1, 31))
    assert list(answers(full, "table_clear").index) == list(range(1, 59))
    assert result(full, "numbers/metrics").weight.sum() == pytest.approx(1, abs=0.002)
    assert set(metrics[[2, 3, 5, 8, 10, 11, 12, 13]]) == {"Open"}
    assert list(metrics[[4, 24, 25, 26, 27]]) == ["Draft", "Yes", "Yes", "Yes", "No"]
    assert list(bare[[4, 24, 25, 26]]) == ["Open", "No", "Yes", "Draft"]


@pytest.mark.parametrize("document", ["manuscript", "supplement"])
def test_every_citation_has_its_reference(either, document):
    *sections, references = page(either).find(id=document).find_all("section")
    listed = references.find_all("p")
    cited = set(re.findall(r"\(([A-Za-z ]+) ((?:19|20)\d\d)[;)]", " ".join(part.text for part in sections)))
    assert len(cited) == len(listed) >= 3
    assert all(
        any(work.text.startswith(name) and year in work.text for work in listed) for name, year in cited
    )


def test_a_second_protocol_changes_the_methods_and_is_counted(full, tmp_path):
    study = Study(shutil.copytree(full, tmp_path / "study"), studies.QUIET)
    written = (
        (study.folder.path / "report.html").stat().st_mtime_ns,
        (study.folder.path / "report.docx").read_bytes(),
    )
    study.run()
    assert written == (
        (study.folder.path / "report.html").stat().st_mtime_ns,
        (study.folder.path / "report.docx").read_bytes(),
    )
    study.set({"validation.repeats": 1, "model.classifiers": []})
    study.run()
    assert "in 2 repeats" in section(full, "Methods").text
    assert "in 1 repeat." in section(study.folder.path, "Methods").text
    assert "naive Bayes" not in page(study.folder.path).text
    assert "2 protocols on 1 test set" in section(study.folder.path, "Verdict").text
    assert "2 protocols on 1 test set" in section(study.folder.path, "Discussion").text
    assert "protocols" not in section(full, "Verdict").text


def test_an_added_section_reaches_the_verdict_the_methods_and_the_checklists(monkeypatch):
    evidence = studies.evidence_of(studies.full())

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
    writers = contents._result_writers(evidence.outcome_kind)
    monkeypatch.setattr(contents, "_result_writers", lambda kind: [*writers, robustness])
    icc = pd.DataFrame({"Feature": ["a"], "ICC": ["0.50"]})
    document = contents.study_report(
        replace(evidence, read=lambda name: icc if name == "icc" else evidence.read(name))
    )
    sections = [document.verdict, *document.manuscript.sections, *document.supplement.sections]
    said = {section.title: words_of(section) for section in sections}
    assert "Half the features are fragile." in said["Verdict"]
    assert "Half the features are fragile." in said["Discussion"]
    assert "Outlines were perturbed." in said["Further methods"]
    assert "Yes,See Robustness" in said["Checklists"]


def test_table_1_keeps_a_predictor_called_site_and_counts_upwards(tmp_path):
    table = feature_table()
    table = table.assign(
        Site=np.resize(["Pons", "Falx", "Falx"], len(table)), KPS=np.resize([100, 70, 90], len(table))
    )
    study, _ = table_study(tmp_path / "study", table, {"table.predictors": ["Site", "KPS"]})
    study.run()
    lines = result(study.folder.path, "table1_by_outcome", as_text=True)["Characteristic"].tolist()
    assert [line for line in lines if line.startswith(("Site", "KPS"))] == [
        "Site: falx",
        "Site: pons",
        "KPS: 70",
        "KPS: 90",
        "KPS: 100",
    ]
