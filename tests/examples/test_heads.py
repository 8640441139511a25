import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from radnest.examples import heads
from radnest.examples.patients import invent_patient


def test_the_traits_show_in_the_scans():
    def look(patient):
        tumour = heads.grow_tumour(patient)
        image, inside = heads.draw_scan(patient, tumour, "T1C"), heads.draw_outline(tumour) == 1
        rim = image[tumour.box][(tumour.level > 1.1) & (tumour.level < 1.4) & (tumour.depth < 0.9)]
        brain = np.median(image[image > 0])
        faces = sum(np.diff(inside, axis=axis).sum() for axis in range(3))
        return {
            "enhancement": image[inside].mean() / brain,
            "heterogeneity": image[inside].std() / image[inside].mean(),
            "irregularity": faces / inside.sum() ** (2 / 3),
            "oedema": -np.median(rim) / brain,
        }

    patients = [invent_patient(number, seed=5) for number in range(40)]
    for trait, seen in pd.DataFrame(map(look, patients)).items():
        assert spearmanr(seen, [getattr(patient, trait) for patient in patients]).statistic > 0.6, trait
