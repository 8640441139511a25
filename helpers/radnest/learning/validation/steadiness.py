"""How predictions move under other outlines, in patients whom the predicting model never saw."""

from collections.abc import Sequence

import pandas as pd

from radnest.fitted.predictor import Predictor
from radnest.learning.candidate_models import Options
from radnest.learning.dataset import Dataset
from radnest.learning.validation.results import NestedResults


def predict_other_outlines(
    predictor: Predictor, data: Dataset, rounds: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """Give a row for each other outline of the rows in `data`, with its prediction and the drawn outline's.

    Each of `rounds` has the image features of one other outline for some rows. The columns of the result
    are `id`, `outline` (the round, from 1), and the two predictions under the kind of outcome's own name.
    """
    name = data.outcome_kind.prediction_name
    as_drawn = data.with_sites(data.features[predictor.columns])
    tables = []
    for number, other in enumerate(rounds, start=1):
        ids = other.index[other.index.isin(as_drawn.index)]
        drawn_rows = as_drawn.loc[ids]
        # The sheet's columns stay as they are, and so does a feature that the other outline could not give.
        measured = other.loc[ids, other.columns.intersection(as_drawn.columns)]
        other_rows = drawn_rows.drop(columns=measured.columns).join(
            measured.where(measured.notna(), drawn_rows[measured.columns])
        )
        table = {
            "id": ids,
            "outline": number,
            f"{name}_as_drawn": predictor.predict(drawn_rows),
            name: predictor.predict(other_rows),
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def other_outlines_out_of_fold(
    nested: NestedResults, options: Options, rounds: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """Give the same table from the models of the first repeat, each for the patients whom it held out.

    A further column, `changed`, is 1 where the two predictions would be acted on differently.
    """
    name = nested.data.outcome_kind.prediction_name
    tables = []
    for fold in nested.first_repeat:
        predictor = nested.model(fold, options).predictor()
        held_out = nested.data.subset(nested.data.features.index[fold.held_out])
        table = predict_other_outlines(predictor, held_out, rounds)
        as_drawn, redrawn = table[[f"{name}_as_drawn", name]].to_numpy().T
        tables.append(table.assign(changed=predictor.link.differ_markedly(as_drawn, redrawn).astype(int)))
    return pd.concat(tables).sort_values(["outline", "id"], ignore_index=True)
