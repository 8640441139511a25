"""Every message that is written in the engine's source must still make sense as the app words it."""

import ast
import re
from pathlib import Path

import pytest

import radnest
from radnest.report.plain_words import plain, sentences_of

SOURCE = Path(radnest.__file__).parent
FILES = {
    "COLUMNS_FILE": "columns.csv",
    "LESIONS_FILE": "lesions.csv",
    "SPLIT_FILE": "split.csv",
    "PROTOCOL_FILE": "protocol.yaml",
}
FOR_A_CODER = re.compile(
    r"--[a-z]|\b(table|scans|model|preparation|extraction|validation|study)\.(?!csv|radnest)[a-z]"
    r"|(cohort|columns|split|lesions)\.csv|protocol\.yaml|results/|Python|pip install|choice of s"
    r"|radnest (run|predict|validate|bundle)\b"
)
ADVICE = re.compile(r"(X )?(If|To|Then|Or|Say|Set|Name|Give|Add|Take|Leave|Start|See|Otherwise)\b")
POINTERS_TO_FILES = ("Each patient's is in", "The split is the one stored", "Its tables are in")
NOT_IN_THE_APP = (
    "A table must be a data frame",
    "A scheduler needs Dask",
    "Give either --preset",
    "Run the study as far as the step",
)
ABOUT_A_FILE_THAT_THE_USER_HANDLED = (
    "should have the columns",
    "Taken over from your",
    "Give a protocol.yaml",
)


def filled_in(part):
    """Give a part of an f-string, with X for any value but a study's file or an option."""
    if isinstance(part, ast.Constant):
        return part.value
    code = ast.unparse(part)
    if "modality_option" in code:
        return "--modality X"
    return next((file for name, file in FILES.items() if name in code), "X")


def texts_in(node):
    is_a_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if isinstance(node, ast.JoinedStr):
        yield "".join(map(filled_in, node.values))
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not is_a_docstring:
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


def messages_in(package):
    """Give the texts that are one or more whole sentences."""
    messages = []
    for path in sorted((SOURCE / package).rglob("*.py")):
        for text in texts_in(ast.parse(path.read_text(encoding="utf-8"))):
            is_excused = any(words in text for words in NOT_IN_THE_APP + ABOUT_A_FILE_THAT_THE_USER_HANDLED)
            if len(text.split()) > 3 and re.match(r"\s*[A-Z']", text) and not is_excused:
                messages.append(text.strip())
    assert len(messages) > 5
    return messages


@pytest.fixture(scope="module", params=["cohort", "imaging", "measuring", "model", "study"])
def messages(request):
    return messages_in(request.param)


def test_no_message_names_an_option_a_setting_or_a_studys_file(messages):
    assert [plain(message) for message in messages if FOR_A_CODER.search(plain(message))] == []


def test_only_advice_is_left_out(messages):
    lost = []
    for message in messages:
        for sentence in sentences_of(message.replace(".X ", ". ")):
            if not (plain(sentence) or ADVICE.match(sentence) or sentence.startswith(POINTERS_TO_FILES)):
                lost.append(sentence)
    assert lost == []
