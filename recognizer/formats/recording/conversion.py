"""Convert a recording to a clip, with its detections as model-made labels."""

from pathlib import Path

import numpy as np

from recognizer.clip import Clip, Label
from recognizer.events import Action, Segment
from recognizer.formats.recording.reader import read_recording
from recognizer.formats.recording.schema import MAX_PLAY_BYTES
from recognizer.formats.validation import NoSkeletonError
from recognizer.skeleton import RATE_HZ, FloatArray

CLOCK_RESET_GAP_S = 1.0  # inserted where the sensor clock restarts; long enough to reset a recognizer stream
HELD_ACTIONS = frozenset({Action.DEFEND})  # their labels last from `peak_s` to `end_s`


def read_recording_clip(path: Path, max_bytes: int = MAX_PLAY_BYTES) -> Clip:
    """Read a recording as a two-player clip whose time starts at 0.

    Raises:
        NoSkeletonError: If it has no frames.
        InputError: As `read_recording` does.
    """
    recording = read_recording(path, max_bytes)
    frames, header = recording.frames, recording.header
    if not len(frames):
        raise NoSkeletonError(path, "has no frames")
    time_s = _make_monotonic(frames["time_s"])
    names = [player.name for player in header.players]
    puppet_indices = [index for index, player in enumerate(header.players) if player.is_puppet]
    return Clip(
        time_s,
        frames["joints"].copy(),
        frames["states"].copy(),
        frames["floor"].copy() if frames["floor"].any() else None,
        name=str(path),
        labels=tuple(make_detection_label(segment, frames["clock_s"], time_s) for segment in recording.segments),
        scored=frozenset(header.actions),
        ignore=_find_paused_spans(frames["clock_s"], time_s),
        hands=tuple("left" if fraction > 0.5 else "right" for fraction in frames["left_handed"].mean(axis=0)),
        subject="+".join(name.replace("+", " ") for name in names),
        extra={"sport": header.sport, "names": names, "puppets": puppet_indices},
        model_kind=header.model_kind,
    )


def make_detection_label(segment: Segment, clock_s: FloatArray, time_s: FloatArray) -> Label:
    """Convert a detected segment to a model-made label. A peak or end that is still pending takes the last frame.

    Args:
        segment: The detection.
        clock_s: `[frames]`, each frame's time on the segment's clock.
        time_s: `[frames]`, each frame's time on the label's clock.
    """

    def convert_time(segment_time_s: float | None) -> float:
        index = len(time_s) if segment_time_s is None else int(np.searchsorted(clock_s, segment_time_s))
        return float(time_s[min(index, len(time_s) - 1)])

    end_s = convert_time(segment.end_s) if segment.action in HELD_ACTIONS else None
    return Label(segment.player, segment.action, convert_time(segment.peak_s), "model", end_s, segment.kind)


def _make_monotonic(sensor_time_s: FloatArray) -> FloatArray:
    """Shift sensor times to start at 0, and replace each backward jump with a gap of `CLOCK_RESET_GAP_S`."""
    intervals_s = np.diff(sensor_time_s, prepend=sensor_time_s[:1])
    corrections_s = np.cumsum(np.where(intervals_s < 0, CLOCK_RESET_GAP_S - intervals_s, 0.0))
    return np.maximum.accumulate(sensor_time_s - sensor_time_s[:1] + corrections_s)


def _find_paused_spans(clock_s: FloatArray, time_s: FloatArray) -> tuple[tuple[float, float], ...]:
    """Return the spans in which the match clock was stopped. The recognizer did not run, so they have no labels."""
    paused_mask = np.diff(clock_s) == 0
    edge_indices = np.flatnonzero(np.diff(paused_mask, prepend=False, append=False)).reshape(-1, 2)
    return tuple((start_s, end_s) for start_s, end_s in time_s[edge_indices].tolist() if end_s - start_s > 1 / RATE_HZ)
