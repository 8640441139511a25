import pytest

from radnest.report.sections.sample_size import sample_size
from radnest.stats.sample_size import cox_snell_r_squared, riley_sizes
from tests.report import studies

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def evidence():
    return studies.evidence_of(studies.full())


def test_sample_sizes_use_the_studys_event_rate_and_every_candidate(evidence):
    riley = sample_size(evidence).numbers["sample_size"].iloc[-1]
    rate, candidates = evidence.development.y.mean(), evidence.data.features.shape[1]
    assert riley.needed == max(riley_sizes(candidates, rate, cox_snell_r_squared(0.8, rate)))
    assert riley.patients == (evidence.rows.split == "development").sum()
