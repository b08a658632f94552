"""Synthetic compound movements for training, composed from the body parts of simple movements.

Players guard from a boxing stance, punch from a guard and duck with raised hands, but the datasets show one action at
a time. Without compound examples, a model learns spurious correlations, such as that a guard requires straight knees.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from recognizer.clip import Label
from recognizer.events import Action
from recognizer.htl.config import ARM_ACTIONS, TORSO_ACTIONS
from recognizer.preprocessing.features import ARM_PARTS, ARM_POSITION_COLUMNS, ARM_VELOCITY_COLUMNS, SWING_GAIN
from recognizer.preprocessing.tracks import Track
from recognizer.rules import PUNCHES, STROKES
from recognizer.skeleton import RATE_HZ, FloatArray, IntArray, mirror_name

ARM_PART_BY_PUNCH = {Action.PUNCH_LEFT.value: ARM_PARTS[0], Action.PUNCH_RIGHT.value: ARM_PARTS[1]}

BODY_SWAP_PROBABILITY = 0.3
SWING_BODY_SWAP_PROBABILITY = 0.8  # for tracks with punches or strokes, which players perform while moving
DUCKING_BODY_PROBABILITY = 0.2  # that a swapped body is drawn from the tracks with ducks
GUARD_PROBABILITY = 0.3  # for tracks with punches or ducks
COMBINATION_PROBABILITY = 0.5  # for tracks with punches
MAX_PEAK_OFFSET_S = 0.33  # between the two aligned peaks
GUARD_RAMP_TICKS_RANGE = (4, 9)  # from a stance to a guard
GUARD_TICKS_RANGE = (10, 45)
PUNCH_SPAN_TICKS = (-5, 3)  # around a punch's peak, in which no guard is blended into its arm
PADDING_TICKS = 30  # added at each end of a track to make room for a guard
WHOLE_BODY_RADIUS_S = 0.8

T = TypeVar("T")


def generate_compound_tracks(tracks: Sequence[Track], actions: Sequence[str], rng: Generator) -> Iterator[Track]:
    """Yield random compound movements composed from `tracks`.

    Args:
        tracks: Labeled tracks with `DIRECTIONS` or `IMAGE_PLANE` features.
        actions: The model's actions. A compound scores only those in `ARM_ACTIONS` or `TORSO_ACTIONS`.
        rng: Source of the pairings and offsets.
    """
    if ARM_ACTIONS.union(TORSO_ACTIONS).isdisjoint(actions):
        return
    duck_tracks = [track for track in tracks if _filter_labels(track, TORSO_ACTIONS)]
    punch_tracks = [track for track in tracks if _filter_labels(track, PUNCHES)]
    guards = [
        track.features[track.find_tick(label.peak_s) : track.find_tick(label.end_s) + 1]
        for track in tracks
        for label in track.labels
        if label.action == Action.DEFEND and label.end_s is not None and label.end_s >= label.peak_s
    ]
    for track in tracks:
        has_swing = bool(_filter_labels(track, PUNCHES | STROKES))
        if rng.random() < (SWING_BODY_SWAP_PROBABILITY if has_swing else BODY_SWAP_PROBABILITY):
            body_tracks = duck_tracks if duck_tracks and rng.random() < DUCKING_BODY_PROBABILITY else tracks
            yield combine_arms_and_body(track, _sample_item(body_tracks, rng), rng)
        can_add_guard = _filter_labels(track, PUNCHES | TORSO_ACTIONS) and not _filter_labels(track, {Action.DEFEND})
        if guards and can_add_guard and rng.random() < GUARD_PROBABILITY:
            yield add_guard(track, _sample_item(guards, rng), rng)
        if _filter_labels(track, PUNCHES) and rng.random() < COMBINATION_PROBABILITY:
            yield combine_punches(track, _sample_item(punch_tracks, rng), rng)


def combine_arms_and_body(arm_track: Track, body_track: Track, rng: Generator) -> Track:
    """Combine the arms of `arm_track` with the legs and torso of `body_track`, cropped to the shorter track."""
    tick_count = min(len(arm_track.time_s), len(body_track.time_s))
    arm_track, body_track = (
        _crop_track(track, int(rng.integers(len(track.time_s) - tick_count + 1)), tick_count)
        for track in (arm_track, body_track)
    )
    features = body_track.features.copy()
    features[:, ARM_PARTS] = arm_track.features[:, ARM_PARTS]
    labels = (*_filter_labels(arm_track, ARM_ACTIONS), *_filter_labels(body_track, TORSO_ACTIONS))
    scored = (arm_track.scored & ARM_ACTIONS) | (body_track.scored & TORSO_ACTIONS)
    ignore = (*arm_track.ignore, *_get_whole_body_spans(arm_track, body_track))
    return Track(arm_track.time_s, features, labels, scored, ignore)


def combine_punches(first: Track, second: Track, rng: Generator) -> Track:
    """Combine a punch of `first` with the opposite arm of `second`, aligned at a punch of `second`.

    The result is a two-punch combination if the punches use different arms, and a single punch otherwise.
    """
    punch = _sample_item(_filter_labels(first, PUNCHES), rng)
    first, second = _align_tracks(first, punch, second, _sample_item(_filter_labels(second, PUNCHES), rng), rng)
    opposite_punch = mirror_name(punch.action)
    opposite_arm = ARM_PART_BY_PUNCH[opposite_punch]
    features = first.features.copy()
    features[:, opposite_arm] = second.features[:, opposite_arm]
    labels = (*_filter_labels(first, {punch.action}), *_filter_labels(second, {opposite_punch}))
    ignore = (*first.ignore, *second.ignore, *_get_whole_body_spans(first, second))
    return Track(first.time_s, features, labels, first.scored & second.scored & PUNCHES, ignore)


def add_guard(track: Track, guard: FloatArray, rng: Generator) -> Track:
    """Blend a guard into the arms of `track` for a random interval. Each arm leaves the guard for its punches.

    Args:
        track: A track without a guard.
        guard: Features `[ticks, parts, width]` of a held guard.
        rng: Source of the guard's timing.

    Returns:
        `track`, padded at both ends, with a `defend` label for each interval in which both arms are in the guard.
    """
    track = _pad_track(track)
    tick_count, ramp_ticks = len(track.time_s), int(rng.integers(*GUARD_RAMP_TICKS_RANGE))
    ticks = np.arange(tick_count)
    start_tick = int(rng.integers(ramp_ticks, tick_count - GUARD_TICKS_RANGE[0]))
    end_tick = start_tick + int(rng.integers(*GUARD_TICKS_RANGE))
    blend = np.tile(_compute_envelope(ticks, start_tick, end_tick, ramp_ticks)[:, None], len(ARM_PARTS))
    for label in _filter_labels(track, PUNCHES):
        peak_tick = track.find_tick(label.peak_s)
        punch = _compute_envelope(ticks, peak_tick + PUNCH_SPAN_TICKS[0], peak_tick + PUNCH_SPAN_TICKS[1], ramp_ticks)
        blend[:, ARM_PART_BY_PUNCH[label.action]] *= 1 - punch

    features = track.features.copy()
    offsets = _sample_reflected(guard, ticks)[:, ARM_PARTS] - features[:, ARM_PARTS]
    features[:, ARM_PARTS] += blend[..., None] * offsets
    blend_change = blend - blend[np.maximum(ticks - 2, 0)]
    velocities = SWING_GAIN * blend_change[..., None] * offsets[..., ARM_POSITION_COLUMNS]
    features[:, np.array(ARM_PARTS)[:, None], ARM_VELOCITY_COLUMNS] += velocities

    spans = np.flatnonzero(np.diff(blend.min(axis=1) > 0.9, prepend=False, append=False)).reshape(-1, 2)
    labels = [Label(0, Action.DEFEND, track.time_s[start], "model", track.time_s[stop - 1]) for start, stop in spans]
    return replace(track, features=features, labels=(*track.labels, *labels))


def _filter_labels(track: Track, actions: Container[str]) -> list[Label]:
    return [label for label in track.labels if label.action in actions]


def _get_whole_body_labels(track: Track) -> list[Label]:
    """Return the labels outside `ARM_ACTIONS` and `TORSO_ACTIONS`, such as kicks, in time order."""
    labels = (label for label in track.labels if label.action not in ARM_ACTIONS and label.action not in TORSO_ACTIONS)
    return sorted(labels, key=lambda label: label.peak_s)


def _get_whole_body_spans(*tracks: Track) -> list[tuple[float, float]]:
    """Return the spans, in seconds, in which only the legs distinguish the arm motion from a punch."""
    return [
        (label.peak_s - WHOLE_BODY_RADIUS_S, label.peak_s + WHOLE_BODY_RADIUS_S)
        for track in tracks
        for label in _get_whole_body_labels(track)
    ]


def _sample_item(items: Sequence[T], rng: Generator) -> T:
    return items[int(rng.integers(len(items)))]


def _align_tracks(
    first: Track, first_label: Label, second: Track, second_label: Label, rng: Generator
) -> tuple[Track, Track]:
    """Crop two tracks to equal length, so that the labels' peaks are within `MAX_PEAK_OFFSET_S` of each other."""
    offset_s = rng.uniform(-MAX_PEAK_OFFSET_S, MAX_PEAK_OFFSET_S)
    first_tick, second_tick = first.find_tick(first_label.peak_s), second.find_tick(second_label.peak_s + offset_s)
    ticks_before = min(first_tick, second_tick, 2 * PADDING_TICKS)
    tick_count = ticks_before + min(len(first.time_s) - first_tick, len(second.time_s) - second_tick, PADDING_TICKS)
    return (
        _crop_track(first, first_tick - ticks_before, tick_count),
        _crop_track(second, second_tick - ticks_before, tick_count),
    )


