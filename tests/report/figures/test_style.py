import io

import matplotlib as mpl
from matplotlib.figure import Figure
from PIL import Image

from radnest.report.figures.style import as_png, png_and_svg, styled


@styled()
def small_figure():
    figure = Figure(figsize=(2, 1))
    figure.subplots().set_xlabel("Months")
    return figure


def test_a_figure_is_laid_out_once_for_both_of_its_files(monkeypatch):
    figure = small_figure()
    engine = type(figure.get_layout_engine())
    execute = engine.execute
    laid_out = []

    def counting(self, figure):
        laid_out.append(figure)
        return execute(self, figure)

    monkeypatch.setattr(engine, "execute", counting)
    png, svg = png_and_svg(figure)
    assert len(laid_out) == 1
    image = Image.open(io.BytesIO(png))
    assert image.size == (600, 300) and round(image.info["dpi"][0]) == 300
    assert b'width="144pt" height="72pt"' in svg


def test_the_background_is_white_whatever_a_notebook_has_set():
    with mpl.rc_context({"figure.facecolor": (0, 0, 0, 0)}):
        png = as_png(small_figure(), dpi=50)
    assert Image.open(io.BytesIO(png)).getpixel((0, 0)) == (255, 255, 255)
