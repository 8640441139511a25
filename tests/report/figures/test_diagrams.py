import pytest

from radnest.report.figures.diagrams import flow_figure
from radnest.report.figures.style import as_png


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_diagram_with_any_script_draws_without_a_warning():
    assert as_png(flow_figure(["Assessed"], [], ["腫瘍 $5 $6"], []), dpi=30).startswith(b"\x89PNG")
