"""A new patient's site, for a model that evens out its sites' image features."""

import pandas as pd

from radnest.cohort.matching import loose_id
from radnest.errors import listing
from radnest.fitted.harmoniser import SITE
from radnest.model.frozen import FrozenModel


def with_site(model: FrozenModel, rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The rows as the predictor takes them, and the doubts about those from a site that it does not know.

    Their image features are used as measured, and the prediction is not called reliable.
    """
    column, sites, inputs = model.card.site_column, model.predictor.sites, rows[model.predictor.columns]
    if column is None:
        return inputs, {}
    spellings, given = {loose_id(site): site for site in sites}, rows[column].fillna("")
    known = pd.Series([spellings.get(loose_id(name)) for name in given], rows.index, object)
    doubts = {
        str(row): [
            (f"The site '{name}' is new to the model" if name else f"No site is given under '{column}'")
            + f", so the image features were used as measured. It adjusts them for {listing(sites)}."
        ]
        for row, name in given[known.isna()].items()
    }
    return inputs.assign(**{SITE: known}), doubts
