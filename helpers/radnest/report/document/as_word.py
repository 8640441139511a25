"""A document as a Word file, with named styles so that an author can restyle it for a journal.

python-docx has no way to set shading, the language or page numbers, so it is given those as Word's XML.
"""

import io
import re
from dataclasses import replace
from typing import Any, NamedTuple

import docx
import numpy as np
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Mm, Pt, RGBColor

from radnest.report.document.parts import (
    Block,
    Document,
    Paragraph,
    Picture,
    ReportTable,
    Section,
    split_at_gaps,
)
from radnest.report.figures.style import RED, SYNTHETIC
from radnest.report.pages.rendering import render


class _WordStyle(NamedTuple):
    """A paragraph style. Its lengths are in points."""

    size: float
    space_before: float
    space_after: float
    is_bold: bool = False
    fill: str = ""


_STYLES = {
    "Normal": _WordStyle(10, 0, 6),
    "Title": _WordStyle(16, 0, 4, is_bold=True),
    "Subtitle": _WordStyle(11, 0, 8),
    "Heading 1": _WordStyle(14, 16, 6, is_bold=True),
    "Caption": _WordStyle(9, 8, 4),
    "Verdict": _WordStyle(10, 0, 6, fill="E5F5F1"),
    "Caution": _WordStyle(10, 0, 6, fill="FCF2DD"),
    "For the author": _WordStyle(9, 2, 8, fill="EFEFEF"),
    "Equation": _WordStyle(9.5, 2, 8, is_bold=True),
    "Note": _WordStyle(8, 3, 8),
    "Header": _WordStyle(8, 0, 0),
    "Footer": _WordStyle(8, 0, 0),
    "Table text": _WordStyle(8.5, 1.5, 1.5),
    "Wide table text": _WordStyle(7.5, 1.5, 1.5),
}
_STYLE_OF_TONE = {
    "plain": "Normal",
    "good": "Verdict",
    "doubt": "Caution",
    "quiet": "Note",
    "equation": "Equation",
    "author": "For the author",
}

_A4_WIDTH_MM = 210
_A4_HEIGHT_MM = 297
_SIDE_MARGIN_MM = 18
_TEXT_WIDTH_MM = _A4_WIDTH_MM - 2 * _SIDE_MARGIN_MM
_LONGEST_TITLE = 255
"""python-docx refuses a longer title in the file's properties."""

_CELL_PADDING_MM = 3
_LETTER_MM = 1.55
_SMALL_LETTER_MM = 1.2
_MOST_LETTERS_IN_A_WORD = 24
_MOST_LETTERS_IN_A_LINE = 90

# In these pieces of XML, {} stands for the declaration of Word's namespace.
_LANGUAGE = '<w:lang {} w:val="en-GB"/>'
_PAGE_NUMBER = '<w:fldSimple {} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_word(document: Document, synthetic: bool, credit: str = "") -> bytes:
    """Give the content of the .docx file."""
    word = _blank_file(document.title, synthetic)
    _add_paragraph(word, "Title", text=document.title)
    _add_paragraph(word, "Subtitle", text=document.subtitle)
    if synthetic:
        _add_paragraph(word, "Caution", lead="SYNTHETIC DATA.", text="No real patients.")
    if credit:
        _add_paragraph(word, "Note", lead="Data.", text=credit)

    for section in _in_the_order_for_word(document):
        heading = word.add_heading(_clean(section.title))
        heading.paragraph_format.page_break_before = section.on_a_new_page
        for block in section.blocks:
            if isinstance(block, Paragraph):
                _add_paragraph(word, _STYLE_OF_TONE[block.tone], block.lead, block.text)
            elif isinstance(block, Picture):
                _add_picture(word, block, document.labels[block.name])
            else:
                _add_table(word, block, document.labels[block.name])

    stream = io.BytesIO()
    word.save(stream)
    return stream.getvalue()


def _in_the_order_for_word(document: Document) -> list[Section]:
    if not document.displays_go_last:
        return document.sections
    sections = []
    for section in document.sections:
        text: list[Block] = [block for block in section.blocks if isinstance(block, Paragraph)]
        sections.append(replace(section, blocks=text))
    for title, kind in (("Tables", ReportTable), ("Figures", Picture)):
        displays: list[Block] = [block for block in document.blocks if isinstance(block, kind)]
        sections.append(Section(title, displays, on_a_new_page=True))
    return sections


