import os
from functools import partial

import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.study.parallel import Crashed, Workers, guarded


@pytest.mark.slow
def test_a_worker_that_dies_costs_only_its_own_job():
    def job_for(name):
        return partial(os._exit, 1) if name == "3" else partial(int, name)

    done = dict(Workers(jobs=2).run("Counting", map(str, range(12)), job_for))
    assert isinstance(done.pop("3"), Crashed)
    assert done == {str(number): number for number in range(12) if number != 3}


def test_bad_input_is_a_refusal_and_any_other_error_is_tried_again():
    def fail(error):
        raise error

    assert guarded(fail, InputError("Empty.")) == {"refusal": "Empty."}
    assert "MemoryError" in guarded(fail, MemoryError()).reason


def test_a_patients_job_gives_itk_one_thread_and_then_the_others_back():
    threads = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads
    before = threads()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(4)
    try:
        assert (guarded(threads), threads()) == (1, 4)
    finally:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(before)
