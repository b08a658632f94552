"""Follows people from image to image. The result depends only on the images, their times and the players' ids."""

import math
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from queue import LifoQueue
from typing import NamedTuple

import numpy as np
from cv2.typing import MatLike

from game.frames import PLAYER_COUNT
from game.sources.camera.appearance import compute_appearance_distance, measure_appearance
from game.sources.camera.blazepose import ImageRegion, PersonDetector, PersonLocation, PoseLandmarker
from game.sources.camera.model_store import PoseModels
from recognizer.skeleton import FloatArray, Joint

MAX_TRACK_COUNT = PLAYER_COUNT + 1  # the extra track visits the people who might join
SCAN_INTERVALS_S = (0.1, 0.2, 0.5, 0.5)  # between detector runs, by the number of visible people
LOST_TIMEOUT_S = 2.0  # a lost person keeps their id for this long
RETRY_DURATION_S = 0.2  # for this long after a loss, the landmarker looks at the last region again
MIN_VISIT_S = 2.0  # a person is followed for this long before their track can go to another person
REVISIT_DELAY_S = 5.0  # and then leaves it to others for this long

# The landmarker reports a person in almost any region, so the detector verifies each track at intervals.
MIN_DETECTION_LOGIT = 0.5
MIN_VERIFICATION_LOGIT = 0.0
VERIFY_INTERVAL_S = 2.0
REVERIFY_INTERVAL_S = 0.75  # after a failure; a guard or a turn can hide the face
MAX_UNVERIFIED_COUNT = 5

# Distances are fractions of a region's radius, which is about 1.1 m for an adult.
SAME_HEAD_DISTANCE = 0.14
SAME_BODY_DISTANCE = 0.2
MAX_JUMP_DISTANCE = 0.3  # in one frame, and more while a person is lost
MAX_SPEED_PER_S = 0.25
MAX_SCALE_CHANGE = 1.5

MAX_APPEARANCE_DISTANCE = 45.0  # one person reached 28 while punching; differently dressed people were 60 or more apart
APPEARANCE_TIME_CONSTANT_S = 1.0
BENT_TRUNK_FRACTION = 0.8  # of its usual length; a shorter trunk is bent, and the head and arms hide its colors


class _Sighting(NamedTuple):
    location: PersonLocation
    pixels: FloatArray
    appearance: FloatArray

    @property
    def trunk_length(self) -> float:
        return math.dist(self.location.head, self.location.region.center)


@dataclass(eq=False)
class _PersonTrack:
    id: int
    location: PersonLocation
    pixels: FloatArray | None  # None unless the person is in the latest image
    appearance: FloatArray  # a running mean, as is `trunk_length`
    trunk_length: float
    first_seen_s: float
    last_seen_s: float
    verification_due_s: float
    unverified_count: int = 0  # verifications started since the last successful one

    def is_continued_by(self, sighting: _Sighting, time_s: float) -> bool:
        """Return whether `sighting` can be this person. The landmarker readily moves to someone who crosses them."""
        region, previous_region = sighting.location.region, self.location.region
        max_distance = (MAX_JUMP_DISTANCE + MAX_SPEED_PER_S * (time_s - self.last_seen_s)) * previous_region.radius
        is_bending = self.pixels is not None and sighting.trunk_length < BENT_TRUNK_FRACTION * self.trunk_length
        return (
            math.dist(sighting.location.head, self.location.head) < max_distance
            and 1 / MAX_SCALE_CHANGE < region.radius / previous_region.radius < MAX_SCALE_CHANGE
            and (is_bending or self.compute_appearance_distance(sighting) < MAX_APPEARANCE_DISTANCE)
        )

    def compute_appearance_distance(self, sighting: _Sighting) -> float:
        return compute_appearance_distance(self.appearance, sighting.appearance)

    def add_sighting(self, sighting: _Sighting, time_s: float) -> None:
        weight = min((time_s - self.last_seen_s) / APPEARANCE_TIME_CONSTANT_S, 0.2)
        self.appearance = self.appearance + weight * (sighting.appearance - self.appearance)
        self.trunk_length += weight * (sighting.trunk_length - self.trunk_length)
        self.location, self.pixels, self.last_seen_s = sighting.location, sighting.pixels, time_s


