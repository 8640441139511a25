"""This module gives a report's files: the page, the Word files, the workbook, and each table and figure."""

from dataclasses import replace

import pandas as pd

from radnest.cohort.writing import workbook_bytes
from radnest.report.document.as_html import as_html
from radnest.report.document.as_word import as_word
from radnest.report.document.parts import Picture, Report, ReportTable
from radnest.report.figures.style import SYNTHETIC
from radnest.study.store.tables import table_file


def report_files(report: Report) -> dict[str, bytes]:
    """Give the content of each file, by its name in the folder."""
    files = {}
    tables = [block for block in report.blocks if isinstance(block, ReportTable)]
    for table in tables:
        files[f"results/{table.name}.csv"] = table_file(table.frame, report.synthetic)
    for name, numbers in report.numbers.items():
        files[f"results/numbers/{name}.csv"] = table_file(numbers, report.synthetic)
    for block in [*report.blocks, *report.saved_only]:
        # A picture without an SVG was drawn by an earlier step, which has saved it.
        if isinstance(block, Picture) and block.svg:
            files[f"results/{block.name}.png"] = block.png
            files[f"results/{block.name}.svg"] = block.svg
    files["results/tables.xlsx"] = _workbook(report, tables)
    files["report.html"] = as_html(report)
    files["report.docx"] = as_word(report.manuscript, report.synthetic, report.credit)

    # The page opens with the verdict. In Word it opens the supplement, since a paper has no such section.
    verdict = replace(report.verdict, title="Summary in plain words")
    supplement = replace(report.supplement, sections=[verdict, *report.supplement.sections])
    files["supplement.docx"] = as_word(supplement, report.synthetic, report.credit)
    return files


def _workbook(report: Report, tables: list[ReportTable]) -> bytes:
    """Give an Excel file with a list of contents, and then a sheet for each table."""
    entries = []
    for table in tables:
        entries.append((report.labels[table.name], table.title, f"{table.name}.csv", table.note))
    name_ending = ""
    if report.synthetic:
        entries.append(("Data", SYNTHETIC, "", ""))
        name_ending = " SYNTHETIC"
    if report.credit:
        entries.append(("Data", report.credit, "", ""))

    sheets = {"Contents" + name_ending: pd.DataFrame(entries, columns=["Sheet", "Title", "File", "Note"])}
    for table in tables:
        sheets[report.labels[table.name] + name_ending] = table.frame
    return workbook_bytes(sheets)
