"""What the browser keeps of an upload must be what the readers use: no less, and no more."""

import ast
from pathlib import Path

import pytest
from pydicom.datadict import keyword_dict

import radnest
from radnest.imaging.dicom import kept_fields, privacy

ROOT = Path(radnest.__file__).parent
LIST = Path(kept_fields.__file__)
NOT_READERS = {LIST, ROOT / "app/widgets/stripping.py"}
READ_ONLY_TO_BE_HIDDEN = {*privacy.IDENTIFYING_KEYWORDS, *privacy.CONTACT_KEYWORDS, "PatientIdentityRemoved"}
WRITTEN_ANEW = {"TransferSyntaxUID"}
BY_NUMBER = {"Tag", "BaseTag", "private_block", "get_private_item", "group_dataset", "PrivateField"}


def readers():
    """Every module that can get hold of a header."""
    found = {}
    for path in set(ROOT.rglob("*.py")) - NOT_READERS:
        code = path.read_text(encoding="utf-8")
        uses_pydicom = "from pydicom" in code or "import pydicom" in code
        uses_a_reader = "from radnest.imaging.dicom" in code and path.is_relative_to(ROOT / "imaging")
        if path.parent == LIST.parent or uses_pydicom or uses_a_reader:
            found[path.name] = code
    return found


def keywords_in(code):
    words = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            words.add(node.value)
        elif isinstance(node, ast.Attribute):
            words.add(node.attr)
    return words & set(keyword_dict) - {""}


def reads_by_number(code):
    """Whether the code names a field by its tag, as a reader of private fields must."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in BY_NUMBER:
            return True
        key = node.slice if isinstance(node, ast.Subscript) else None
        if (
            isinstance(node, ast.Call)
            and ast.unparse(node.func).endswith((".get", ".get_item"))
            and node.args
        ):
            key = node.args[0]
        if key is not None and "0x" in ast.get_source_segment(code, key):
            return True
    return False


def test_the_kept_fields_are_those_that_the_readers_use():
    used = set().union(*map(keywords_in, readers().values()))
    kept = set(kept_fields.kept_keywords())
    assert used - kept - READ_ONLY_TO_BE_HIDDEN - WRITTEN_ANEW == set()
    for_pydicom = {*kept_fields.FOR_DECODING.split(), *kept_fields.PIXELS}
    assert kept - used - for_pydicom == set()
    assert kept & READ_ONLY_TO_BE_HIDDEN == {"PatientID"}


def test_private_fields_are_read_in_one_place_and_all_are_kept():
    assert [name for name, code in readers().items() if reads_by_number(code)] == ["suv_header.py"]
    declared = {value for value in vars(kept_fields).values() if isinstance(value, kept_fields.PrivateField)}
    assert declared == set(kept_fields.PRIVATE_FIELDS)


def test_a_new_use_of_a_field_would_be_noticed():
    code = "header.get('StationName'); header.ContrastBolusAgentSequence[0].CodeMeaning"
    assert keywords_in(code) == {"StationName", "ContrastBolusAgentSequence", "CodeMeaning"}


@pytest.mark.parametrize(
    "code", ["header[0x0019, 0x100C]", "header.get((0x0019, 0x100C))", "PrivateField('ACME', 9, 1)"]
)
def test_a_new_use_of_a_private_field_would_be_noticed(code):
    assert reads_by_number(code)
