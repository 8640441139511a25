"""A document's files: the page, the Word file, the workbook, and each table and figure on its own."""

import pandas as pd

from radnest.cohort.writing import workbook_bytes
from radnest.report.document.as_html import as_html
from radnest.report.document.as_word import as_word
from radnest.report.document.parts import Document, Picture, ReportTable
from radnest.report.figures.style import SYNTHETIC
from radnest.study.store.tables import table_file


def document_files(document: Document) -> dict[str, bytes]:
    tables = [block for block in document.blocks if isinstance(block, ReportTable)]
    frames = {table.name: table.frame for table in tables} | {
        f"numbers/{name}": frame for section in document.sections for name, frame in section.numbers.items()
    }
    files = {f"results/{name}.csv": table_file(frame, document.synthetic) for name, frame in frames.items()}
    for block in document.blocks:
        if isinstance(block, Picture) and block.svg:
            files |= {f"results/{block.name}.png": block.png, f"results/{block.name}.svg": block.svg}
    return files | {
        "results/tables.xlsx": _workbook(document, tables),
        "report.html": as_html(document),
        "report.docx": as_word(document),
    }


def _workbook(document: Document, tables: list[ReportTable]) -> bytes:
    mark = " SYNTHETIC" * document.synthetic
    contents = [
        (document.labels[table.name], table.title, f"{table.name}.csv", table.note) for table in tables
    ]
    contents += [
        ("Data", words, "", "") for words in (SYNTHETIC * document.synthetic, document.credit) if words
    ]
    sheets = {"Contents": pd.DataFrame(contents, columns=["Sheet", "Title", "File", "Note"])}
    sheets |= {document.labels[table.name]: table.frame for table in tables}
    return workbook_bytes({name + mark: frame for name, frame in sheets.items()})
