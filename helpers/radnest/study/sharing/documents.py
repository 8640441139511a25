"""This module gives a document's files: the page, the Word file, the workbook, and each table and figure."""

import pandas as pd

from radnest.cohort.writing import workbook_bytes
from radnest.report.document.as_html import as_html
from radnest.report.document.as_word import as_word
from radnest.report.document.parts import Document, Picture, ReportTable
from radnest.report.figures.style import SYNTHETIC
from radnest.study.store.tables import table_file


def document_files(document: Document) -> dict[str, bytes]:
    """Give the content of each file, by its name in the folder."""
    files = {}
    tables = [block for block in document.blocks if isinstance(block, ReportTable)]
    for table in tables:
        files[f"results/{table.name}.csv"] = table_file(table.frame, document.synthetic)
    for section in document.sections:
        for name, numbers in section.numbers.items():
            files[f"results/numbers/{name}.csv"] = table_file(numbers, document.synthetic)
    for block in document.blocks:
        # A picture without an SVG was drawn by an earlier step, which has saved it.
        if isinstance(block, Picture) and block.svg:
            files[f"results/{block.name}.png"] = block.png
            files[f"results/{block.name}.svg"] = block.svg
    files["results/tables.xlsx"] = _workbook(document, tables)
    files["report.html"] = as_html(document)
    files["report.docx"] = as_word(document)
    return files


def _workbook(document: Document, tables: list[ReportTable]) -> bytes:
    """Give an Excel file with a list of contents, and then a sheet for each table."""
    entries = []
    for table in tables:
        entries.append((document.labels[table.name], table.title, f"{table.name}.csv", table.note))
    name_ending = ""
    if document.synthetic:
        entries.append(("Data", SYNTHETIC, "", ""))
        name_ending = " SYNTHETIC"
    if document.credit:
        entries.append(("Data", document.credit, "", ""))

    sheets = {"Contents" + name_ending: pd.DataFrame(entries, columns=["Sheet", "Title", "File", "Note"])}
    for table in tables:
        sheets[document.labels[table.name] + name_ending] = table.frame
    return workbook_bytes(sheets)
