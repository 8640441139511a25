"""This module fetches the files of the network SAM 2.1, once, into Hugging Face's usual cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from radnest.errors import InputError

MODEL = "facebook/sam2.1-hiera-tiny"
REVISION = "de431c4043854a71d8101e17995dfe596bf101a5"
"""The version that was measured. A later upload under the same name does not change anyone's outlines."""

_FILES = ("config.json", "model.safetensors")
_SECONDS_TO_ANSWER = 10


def weights_folder() -> Path:
    """Give the folder with the network's settings and weights. Once they are there, nothing goes online."""
    from huggingface_hub import try_to_load_from_cache

    for name in _FILES:
        path = try_to_load_from_cache(MODEL, name, revision=REVISION)
        if not isinstance(path, str):
            path = _download(name)
    return Path(path).parent


def _download(name: str) -> str:
    """Download one of the files without a login, and give its path."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        with _without_telemetry():
            # Without a connection the download tries again and again, whereas this question fails at once.
            address = hf_hub_url(MODEL, name, revision=REVISION)
            get_hf_file_metadata(address, token=False, timeout=_SECONDS_TO_ANSWER)
            return hf_hub_download(MODEL, name, revision=REVISION, token=False)
    except Exception as error:  # Its kind depends on the HTTP library that this version of the client uses.
        raise InputError(
            f"The network that suggests outlines ({MODEL}, 156 MB) could not be downloaded from Hugging "
            "Face. Check the internet connection and the free disk space, and try again, or draw the outline "
            "by hand."
        ) from error


@contextmanager
def _without_telemetry() -> Iterator[None]:
    """Switch off the client's usage reports within the block.

    The client reads the variable of this name only when it is imported, which may have happened already.
    """
    from huggingface_hub import constants

    before = constants.HF_HUB_DISABLE_TELEMETRY
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = before
