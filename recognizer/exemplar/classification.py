"""Online classification of a trial that contains one action (Leightley et al., section 3).

Each classifier takes one exemplar `[ticks, width]` per class and a trial `[ticks, width]`. It returns a class index
`[ticks]` for each tick of the trial, using no later tick.
"""

from collections.abc import Sequence

import numpy as np

from recognizer.exemplar.descriptors import MOTION_VARIANT, PUBLISHED_VARIANT
from recognizer.exemplar.warping import compute_itakura_costs
from recognizer.skeleton import FloatArray, IntArray


def classify_by_pose(exemplars: Sequence[FloatArray], trial: FloatArray) -> IntArray:
    """Classify each tick by its nearest medoid (equation 3). `exemplars` come from `quantize_to_medoids`."""
    return np.argmin([PUBLISHED_VARIANT.compute_costs(trial, exemplar).min(axis=1) for exemplar in exemplars], axis=0)


def classify_by_labels(exemplars: Sequence[FloatArray], trial: FloatArray) -> IntArray:
    """Classify by DTW on medoid labels (equation 4), followed by a cumulative majority vote.

    `exemplars` come from `quantize_to_medoids`. The cost between two labels is the distance between their medoids.
    """
    medoids = np.unique(np.concatenate(exemplars), axis=0)
    quantized_trial = medoids[PUBLISHED_VARIANT.compute_costs(trial, medoids).argmin(axis=1)]
    costs = (PUBLISHED_VARIANT.compute_costs(quantized_trial, exemplar) for exemplar in exemplars)
    votes = np.argmin([_compute_prefix_costs(class_costs, is_anchored=True) for class_costs in costs], axis=0)
    return np.eye(len(exemplars))[votes].cumsum(axis=0).argmax(axis=1)


def classify_by_motion(exemplars: Sequence[FloatArray], trial: FloatArray) -> IntArray:
    """Classify by open-begin DTW on the descriptors of `MOTION_VARIANT`.

    There is no vote: the DTW cost already accumulates the evidence, and a vote would prolong an early error.
    """
    costs = (MOTION_VARIANT.compute_costs(trial, exemplar) for exemplar in exemplars)
    return np.argmin([_compute_prefix_costs(class_costs, is_anchored=False) for class_costs in costs], axis=0)


def _compute_prefix_costs(costs: FloatArray, is_anchored: bool) -> FloatArray:
    """Return the open-end DTW cost of each prefix of the trial. The exemplar is padded with its last pose."""
    return compute_itakura_costs(np.pad(costs, ((0, 0), (0, len(costs))), "edge"), is_anchored).min(axis=1)