class PoseTracker:
    """Tracks up to `MAX_TRACK_COUNT` people, each on a thread, while the detector looks for more between images.

    Attributes:
        player_ids: The ids of the people who have joined. Their tracks are never given to anyone else.
        is_seeking_players: Whether anyone else could join. If not, only `player_ids` are tracked.
    """

    def __init__(self, models: PoseModels) -> None:
        self.player_ids: frozenset[int] = frozenset()
        self.is_seeking_players = True
        self._detector = PersonDetector(models.detector)
        # Each has its own 13 MB of weights, so reusing the latest keeps them in the CPU's cache.
        self._idle_landmarkers: LifoQueue[PoseLandmarker] = LifoQueue()
        for _ in range(MAX_TRACK_COUNT):
            self._idle_landmarkers.put(PoseLandmarker(models.landmarker))
        self._executor = ThreadPoolExecutor(MAX_TRACK_COUNT, thread_name_prefix="pose")
        self._tracks: list[_PersonTrack] = []
        self._released: deque[tuple[float, PersonLocation]] = deque(maxlen=MAX_TRACK_COUNT)
        self._ids = count(1)
        self._scan_count = 0
        self._last_scan_s = -math.inf
        self._pending_scan: Future[list[PersonLocation]] | None = None

    def track_people(self, time_s: float, image: MatLike) -> dict[int, FloatArray]:
        """Return the joints `[25, 2]` of each person in the BGR `image`, by id. `time_s` must increase."""
        self._tracks = [
            track
            for track in self._tracks
            if time_s - track.last_seen_s < LOST_TIMEOUT_S and track.unverified_count <= MAX_UNVERIFIED_COUNT
        ]
        players = [track for track in self._list_visible_tracks() if track.id in self.player_ids]
        is_searching = self.is_seeking_players or not players or len(players) < len(self.player_ids)
        if not is_searching:
            self._tracks = players
        self._update_tracks(time_s, image)
        for location in self._collect_detections(image):
            if not self._verify_tracks(location, time_s) and is_searching:
                self._handle_detection(location, time_s, image)
        # Started last and collected with the next image, so that the detector does not delay this result.
        self._start_scan(time_s, image, is_searching)
        return {track.id: track.pixels for track in self._tracks if track.pixels is not None}

    def close(self) -> None:
        """Stop the threads."""
        self._executor.shutdown()

    def _list_visible_tracks(self) -> list[_PersonTrack]:
        return [track for track in self._tracks if track.pixels is not None]

    def _measure_region(self, image: MatLike, region: ImageRegion) -> _Sighting | None:
        landmarker = self._idle_landmarkers.get()
        try:
            pose = landmarker.estimate_pose(image, region)
        finally:
            self._idle_landmarkers.put(landmarker)
        return _Sighting(*pose, measure_appearance(image, pose.location)) if pose else None

    def _update_tracks(self, time_s: float, image: MatLike) -> None:
        tracks = [
            track for track in self._tracks if track.pixels is not None or time_s - track.last_seen_s < RETRY_DURATION_S
        ]
        sightings = self._executor.map(lambda track: self._measure_region(image, track.location.region), tracks)
        matches = [
            (track, sighting)
            for track, sighting in zip(tracks, sightings, strict=True)
            if sighting and track.is_continued_by(sighting, time_s)
        ]
        # Where two tracks land on one person, that person belongs to the one that they resemble more.
        matches.sort(key=lambda match: (match[0].pixels is None, match[0].compute_appearance_distance(match[1])))
        for track in tracks:
            track.pixels = None
        for track, sighting in matches:
            if not self._find_tracks_at(sighting.location):
                track.add_sighting(sighting, time_s)

    def _find_tracks_at(self, location: PersonLocation) -> list[_PersonTrack]:
        return [track for track in self._list_visible_tracks() if _is_same_person(location, track.location)]

    def _verify_tracks(self, location: PersonLocation, time_s: float) -> bool:
        """Mark the tracks at a detected `location` as verified, and return whether there are any."""
        tracks = self._find_tracks_at(location)
        for track in tracks:
            track.verification_due_s, track.unverified_count = time_s + VERIFY_INTERVAL_S, 0
        return bool(tracks)

    def _handle_detection(self, location: PersonLocation, time_s: float, image: MatLike) -> None:
        """Resume the track of a person who was lost, or start a track if one is available."""
        lost_tracks = [track for track in self._tracks if track.pixels is None]
        is_full = len(self._tracks) == MAX_TRACK_COUNT
        replaced_track = self._find_replaceable_track(location, time_s) if is_full else None
        if is_full and not (lost_tracks or replaced_track):
            return
        # The detector's region is approximate, and so are the landmarks measured in it.
        rough_sighting = self._measure_region(image, location.region)
        sighting = rough_sighting and self._measure_region(image, rough_sighting.location.region)
        if not sighting or self._find_tracks_at(sighting.location):
            return
        if candidates := [track for track in lost_tracks if track.is_continued_by(sighting, time_s)]:
            nearest = min(candidates, key=lambda track: math.dist(track.location.head, sighting.location.head))
            nearest.add_sighting(sighting, time_s)
            return
        if replaced_track:
            self._released.append((time_s, replaced_track.location))
            self._tracks.remove(replaced_track)
        if len(self._tracks) < MAX_TRACK_COUNT:
            times_s = time_s, time_s, time_s + REVERIFY_INTERVAL_S
            self._tracks.append(_PersonTrack(next(self._ids), *sighting, sighting.trunk_length, *times_s))

    def _find_replaceable_track(self, candidate: PersonLocation, time_s: float) -> _PersonTrack | None:
        """Return the farthest person who has not joined, unless they are new or have a hand raised."""
        for released_s, location in self._released:
            if time_s - released_s < REVISIT_DELAY_S and _is_same_person(candidate, location):
                return None
        others = [track for track in self._tracks if track.id not in self.player_ids]
        track = min(others, key=lambda track: track.location.region.radius, default=None)
        return track if track and time_s - track.first_seen_s >= MIN_VISIT_S and not _has_raised_hand(track) else None

    def _start_scan(self, time_s: float, image: MatLike, is_searching: bool) -> None:
        """If it is due, run the detector on the next part of the image, or on a track that needs verification."""
        visible = self._list_visible_tracks()
        if time_s - self._last_scan_s < SCAN_INTERVALS_S[len(visible) if visible == self._tracks else 0]:
            return
        track = min(visible, key=lambda track: track.verification_due_s, default=None)
        if track and track.verification_due_s <= time_s:
            track.verification_due_s, track.unverified_count = time_s + REVERIFY_INTERVAL_S, track.unverified_count + 1
            body_region = track.location.region
            region = ImageRegion((body_region.center + track.location.head) / 2, np.array([0, -body_region.radius]))
            min_logit = MIN_VERIFICATION_LOGIT
        elif is_searching:
            regions = list_scan_regions(image.shape[1], image.shape[0])
            region, min_logit = regions[self._scan_count % len(regions)], MIN_DETECTION_LOGIT
            self._scan_count += 1
        else:
            return
        self._last_scan_s = time_s
        self._pending_scan = self._executor.submit(self._detector.detect_people, image, region, min_logit)

    def _collect_detections(self, image: MatLike) -> list[PersonLocation]:
        scan, self._pending_scan = self._pending_scan, None
        if self._scan_count:
            return scan.result() if scan else []
        self._scan_count = 1
        locations = [
            location
            for region in list_scan_regions(image.shape[1], image.shape[0])
            for location in self._detector.detect_people(image, region, MIN_DETECTION_LOGIT)
        ]
        return sorted(locations, key=lambda location: -location.region.radius)


def list_scan_regions(width: int, height: int) -> list[ImageRegion]:
    """Return the whole image and a square at each end of it, in which faces are large enough for the detector."""
    short_radius, long_radius = min(width, height) / 2, max(width, height) / 2
    squares = [
        (width / 2, height / 2, long_radius),
        (short_radius, short_radius, short_radius),
        (width - short_radius, height - short_radius, short_radius),
    ]
    return [ImageRegion(np.array([x, y]), np.array([0.0, -radius])) for x, y, radius in dict.fromkeys(squares)]


def _is_same_person(first: PersonLocation, second: PersonLocation) -> bool:
    radius = min(first.region.radius, second.region.radius)
    return (
        math.dist(first.head, second.head) < SAME_HEAD_DISTANCE * radius
        or math.dist(first.region.center, second.region.center) < SAME_BODY_DISTANCE * radius
    )


def _has_raised_hand(track: _PersonTrack) -> bool:
    wrists = [Joint.WristLeft, Joint.WristRight]
    return track.pixels is not None and bool((track.pixels[wrists, 1] < track.location.head[1]).any())
