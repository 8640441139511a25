"""Training rows that teach a model to ignore what changes when a tumour is outlined again.

Some training patients have perturbed outlines. A *shift* is what one such outline does to all the features at
once. Every training row is replaced by pairs of copies: one with a shift added, and one with the same shift
taken away. The two have the row's outcome, so a model gains nothing from any direction in which outlines
disagree, and learns to let one feature's error cancel another's. For a regression with the coefficients b,
this comes close to a penalty on the mean of (b · shift)², as with any noise in training (Bishop 1995).
"""

import math

import numpy as np

from radnest.classifiers.sample import Sample


def with_shifted_copies(sample: Sample, shifts: np.ndarray) -> Sample:
    """Give the sample with each row replaced by its pairs of copies. `shifts` is outlines by terms.

    The shifts are dealt to the rows at random, and a row gets as many pairs as it takes to use them all.
    """
    rows = len(sample.y)
    pairs = math.ceil(len(shifts) / rows)
    order = np.random.default_rng(sample.seed).permutation(len(shifts))
    dealt = shifts[np.resize(order, pairs * rows)]
    x = np.tile(sample.x, (pairs, 1))

    copies = 2 * pairs
    return Sample(
        x=np.vstack([x + dealt, x - dealt]),
        y=np.concatenate([sample.y] * copies),
        patients=np.tile(sample.patients, copies),
        seed=sample.seed,
        copies=copies,
    )
