import subprocess
import sys

import pandas as pd

from radnest.report.pages.gallery import GalleryCard
from radnest.report.pages.rendering import render


def test_a_page_escapes_what_is_put_into_it():
    card = GalleryCard("<i>", "", None, "", "", "")
    assert "&lt;i&gt;" in render("gallery.html", cards=[card], summary=pd.DataFrame(), synthetic=False)


def test_the_prediction_page_and_the_gallery_need_no_plotting_library():
    imports = "import sys, radnest.report.pages.prediction, radnest.report.pages.gallery"
    check = "assert not {'matplotlib', 'seaborn', 'shap'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", f"{imports}; {check}"], check=True)
