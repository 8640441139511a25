"""This module keeps work on images to one thread, so that its results do not depend on the computer."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import SimpleITK as sitk
from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """Run ITK and NumPy's linear algebra on a single thread within the block.

    The rounding of a sum depends on how threads divide it among them. Patients run in parallel instead.
    """
    threads_before = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    try:
        with _thread_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads_before)


@cache
def _thread_pools() -> ThreadpoolController:
    """Find the thread pools of the loaded libraries, which is slow enough to be done only once."""
    return ThreadpoolController()