def _crop_track(track: Track, start_tick: int, tick_count: int) -> Track:
    """Crop `track` and shift it to start at 0 s. Labels outside the range stay, as their movements may overlap it."""
    start_s = track.time_s[start_tick]
    return Track(
        track.time_s[start_tick : start_tick + tick_count] - start_s,
        track.features[start_tick : start_tick + tick_count],
        tuple(label.transform_times(shift_s=-start_s) for label in track.labels),
        track.scored,
        tuple((start - start_s, end - start_s) for start, end in track.ignore),
    )


def _pad_track(track: Track) -> Track:
    """Extend `track` by `PADDING_TICKS` at each end, by reflecting its first and last 4 ticks."""
    offsets = np.arange(1, PADDING_TICKS + 1)
    before = _sample_reflected(track.features[:4], offsets)[::-1]
    after = _sample_reflected(track.features[:-5:-1], offsets)
    time_s = np.concatenate(
        [track.time_s[0] - offsets[::-1] / RATE_HZ, track.time_s, track.time_s[-1] + offsets / RATE_HZ]
    )
    return replace(track, time_s=time_s, features=np.concatenate([before, track.features, after]))


def _sample_reflected(features: FloatArray, ticks: IntArray) -> FloatArray:
    """Index `features` at `ticks`, repeating it alternately forward and backward."""
    return np.concatenate([features, features[::-1]])[ticks % (2 * len(features))]


def _compute_envelope(ticks: IntArray, start_tick: int, end_tick: int, ramp_ticks: int) -> FloatArray:
    """Return 1 from `start_tick` to `end_tick`, with a cosine ramp to 0 over `ramp_ticks` on each side."""
    knots = [start_tick - ramp_ticks, start_tick, end_tick, end_tick + ramp_ticks]
    return (1 - np.cos(np.pi * np.interp(ticks, knots, [0, 1, 1, 0]))) / 2
