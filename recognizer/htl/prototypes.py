"""Templates clustered from the target data: prototypes of each action's peak, and of background movement."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from recognizer.algorithms.keyposes import cluster_points
from recognizer.htl.config import ReadoutConfig
from recognizer.htl.symmetry import mirror_fragments
from recognizer.htl.template_bank import TemplateBank
from recognizer.preprocessing.features import ARM_PARTS, BODY_PARTS, MIRRORED_PARTS
from recognizer.preprocessing.tracks import Track
from recognizer.skeleton import FloatArray

MAX_SAMPLE_COUNT = 1500  # per clustering
TEMPLATE_COUNT_MULTIPLE = 32  # the vectorized kernels are fastest on a multiple of this
MIN_SAMPLING_WEIGHT = 0.1  # of a background tick without arm motion


def build_prototype_bank(
    source_fragments: FloatArray,
    tracks: Sequence[Track],
    actions: Sequence[str],
    strides: tuple[int, ...],
    config: ReadoutConfig,
    rng: Generator,
) -> TemplateBank:
    """Build a bank of source fragments, action prototypes and background prototypes for each body part.

    Args:
        source_fragments: Peak fragments of the source templates, `[actions, strides, length, parts, width]`.
        tracks: Target tracks, with at least one label of every action.
        actions: The action names.
        strides: Tick intervals at which each fragment is sampled.
        config: Gives the template counts. Background counts are raised to reach `TEMPLATE_COUNT_MULTIPLE`. If it is
            symmetric, each left limb mirrors the right limb, and the torso has its templates and their mirror images.
        rng: Source of the background samples.
    """
    length = source_fragments.shape[2]
    peak_windows = [
        np.concatenate(
            [track.get_windows(ticks, length, strides) for track in tracks if (ticks := track.find_peak_ticks(action))]
        )
        for action in actions
    ]
    sampled_tracks = [tracks[index] for index in rng.integers(len(tracks), size=MAX_SAMPLE_COUNT)]
    background_windows = np.concatenate(
        [track.get_windows([_sample_moving_tick(track, rng)], length, strides) for track in sampled_tracks]
    )
    copy_count = 2 if config.is_symmetric else 1
    parts = [
        part
        for part, counts in enumerate(config.template_counts)
        if any(counts) and not (config.is_symmetric and part < MIRRORED_PARTS[part])
    ]
    fragments, background_counts = {}, {part: config.template_counts[part].background for part in parts}
    for part in parts:
        count = config.template_counts[part].per_action
        prototypes = (_compute_prototypes(windows[..., part, :], count) for windows in peak_windows)
        fragments[part] = np.concatenate([source_fragments[..., part, :], *prototypes])
    template_count = sum(map(len, fragments.values())) + sum(background_counts.values())
    for index in range(-template_count % (TEMPLATE_COUNT_MULTIPLE // copy_count)):
        background_counts[parts[index % len(parts)]] += 1
    fragments_by_part = [source_fragments[:0, ..., part, :] for part in range(len(BODY_PARTS))]
    for part in parts:
        backgrounds = _compute_prototypes(background_windows[..., part, :], background_counts[part])
        fragments_by_part[part] = own_fragments = np.concatenate([fragments[part], backgrounds])
        if config.is_symmetric:
            mirrored_part = MIRRORED_PARTS[part]
            mirrored = mirror_fragments(own_fragments, part)
            fragments_by_part[mirrored_part] = np.concatenate([fragments_by_part[mirrored_part], mirrored])
    direct_lags = tuple(strides[0] * lag for lag in config.direct_lags)
    return replace(TemplateBank.from_parts(fragments_by_part, strides), direct_lags=direct_lags)


def _sample_moving_tick(track: Track, rng: Generator) -> int:
    """Draw a tick in proportion to the motion of the arms, as moving backgrounds are the ones that resemble actions."""
    arms = track.features[:, ARM_PARTS]
    weights = np.linalg.norm(np.diff(arms, axis=0, prepend=arms[:1]), axis=(1, 2)).astype(float) + MIN_SAMPLING_WEIGHT
    return int(rng.choice(len(weights), p=weights / weights.sum()))


def _compute_prototypes(samples: FloatArray, max_count: int) -> FloatArray:
    """Return up to `max_count` k-means centers of `samples` `[samples, ...]`, each in the shape of a sample."""
    samples = samples[:: -(-len(samples) // MAX_SAMPLE_COUNT)]
    centers, _ = cluster_points(samples.reshape(len(samples), -1), max_count)
    return centers.reshape(-1, *samples.shape[1:])