def _blank_file(title: str, synthetic: bool) -> Any:
    """Make an empty A4 file with the styles, a header that warns of synthetic data, and page numbers."""
    word: Any = docx.Document()
    word.core_properties.title = _clean(title)[:_LONGEST_TITLE]
    word.core_properties.author = ""
    word.core_properties.comments = ""

    page = word.sections[0]
    page.page_width = Mm(_A4_WIDTH_MM)
    page.page_height = Mm(_A4_HEIGHT_MM)
    page.left_margin = page.right_margin = Mm(_SIDE_MARGIN_MM)
    page.top_margin = page.bottom_margin = Mm(20)
    page.header_distance = page.footer_distance = Mm(10)

    for name, look in _STYLES.items():
        _define_style(word, name, look)
    word.styles["Normal"].element.rPr.append(_xml(_LANGUAGE))

    header = page.header.paragraphs[0]
    header.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    if synthetic:
        warning = header.add_run(SYNTHETIC)
        warning.font.color.rgb = RGBColor.from_string(RED.removeprefix("#"))
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(_xml(_PAGE_NUMBER))
    return word


def _define_style(word: Any, name: str, look: _WordStyle) -> None:
    if name not in word.styles:
        added = word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        added.base_style = word.styles["Normal"]
    style = word.styles[name]
    style.element._remove_rPr()  # A built-in style's theme font and colour would win over those set here.
    if look.fill:
        shading = _xml(f'<w:shd {{}} w:val="clear" w:color="auto" w:fill="{look.fill}"/>')
        style.element.get_or_add_pPr().append(shading)
    style.font.name = "Arial"
    style.font.size = Pt(look.size)
    style.font.bold = look.is_bold
    style.paragraph_format.space_before = Pt(look.space_before)
    style.paragraph_format.space_after = Pt(look.space_after)
    style.paragraph_format.line_spacing = 1.1


def _add_paragraph(word: Any, style: str, lead: str = "", text: str = "") -> Any:
    """Add a paragraph that opens with `lead` in bold, with the author's gaps in yellow, and give it back."""
    paragraph = word.add_paragraph()
    paragraph._p.style = word.styles[style].style_id  # The public way searches all styles each time.
    if lead:
        paragraph.add_run(f"{_clean(lead)} ").bold = True
    for piece, is_gap in split_at_gaps(_clean(text)):
        run = paragraph.add_run(piece)
        if is_gap:
            run.font.highlight_color = WD_COLOR_INDEX.YELLOW
    return paragraph


def _add_picture(word: Any, block: Picture, label: str) -> None:
    """Add a picture, no wider than the text, with its caption below it on the same page."""
    holder = word.add_paragraph()
    holder.alignment = WD_ALIGN_PARAGRAPH.CENTER
    holder.paragraph_format.keep_with_next = True
    width = min(Inches(block.inches), Mm(_TEXT_WIDTH_MM))
    shape = holder.add_run().add_picture(io.BytesIO(block.png), width)
    shape._inline.docPr.set("descr", _clean(block.title))  # This is what a screen reader says.

    caption = _add_paragraph(word, "Caption", f"{label}. {block.title}.", block.caption)
    caption.paragraph_format.keep_together = True
    caption.paragraph_format.space_before = Pt(0)
    caption.paragraph_format.space_after = Pt(12)


def _add_table(word: Any, block: ReportTable, label: str) -> None:
    """Add a table between its title and its note.

    python-docx is slow to build a table cell by cell, so its XML comes whole from `templates/word_table.xml`.
    """
    caption = _add_paragraph(word, "Caption", f"{label}. {block.title}.")
    caption.paragraph_format.keep_with_next = True

    style = word.styles["Table text"]
    if block.is_wide:
        style = word.styles["Wide table text"]
    widths = [Mm(width).twips for width in _column_widths(block)]
    table = render("word_table.xml", table=block, widths=widths, style_id=style.style_id)
    caption._p.addnext(parse_xml(_clean(table).strip()))
    _add_paragraph(word, "Note", text=block.note)


def _column_widths(block: ReportTable) -> np.ndarray:
    """Give the columns' widths in mm, which add up to the text's.

    Each column gets room for its longest word, and the rest goes to those with long texts.
    """
    full_lines = [line for line in block.lines if len(line) == len(block.columns)]
    word_lengths = []
    line_lengths = []
    for cells in zip(block.headings, *full_lines, strict=True):
        text = "\n".join(cells)
        word_lengths.append(max(len(word) for word in re.split("[ \n]", text)))
        line_lengths.append(max(len(line) for line in text.split("\n")))

    letter_mm = _LETTER_MM
    if block.is_wide:
        letter_mm = _SMALL_LETTER_MM
    needed = _CELL_PADDING_MM + letter_mm * np.minimum(word_lengths, _MOST_LETTERS_IN_A_WORD)
    spare = max(_TEXT_WIDTH_MM - needed.sum(), 0)
    further_letters = np.minimum(line_lengths, _MOST_LETTERS_IN_A_LINE) - word_lengths
    weights = np.maximum(further_letters, 0) + 1.0
    widths = needed + spare * weights / weights.sum()
    return widths * _TEXT_WIDTH_MM / widths.sum()


def _xml(element: str) -> Any:
    return parse_xml(element.format(nsdecls("w")))


def _clean(text: str) -> str:
    """Replace with spaces the control characters that a user's sheet may hold, but XML may not."""
    return _NOT_IN_XML.sub(" ", text)
