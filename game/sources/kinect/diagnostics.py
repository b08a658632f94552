"""The Kinect's `doctor` checks. docs/kinect.md explains each result."""

import math
from collections.abc import Iterator, Sequence
from statistics import mean, median

from game.frames import Body, SensorFrame
from game.sources.diagnostics import (
    PLAY_SPACE_FRAME_COUNT,
    CheckResult,
    DiagnosticContext,
    StreamMessages,
    check_frame_stream,
    find_player_tracks,
)
from game.sources.kinect import messages
from game.sources.kinect.sensor import Kinect
from game.sources.room.track import BodyTrack
from recognizer.skeleton import Joint, TrackingState

MIN_HEIGHT_M = 0.6
MAX_HEIGHT_M = 1.8
MAX_TILT_DEGREES = 20.0
SAMPLE_DURATION_S = 23.0  # Two cycles of an overheating sensor, which restarts about every 11 s.
MAX_SEATED_HIP_HEIGHT_TORSOS = 0.95  # The hips are about 1.3 torso lengths above the floor when standing.

DROPOUT = (
    "The Kinect keeps dropping out. Check that its fan turns and its vents are clear, "
    "let apps use the microphone, and try another USB 3 port."
)
HIDDEN_LEGS = "The sensor cannot see a player's legs. Step back, tilt it down, or move what is in the way."
SEATED = "A seated player's legs are out of view. Seated play does not need them."
LOW_FRAME_RATE = "Close other programs, plug a laptop in, and give the Kinect a USB 3 port to itself."
NO_FLOOR = "The sensor cannot see the floor. The game works without it if the sensor is about level."
HEIGHT_OUT_OF_RANGE = f"Put it between {MIN_HEIGHT_M} and {MAX_HEIGHT_M} m up."
TILT_OUT_OF_RANGE = f"Tilt it by less than {MAX_TILT_DEGREES:.0f} degrees."

STREAM_MESSAGES = StreamMessages(
    starting=messages.STARTING,
    no_frames=messages.NO_FRAMES,
    dropout=DROPOUT,
    low_frame_rate=LOW_FRAME_RATE,
    fatal_problems=(messages.NO_SENSOR,),
)


def run_diagnostics(kinect: Kinect, context: DiagnosticContext) -> Iterator[CheckResult]:
    """Check the runtime and, if it is installed, the frame stream and the sensor's mounting."""
    if not kinect.is_supported:
        yield CheckResult("fix", "Runtime", str(kinect.problem))
        return
    yield CheckResult("ok", "Runtime", "The Kinect runtime and pykinect2 are installed.")
    yield from check_frame_stream(kinect, context, STREAM_MESSAGES, [_check_mounting, _check_legs], SAMPLE_DURATION_S)


def _check_legs(frames: Sequence[SensorFrame]) -> CheckResult | None:
    """Report players whose legs are clipped or occluded in most of the final frames. Only standing ones fail."""
    final_bodies = [body for frame in frames[-PLAY_SPACE_FRAME_COUNT:] for body in frame.bodies]
    tracks = [
        track
        for track in find_player_tracks(frames)
        if mean(_are_legs_hidden(body) for body in final_bodies if body.id == track.body.id) > 0.5
    ]
    if not tracks:
        return None
    floor = _compute_median_floor(frames)
    if all(_is_seated(track, floor) for track in tracks):
        return CheckResult("note", "Legs", SEATED)
    return CheckResult("fix", "Legs", HIDDEN_LEGS)


def _are_legs_hidden(body: Body) -> bool:
    ankle_states = body.states[[Joint.AnkleLeft, Joint.AnkleRight]].tolist()
    return body.is_clipped_at_bottom or TrackingState.TRACKED not in ankle_states


def _is_seated(track: BodyTrack, floor: Sequence[float] | None) -> bool:
    """Return whether the tracked thighs are horizontal, or the hips are at seat height above `floor`."""
    if track.is_sitting or floor is None:
        return track.is_sitting
    hips, head = track.detection.pose[Joint.SpineBase], track.detection.pose[Joint.Head]
    hip_height_m = sum(factor * value for factor, value in zip(floor, (*hips, 1.0), strict=True))
    return hip_height_m < MAX_SEATED_HIP_HEIGHT_TORSOS * math.dist(hips, head)


def _compute_median_floor(frames: Sequence[SensorFrame]) -> list[float] | None:
    floors = [frame.floor.tolist() for frame in frames if frame.floor is not None]
    return list(map(median, zip(*floors, strict=True))) or None


def _check_mounting(frames: Sequence[SensorFrame]) -> CheckResult:
    """Check the sensor's height and tilt, as measured from the median floor plane."""
    floor = _compute_median_floor(frames)
    if floor is None:
        return CheckResult("note", "Mounting", NO_FLOOR)
    _, normal_y, normal_z, height_m = floor
    tilt_degrees = math.degrees(math.atan2(normal_z, normal_y))
    direction = "up" if tilt_degrees > 0 else "down"
    orientation = f"tilted {abs(tilt_degrees):.0f} degrees {direction}" if round(tilt_degrees) else "level"
    advice = []
    if not MIN_HEIGHT_M <= height_m <= MAX_HEIGHT_M:
        advice.append(HEIGHT_OUT_OF_RANGE)
    if abs(tilt_degrees) > MAX_TILT_DEGREES:
        advice.append(TILT_OUT_OF_RANGE)
    measurement = f"The sensor is {height_m:.1f} m up, {orientation}."
    return CheckResult("fix" if advice else "ok", "Mounting", " ".join([measurement, *advice]))
