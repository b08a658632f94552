"""Frames from a clip or a recording."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from game.frames import PLAYER_COUNT, Frame
from recognizer.clip import Clip
from recognizer.errors import make_file_error
from recognizer.formats.recording.reader import Recording
from recognizer.skeleton import FloatArray


class FrameSequence(NamedTuple):
    """Stored frames with random access.

    Attributes:
        playback_times_s: When each frame is shown, from 0, `[frames]`.
        get_frame: Returns the frame at an index.
    """

    playback_times_s: FloatArray
    get_frame: Callable[[int], Frame]

    def count_frames_until(self, position_s: float) -> int:
        """Return the number of frames shown at or before `position_s`."""
        return int(np.searchsorted(self.playback_times_s, position_s, side="right"))


def make_clip_sequence(clip: Clip) -> FrameSequence:
    """Return the frames of `clip`, at their own times.

    Raises:
        InputError: If `clip` does not have two players.
    """
    if clip.player_count != PLAYER_COUNT:
        raise make_file_error(clip.name, f"has {clip.player_count} player, but a match needs 2. Use `detect` instead.")

    def get_frame(index: int) -> Frame:
        states = None if clip.states is None else clip.states[index]
        floor = None if clip.floor is None else clip.floor[index]
        return Frame(float(clip.time_s[index]), clip.joints[index], states, floor)

    return FrameSequence(clip.time_s - clip.time_s[0], get_frame)


def make_recording_sequence(recording: Recording) -> FrameSequence:
    """Return the frames of `recording`, timed by the match clock so that playback skips the pauses."""
    time_s, joints, states, floor = (recording.frames[name].copy() for name in ("time_s", "joints", "states", "floor"))

    def get_frame(index: int) -> Frame:
        return Frame(float(time_s[index]), joints[index], states[index], floor[index] if floor[index].any() else None)

    return FrameSequence(recording.frames["clock_s"].copy(), get_frame)


class ReplaySource:
    """A `FrameSource` of stored `frames`: a two-player clip or a sequence.

    Attributes:
        played_count: The number of frames returned so far.
    """

    def __init__(self, frames: Clip | FrameSequence) -> None:
        self.sequence = make_clip_sequence(frames) if isinstance(frames, Clip) else frames
        self.played_count = 0
        self._position_s = 0.0

    @property
    def finished(self) -> bool:
        return self.played_count >= len(self.sequence.playback_times_s)

    def poll_frames(self, elapsed_s: float) -> list[Frame]:
        self._position_s += elapsed_s
        return list(self.take_frames(self.sequence.count_frames_until(self._position_s)))

    def take_frames(self, stop_index: int) -> Iterator[Frame]:
        """Return the unplayed frames before `stop_index`, and count them as played."""
        start_index, self.played_count = self.played_count, max(self.played_count, stop_index)
        return map(self.sequence.get_frame, range(start_index, stop_index))
