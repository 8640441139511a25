"""A document as a Word file, with named styles so that an author can restyle it for a journal."""

import io
import re
from typing import Any

import docx
import numpy as np
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Mm, Pt, RGBColor

from radnest.report.document.parts import Document, Paragraph, Picture, ReportTable
from radnest.report.figures.style import SYNTHETIC

_TEXT_MM = 174
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TONES = {
    "plain": "Normal",
    "good": "Verdict",
    "doubt": "Caution",
    "quiet": "Note",
    "author": "For the author",
}
_STYLES = {
    # Size, space before and after, all in points.
    "Normal": (10, 0, 6),
    "Title": (20, 0, 4),
    "Subtitle": (11, 0, 8),
    "Heading 1": (14, 16, 6),
    "Caption": (9, 8, 4),
    "Verdict": (10, 0, 6),
    "Caution": (10, 0, 6),
    "For the author": (9, 2, 8),
    "Note": (8, 3, 8),
    "Header": (8, 0, 0),
    "Footer": (8, 0, 0),
    "Table text": (8.5, 1.5, 1.5),
    "Wide table text": (7.5, 1.5, 1.5),
}
_FILLS = {"Verdict": "E5F5F1", "Caution": "FCF2DD", "For the author": "EFEFEF"}


def as_word(document: Document) -> bytes:
    word = _blank(document)
    word.add_paragraph(_clean(document.title), "Title")
    word.add_paragraph(_clean(document.subtitle), "Subtitle")
    if document.synthetic:
        _add_paragraph(word, Paragraph("No real patients.", "doubt", "SYNTHETIC DATA."))
    if document.credit:
        _add_paragraph(word, Paragraph(document.credit, "quiet", "Data."))
    for section in document.sections:
        word.add_heading(_clean(section.title)).paragraph_format.page_break_before = section.on_a_new_page
        for block in section.blocks:
            if isinstance(block, Paragraph):
                _add_paragraph(word, block)
            elif isinstance(block, Picture):
                _add_picture(word, block, document.labels[block.name])
            else:
                _add_table(word, block, document.labels[block.name])
    stream = io.BytesIO()
    word.save(stream)
    return stream.getvalue()


