import numpy as np

from radnest.classifiers.sample import Sample
from radnest.classifiers.trees.pruning import prune_small_leaves
from radnest.fitted.trees import LEAF, Trees


def sample_of(x):
    return Sample(x, np.arange(len(x)) % 2, np.arange(len(x)), seed=0)


def test_pruning_sends_a_few_the_others_way_and_merges_two_small_leaves():
    #  x ≤ 1.5 holds 2 patients; the rest part at 8.5 into 7, and 6 who part again into 3 and 3.
    trees = Trees(
        np.array([0]),
        np.array([0, LEAF, 0, LEAF, 0, LEAF, LEAF]),
        np.array([1.5, 0, 8.5, 0, 11.5, 0, 0]),
        np.array([1, LEAF, 3, LEAF, 5, LEAF, LEAF]),
        np.array([2, LEAF, 4, LEAF, 6, LEAF, LEAF]),
        np.array([0, 9.0, 0, 1, 0, 2, 4]),
    )
    x = np.arange(15.0)[:, None]
    assert prune_small_leaves(trees, sample_of(x)).mean(x).tolist() == [1] * 9 + [3] * 6
    assert prune_small_leaves(trees, sample_of(x.repeat(3, axis=0))) is trees
