"""Fitted scikit-learn trees as plain arrays, and the kernel that evaluates them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from recognizer.jit import kernel
from recognizer.skeleton import FloatArray, IntArray


class Ensemble(NamedTuple):
    """Groups of trees whose leaf values are summed: one group for a forest, or one per boosted classifier.

    Every tree is padded to a perfect binary tree, with the children of node `n` at `2n + 1` and `2n + 2`, so that
    traversal is branchless.

    Attributes:
        splits: The feature index that each internal node tests, `[groups, trees, nodes]`.
        thresholds: `[groups, trees, nodes]`; a greater feature value selects the right child.
        leaves: Leaf values, `[groups, trees, nodes + 1, values]`.
    """

    splits: IntArray
    thresholds: FloatArray
    leaves: FloatArray

    @classmethod
    def from_trees(cls, trees: Sequence[Any], depth: int, feature_indices: IntArray | None = None) -> Ensemble:
        """Convert fitted scikit-learn trees to an ensemble of one group.

        Args:
            trees: Single-output decision tree estimators.
            depth: The depth to pad to; at least that of the deepest tree.
            feature_indices: The columns that the trees were fitted on. The default is all.
        """
        padded_trees = (_pad_tree(tree.tree_, depth) for tree in trees)
        splits, thresholds, leaves = (np.stack(arrays)[None] for arrays in zip(*padded_trees, strict=True))
        # Rounding scikit-learn's float64 thresholds down preserves the comparison for every float32 input.
        rounded = thresholds.astype(np.float32)
        rounded = np.where(rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded)
        return cls((splits if feature_indices is None else feature_indices[splits]).astype(np.uint16), rounded, leaves)

    @classmethod
    def from_groups(cls, ensembles: Sequence[Ensemble]) -> Ensemble:
        """Concatenate the groups of `ensembles`, whose other dimensions must be equal."""
        return cls(*(np.concatenate(arrays) for arrays in zip(*ensembles, strict=True)))

    def sum_leaves(self, rows: FloatArray) -> FloatArray:
        """Evaluate float32 `rows` `[rows, features]`, and return each group's sum `[rows, groups, values]`."""
        return _sum_leaves(rows, self.splits, self.thresholds, self.leaves)


def _pad_tree(tree: Any, depth: int) -> tuple[IntArray, FloatArray, FloatArray]:
    """Return a tree's splits, thresholds and leaves in level order. A shallow leaf is repeated as its own children."""
    children = np.stack([tree.children_left, tree.children_right], axis=1)
    children = np.where(children < 0, np.arange(len(children))[:, None], children)
    levels = [np.zeros(1, int)]
    for _ in range(depth):
        levels.append(children[levels[-1]].ravel())
    internal_nodes = np.concatenate(levels[:-1])
    return np.maximum(tree.feature[internal_nodes], 0), tree.threshold[internal_nodes], tree.value[levels[-1], 0]


@kernel
def _sum_leaves(rows: FloatArray, splits: IntArray, thresholds: FloatArray, leaves: FloatArray) -> FloatArray:
    group_count, tree_count, node_count = splits.shape
    sums, nodes = np.zeros((len(rows), group_count, leaves.shape[3])), np.empty(tree_count, np.uint32)
    for group in range(group_count):
        for row in range(len(rows)):
            nodes[:] = 0
            while nodes[0] < node_count:  # all trees descend in lockstep, so that their memory accesses overlap
                for tree in range(tree_count):
                    node = nodes[tree]
                    nodes[tree] = 2 * node + 1 + (rows[row, splits[group, tree, node]] > thresholds[group, tree, node])
            for tree in range(tree_count):
                for value in range(leaves.shape[3]):
                    sums[row, group, value] += leaves[group, tree, np.uint32(nodes[tree] - node_count), value]
    return sums