def _blank(document: Document) -> Any:
    word: Any = docx.Document()
    about = word.core_properties
    about.title, about.author, about.comments = _clean(document.title)[:255], "", ""
    page = word.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm((210 - _TEXT_MM) // 2)
    page.top_margin = page.bottom_margin = Mm(20)
    page.header_distance = page.footer_distance = Mm(10)
    for name, (size, before, after) in _STYLES.items():
        _define(word, name, size, before, after)
    word.styles["Normal"].element.rPr.append(_xml('<w:lang {} w:val="en-GB"/>'))
    header, footer = page.header.paragraphs[0], page.footer.paragraphs[0]
    header.alignment, footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT, WD_ALIGN_PARAGRAPH.CENTER
    header.add_run(SYNTHETIC * document.synthetic).font.color.rgb = RGBColor.from_string("D55E00")
    footer._p.append(_xml('<w:fldSimple {} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    return word


def _define(word: Any, name: str, size: float, before: float, after: float) -> None:
    if name not in word.styles:
        word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = word.styles["Normal"]
    style = word.styles[name]
    style.element._remove_rPr()
    if name in _FILLS:
        style.element.get_or_add_pPr().append(_shading(_FILLS[name]))
    style.font.name, style.font.size = "Arial", Pt(size)
    style.font.bold = name in ("Title", "Heading 1")
    layout = style.paragraph_format
    layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.1


def _add_paragraph(word: Any, block: Paragraph, style: str = "") -> Any:
    paragraph = word.add_paragraph(style=style or _TONES[block.tone])
    if block.lead:
        paragraph.add_run(f"{_clean(block.lead)} ").bold = True
    paragraph.add_run(_clean(block.text))
    return paragraph


def _add_picture(word: Any, block: Picture, label: str) -> None:
    holder = word.add_paragraph()
    holder.alignment, holder.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    shape = holder.add_run().add_picture(io.BytesIO(block.png), min(Inches(block.inches), Mm(_TEXT_MM)))
    shape._inline.docPr.set("descr", _clean(block.title))
    caption = _add_paragraph(word, Paragraph(block.caption, lead=f"{label}. {block.title}."), "Caption")
    caption.paragraph_format.keep_together, caption.paragraph_format.space_before = True, Pt(0)
    caption.paragraph_format.space_after = Pt(12)


def _add_table(word: Any, block: ReportTable, label: str) -> None:
    caption = _add_paragraph(word, Paragraph("", lead=f"{label}. {block.title}."), "Caption")
    caption.paragraph_format.keep_with_next = True
    lines, numeric = [block.headings, *block.lines()], block.numeric
    stays_whole = block.fits_a_page
    table = word.add_table(0, len(numeric))
    table.autofit = False
    for column, width in zip(table.columns, _widths(lines, block.is_wide), strict=True):
        column.width = Mm(width)
    _rule(table)
    style = word.styles["Wide table text" if block.is_wide else "Table text"].style_id
    for number, line in enumerate(lines):
        row = table.add_row()
        is_heading = number == 0 or len(line) < len(numeric)
        for mark in ["cantSplit", "tblHeader"][: 2 if number == 0 else 1]:
            row._tr.get_or_add_trPr().append(_xml(f"<w:{mark} {{}}/>"))
        cells = row.cells if len(line) == len(numeric) else [row.cells[0].merge(row.cells[-1])]
        for cell, text, is_centred in zip(cells, line, numeric, strict=False):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style  # By name, python-docx would search all styles for each cell.
            paragraph.add_run(_clean(text)).bold = is_heading or None
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER if is_centred else None
            if is_heading or stays_whole or number == len(lines) - 1:
                paragraph.paragraph_format.keep_with_next = True
            if is_heading:
                cell._tc.get_or_add_tcPr().append(_shading("F2F2F2" if number else "E2E2E2"))
    _add_paragraph(word, Paragraph(block.note, "quiet"))


def _rule(table: Any) -> None:
    """Horizontal lines only, as journals set tables, and narrow margins in the cells."""
    lines = [("top", 8, "444444"), ("bottom", 8, "444444"), ("insideH", 2, "CCCCCC")]
    borders = "".join(
        f'<w:{side} w:val="single" w:sz="{size}" w:color="{ink}"/>' for side, size, ink in lines
    )
    margins = "".join(f'<w:{side} w:w="40" w:type="dxa"/>' for side in ("left", "right"))
    layout = table._tbl.tblPr.tblLayout
    layout.addprevious(_xml(f"<w:tblBorders {{}}>{borders}</w:tblBorders>"))
    layout.addnext(_xml(f"<w:tblCellMar {{}}>{margins}</w:tblCellMar>"))


def _widths(lines: list[list[str]], is_wide: bool) -> np.ndarray:
    """In mm. Each column gets room for its longest word, and the rest goes to those with long texts."""
    columns = list(zip(*(line for line in lines if len(line) == len(lines[0])), strict=True))
    word = np.array([max(map(len, re.split("[ \n]", " ".join(column)))) for column in columns])
    whole = np.array([max(map(len, "\n".join(column).split("\n"))) for column in columns])
    least = 3 + (1.2 if is_wide else 1.55) * np.minimum(word, 24)
    wish = np.maximum(np.minimum(whole, 90) - word, 0) + 1.0
    widths = least + max(_TEXT_MM - least.sum(), 0) * wish / wish.sum()
    return widths * _TEXT_MM / widths.sum()


def _shading(fill: str) -> Any:
    return _xml(f'<w:shd {{}} w:val="clear" w:color="auto" w:fill="{fill}"/>')


def _xml(element: str) -> Any:
    return parse_xml(element.format(nsdecls("w")))


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
