"""The form of the manuscript and of its supplement, for every kind of outcome."""

import re

import pytest

from tests.report import studies
from tests.report.studies import page, result, word

pytestmark = pytest.mark.slow
LABEL = re.compile(r"(?:Table|Figure) S?\d+")


@pytest.fixture(scope="module", params=["full", "bare", "timed", "measured", "scanned"])
def folder(request):
    return getattr(studies, request.param)().folder.path


def running_text(folder, *titles):
    sections = page(folder).find(id="manuscript").find_all("section")
    chosen = [section for section in sections if section.h2.text in titles]
    return " ".join(one.text for section in chosen for one in section.find_all("p", recursive=False))


def labels_in(folder, document):
    return [
        LABEL.match(one.text)[0] for one in page(folder).find(id=document).find_all(["caption", "figcaption"])
    ]


def test_it_has_a_papers_parts_and_a_papers_length(folder):
    headings = [one.text for one in word(folder).paragraphs if one.style.name == "Heading 1"]
    text = ["Introduction", "Methods", "Results", "Discussion"]
    assert headings == ["Abstract", "Key points", *text, "Declarations", "References", "Tables", "Figures"]
    assert len(running_text(folder, *text).split()) < 3000
    assert len(running_text(folder, "Abstract").split()) < 300
    assert 3 <= len(word(folder).tables) <= 4 and 4 <= len(word(folder).inline_shapes) <= 6


def test_the_text_cites_each_table_and_figure_in_order_and_none_that_is_absent(folder):
    cited = list(dict.fromkeys(LABEL.findall(running_text(folder, "Methods", "Results", "Discussion"))))
    own = labels_in(folder, "manuscript")
    for kind in ("Table", "Figure"):
        numbered = [label for label in own if label.startswith(kind)]
        assert [label for label in cited if label in numbered] == numbered
        assert numbered == [f"{kind} {number}" for number in range(1, len(numbered) + 1)]
    assert set(cited) <= {*own, *labels_in(folder, "supplement")}


def test_what_only_the_author_knows_is_asked_for_and_never_said(folder):
    whole = page(folder).find(id="manuscript")
    asked = " ".join(gap.extract().text for gap in whole.find_all("mark"))
    for topic in ("retrospective", "approved", "consent", "inclusion", "blinded", "funders", "registered"):
        assert topic in asked and topic not in whole.text
    assert not re.search(r"eligible|consecutive|single.cent|in advance|prespecified|\[Author", whole.text)


def test_every_place_that_a_checklist_names_is_there(folder):
    places = set()
    for section in page(folder).find(id="manuscript").find_all("section"):
        places.update(f"{section.h2.text}: {lead.text.rstrip('.')}" for lead in section.select("p > b"))
    places.update(f"Supplement: {title.text}" for title in page(folder).find(id="supplement").find_all("h2"))
    for name in ("tripod", "metrics", "clear"):
        evidence = " ".join(text + "." for text in result(folder, f"table_{name}").Evidence.dropna())
        assert set(re.findall(r"(?:Methods|Results|Discussion|Supplement): [^.]+", evidence)) <= places
    tripod = result(folder, "table_tripod", as_text=True).set_index("No.").Answer
    assert len(tripod) == 52 and len({item.rstrip("abcdefg") for item in tripod.index}) == 27
    assert set(tripod[["5b", "6b", "8c", "17", "18a", "19"]]) == {"Open"}


def test_the_conclusion_is_no_stronger_than_the_verdict():
    noise = running_text(studies.bare().folder.path, "Abstract", "Key points", "Results", "Discussion")
    assert "was not shown to predict “event: yes” better than chance" in noise
    assert "do not support its use" in noise
    assert not re.search("outperformed|net benefit exceeded|needs external validation", noise)


def test_only_what_ran_is_described():
    assert "Fine-Gray" in running_text(studies.timed().folder.path, "Methods")
    assert "perturbed" not in page(studies.full().folder.path).text
    assert "pairs of copies" in running_text(studies.scanned().folder.path, "Methods")
