"""The list of references. The works that a report may cite are in references.yaml."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import yaml

from radnest.report.document.parts import Block, Paragraph, Section


def references(sections: Sequence[Section]) -> Section:
    """List, in alphabetical order, the works whose citation stands in a paragraph of these sections."""
    paragraphs = []
    for section in sections:
        for block in section.blocks:
            if isinstance(block, Paragraph):
                paragraphs.append(block.text)
    text = " ".join(paragraphs)

    works = _read_works()
    cited: list[Block] = []
    for citation in sorted(works, key=str.casefold):
        if citation in text:
            cited.append(Paragraph(works[citation], "quiet"))
    return Section("References", cited)


@cache
def _read_works() -> dict[str, str]:
    return yaml.safe_load((files(__package__) / "references.yaml").read_text(encoding="utf-8"))
