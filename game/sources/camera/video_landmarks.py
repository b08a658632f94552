"""Tracks the people in a video file, and arranges the one or two players in stable columns."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from game.frames import PLAYER_COUNT
from game.sources.camera.containers import is_file_incomplete
from game.sources.camera.model_store import PoseModels
from game.sources.camera.tracking import PoseTracker
from game.sources.camera.video_reader import VideoReader, limit_image_size
from recognizer.errors import InputError
from recognizer.progress import ProgressCallback, ignore_progress
from recognizer.skeleton import JOINT_COUNT, FloatArray, Joint

MAX_DURATION_S = 4 * 3600.0
MIN_FRAME_INTERVAL_S = 1 / 65  # a slow-motion video is decimated, because recognition runs at 30 Hz
MIN_TRACK_S = 0.3  # a shorter track is a false detection
MIN_RELATIVE_DURATION = 0.25  # of the first player's, for a second player; a passer-by has less
MIN_RELATIVE_SIZE = 0.5  # likewise; a person in the background has less


class VideoLandmarks(NamedTuple):
    """The players of a video.

    Attributes:
        time_s: The time of each frame from the first, `[frames]`.
        pixels: Joints float32 `[frames, players, 25, 2]`, NaN where missing. Player 0 is on the image's right. There
            are 0 players if nobody was found.
        image_size: The width and height of the upright image that `pixels` refers to.
    """

    time_s: FloatArray
    pixels: FloatArray
    image_size: tuple[int, int]


@dataclass
class LandmarkTrack:
    """The sightings of one tracker id: its `frame_indices`, and its flattened joints `values` in each."""

    frame_indices: array = field(default_factory=lambda: array("q"))
    values: array = field(default_factory=lambda: array("f"))

    @property
    def pixels(self) -> FloatArray:
        """The joints `[sightings, 25, 2]`."""
        return np.frombuffer(self.values, np.float32).reshape(-1, JOINT_COUNT, 2)

    @property
    def center_x(self) -> float:
        """The median x of the shoulders."""
        return float(np.median(self.pixels[:, Joint.SpineShoulder, 0]))

    @property
    def body_size(self) -> float:
        """The median of the shoulder width plus the distance from the shoulders to the head, which survives a turn."""
        first, second = [Joint.ShoulderLeft, Joint.Head], [Joint.ShoulderRight, Joint.SpineShoulder]
        lengths = np.linalg.norm(self.pixels[:, first] - self.pixels[:, second], axis=-1)
        return float(np.median(np.nansum(lengths, axis=1)))

    def add_sighting(self, frame_index: int, pixels: FloatArray) -> None:
        """Append joints `[25, 2]`, unless a shoulder is missing."""
        if np.isfinite(pixels[Joint.SpineShoulder]).all():
            self.frame_indices.append(frame_index)
            self.values.frombytes(pixels.astype(np.float32).tobytes())


def extract_landmarks(
    path: Path, models: PoseModels, report_progress: ProgressCallback = ignore_progress
) -> VideoLandmarks:
    """Track the players of the video at `path`, holding one image at a time.

    Raises:
        InputError: If the video is damaged or longer than `MAX_DURATION_S`. The caller adds the file's name.
    """
    times_s, image_size, end_s, decoded_count = array("d"), (0, 0), 0.0, 0
    tracks: defaultdict[int, LandmarkTrack] = defaultdict(LandmarkTrack)
    with closing(VideoReader(str(path.absolute()))) as reader, closing(PoseTracker(models)) as tracker:
        declared_s = reader.frame_count / reader.rate_hz
        for time_s, full_image in reader.read_images():
            if max(time_s, declared_s) > MAX_DURATION_S:
                raise InputError(f"is longer than the limit of {MAX_DURATION_S / 3600:g} hours. Split it.")
            end_s, decoded_count = time_s + 1 / reader.rate_hz, decoded_count + 1
            if times_s and time_s - times_s[-1] < MIN_FRAME_INTERVAL_S:
                continue
            image = limit_image_size(full_image)
            image_size = image.shape[1], image.shape[0]
            for person_id, pixels in tracker.track_people(time_s, image).items():
                tracks[person_id].add_sighting(len(times_s), pixels)
            times_s.append(time_s)
            report_progress(f"Tracking {path.name}", end_s / max(declared_s, end_s))
        # Ending early is no evidence alone: a trimmed video, or one with a longer sound track, does so too.
        has_ended_early = decoded_count < reader.frame_count
        if not times_s or reader.has_later_frame() or (has_ended_early and is_file_incomplete(path)):
            raise InputError(f"is damaged: it cannot be decoded after {end_s:.1f} s. Copy or export it again.")
    min_sighting_count = min(MIN_TRACK_S / end_s, 0.5) * len(times_s)
    long_tracks = [track for track in tracks.values() if len(track.frame_indices) >= min_sighting_count]
    return VideoLandmarks(np.array(times_s), arrange_players(long_tracks, len(times_s)), image_size)


def arrange_players(tracks: Iterable[LandmarkTrack], frame_count: int) -> FloatArray:
    """Join `tracks` into people, and return the most prominent one or two as `VideoLandmarks.pixels`."""
    people: list[list[LandmarkTrack]] = []
    for track in sorted(tracks, key=lambda track: _compute_prominence([track]), reverse=True):
        if person := _find_person(track, people):
            person.append(track)
        else:
            people.append([track])
    people.sort(key=_compute_prominence, reverse=True)
    players = [
        person
        for person in people
        if _count_sightings(person) >= MIN_RELATIVE_DURATION * _count_sightings(people[0])
        and person[0].body_size >= MIN_RELATIVE_SIZE * people[0][0].body_size
    ][:PLAYER_COUNT]
    pixels = np.full((frame_count, len(players), JOINT_COUNT, 2), np.nan, np.float32)
    for column, person in enumerate(sorted(players, key=lambda person: -person[0].center_x)):
        for track in person:
            pixels[track.frame_indices, column] = track.pixels
    return pixels


def _find_person(track: LandmarkTrack, people: list[list[LandmarkTrack]]) -> list[LandmarkTrack] | None:
    """Return the nearest of `people` who is never in view together with `track`, if any."""
    frame_indices = set(track.frame_indices)
    candidates = [person for person in people if all(frame_indices.isdisjoint(other.frame_indices) for other in person)]
    return min(candidates, key=lambda person: abs(person[0].center_x - track.center_x), default=None)


def _count_sightings(person: list[LandmarkTrack]) -> int:
    return sum(len(track.frame_indices) for track in person)


def _compute_prominence(person: list[LandmarkTrack]) -> float:
    return _count_sightings(person) * person[0].body_size
