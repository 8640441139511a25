import io

import docx
import pandas as pd

from radnest.report.document.as_word import as_word
from radnest.report.document.parts import Document, Paragraph, ReportTable, Section


def written(table):
    document = Document("Title", "", [Section("Results", [table, Paragraph("After")])])
    return docx.Document(io.BytesIO(as_word(document, synthetic=False)))


def test_a_table_stands_between_its_title_and_its_note_with_headings_between_its_rows():
    frame = pd.DataFrame({"Set": ["A", "A", "B"], "Model": ["x", "y", "z"], "AUC": "0.7"})
    word = written(ReportTable("table", "Models", frame, "A note.", grouped_by=("Set",)))
    title, table, note, after = list(word.iter_inner_content())[-4:]
    assert (title.text, note.text, after.text) == ("Table 1. Models. ", "A note.", "After")
    assert [cell.text for cell in table.columns[0].cells] == ["Model", "A", "x", "y", "B", "z"]
    assert table.cell(1, 0).grid_span == 2
    assert table.cell(0, 0).paragraphs[0].runs[0].bold
    assert table.cell(2, 0).paragraphs[0].style.name == "Table text"


def test_what_a_user_wrote_stays_text_in_a_cell():
    cells = ["a < b & </w:t>", "{{ 1 + 1 }}", "two\nlines", "bell\x07", " ", ""]
    (table,) = written(ReportTable("table", "Cells", pd.DataFrame({"Name": cells}))).tables
    assert [cell.text for cell in table.columns[0].cells[1:]] == [*cells[:3], "bell ", " ", ""]


def test_a_gap_for_the_author_is_yellow_and_the_rest_is_not():
    paragraph = written(Paragraph("In [Author: the disease], 3 [of 4] grew.")).paragraphs[-2]
    marked = [run.text for run in paragraph.runs if run.font.highlight_color]
    assert (paragraph.text, marked) == ("In [Author: the disease], 3 [of 4] grew.", ["[Author: the disease]"])
