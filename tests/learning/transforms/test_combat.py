import json

import numpy as np
import pandas as pd

from radnest.fitted.harmoniser import SITE, Harmoniser
from radnest.learning.transforms.combat import fit_combat
from radnest.packing import pack, unpack


def shifted(rows=90):
    random = np.random.default_rng(0)
    sites = pd.Series(np.array(["A", "B", "C"])[np.arange(rows) % 3], dtype=object)
    values = (
        random.normal(size=(rows, 12)) * np.where(sites == "B", 3, 1)[:, None]
        + 4 * (sites == "C").to_numpy()[:, None]
    )
    return pd.DataFrame(values).add_prefix("f"), sites


def test_it_matches_r(shared):
    folder = shared / "reference/statistics"
    table = pd.read_csv(folder / "combat.csv")
    features, sites = table.iloc[:, 2:], table["batch"].astype(str)
    harmoniser = Harmoniser.from_state(
        unpack(pack(fit_combat(features, sites, np.arange(len(table))).to_state()))
    )
    found = harmoniser.apply(features.assign(**{SITE: sites}))[features.columns].to_numpy()
    expected = np.array(json.loads((folder / "reference.json").read_text())["combat"]["plain"])
    # sva stops iterating at a change of 1e-4.
    assert (np.abs(found - expected) / expected.std(axis=0)).max() < 1e-4


def test_sites_come_to_agree_and_a_patient_is_treated_the_same_alone():
    features, sites = shifted()
    features.iloc[::7, 0] = np.nan
    frame = features.assign(**{SITE: sites})
    harmoniser = fit_combat(features, sites, np.arange(90))
    evened = harmoniser.apply(frame)
    by_site = evened.groupby(SITE)
    assert np.ptp(by_site.mean().mean(axis=1)) < 0.1 and np.ptp(by_site.std().mean(axis=1)) < 0.2
    assert evened["f0"].isna().equals(features["f0"].isna())
    assert harmoniser.apply(frame.iloc[[4]]).equals(evened.iloc[[4]])


def test_small_and_unknown_sites_and_constant_features_are_left_as_measured():
    features, sites = shifted()
    sites[:4], sites[4:10] = "tiny", None
    features.loc[sites == "A", "f1"] = 2.0
    harmoniser = fit_combat(features, sites, np.arange(90))
    evened = harmoniser.apply(features.assign(**{SITE: sites}))[features.columns]
    assert harmoniser.sites == ("A", "B", "C")
    assert evened[:10].equals(features[:10]) and evened["f1"].equals(features["f1"])
    assert (evened["f2"] != features["f2"])[10:].all()


def test_it_needs_two_sites_of_five_patients_not_rows():
    features, sites = shifted()
    assert fit_combat(features, sites.where(sites == "A"), np.arange(90)) is None
    assert fit_combat(features, sites, np.arange(90) % 12) is None
    assert fit_combat(features[["f0"]], sites, np.arange(90)) is None
