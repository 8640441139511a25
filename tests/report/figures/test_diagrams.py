import pytest

from radnest.report.figures.diagrams import SUB_ITEM, flow_figure
from radnest.report.figures.style import as_png


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_diagram_with_any_script_draws_without_a_warning():
    assert as_png(flow_figure(["Assessed"], [], ["腫瘍 $5 $6"], []), dpi=30).startswith(b"\x89PNG")


def test_long_and_many_reasons_stay_within_their_box_and_keep_their_counts():
    reasons = [
        f"{SUB_ITEM}Previous whole brain radiotherapy or {'wide ' * words}margin: 12" for words in range(9)
    ]
    figure = flow_figure(["Assessed"], ["Excluded: 108", *reasons], ["Included"], [])
    as_png(figure, dpi=30)
    (axes,) = figure.axes
    box = axes.patches[1].get_window_extent()
    lines = [text for text in axes.texts if text.get_horizontalalignment() == "left" and text.get_text()]
    assert all(box.x0 < line.get_window_extent().x0 < line.get_window_extent().x1 < box.x1 for line in lines)
    assert sum(line.get_text().endswith("margin: 12") for line in lines) == 9
