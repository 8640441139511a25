"""This module keeps the complaints of C and C++ readers from the user, who gets our own message instead."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_STDERR = 2


@contextmanager
def silence_stderr() -> Iterator[None]:
    """Discard all that is written to standard error within the block.

    The file descriptor itself is redirected, because compiled code bypasses Python's warnings and streams.
    """
    real_stderr = os.dup(_STDERR)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, _STDERR)
        yield
    finally:
        os.dup2(real_stderr, _STDERR)
        os.close(real_stderr)
        os.close(nowhere)
