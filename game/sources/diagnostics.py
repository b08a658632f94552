"""The `doctor` checks that apply to any sensor: frame arrival, frame rate and play space."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from game.frames import MAX_FRAME_GAP_S, PLAYER_COUNT, SensorFrame
from game.sources.base import Sensor
from game.sources.room.guidance import find_position_advice
from game.sources.room.track import BodyTrack
from game.sources.room.tracker import BodyTracker

POLL_INTERVAL_S = 0.1
FIRST_FRAME_TIMEOUT_S = 20.0
WARM_UP_S = 2.0  # Frames are discarded for this long, because timing can be irregular at startup.
SAMPLE_DURATION_S = 8.0  # With the warm-up, long enough to walk from the keyboard to the play space.
PLAY_SPACE_FRAME_COUNT = 60  # Positions are measured on this many final frames.
MIN_FRAME_RATE_HZ = 25.0

SAMPLING_PROMPT = "Stand where you will play."
NO_PLAYERS = "Nobody was in view. Run this again, and stand 2 to 3 m from the sensor."
ONE_PLAYER = "Run this again with both players, to check that there is room for two."


class CheckResult(NamedTuple):
    """One line of the `doctor` report.

    Attributes:
        status: "ok" for a pass, "note" for information, or "fix" for a failure.
        subject: What was checked, such as "Frame rate".
        text: The measurement and any advice, in plain language.
    """

    status: Literal["ok", "note", "fix"]
    subject: str
    text: str


class DiagnosticContext(NamedTuple):
    """What `doctor` passes to a sensor's diagnostics.

    Attributes:
        title: The sensor's display name.
        sleep: Blocks for a number of seconds.
        report_progress: Shows a message that is not part of the report.
    """

    title: str
    sleep: Callable[[float], None]
    report_progress: Callable[[str], None]


class StreamMessages(NamedTuple):
    """The sensor-specific text of `check_frame_stream`.

    Attributes:
        starting: Shown while waiting for the first frame. A `Sensor.problem` equal to it is not a diagnosis.
        no_frames: Reported if no frame arrives and the sensor gives no diagnosis.
        dropout: Reported if the stream is interrupted during sampling.
        low_frame_rate: Advice for a frame rate below `MIN_FRAME_RATE_HZ`.
        fatal_problems: Values of `Sensor.problem` that end the wait for the first frame early.
    """

    starting: str
    no_frames: str
    dropout: str
    low_frame_rate: str
    fatal_problems: tuple[str, ...] = ()


def run_generic_diagnostics(sensor: Sensor, context: DiagnosticContext) -> Iterator[CheckResult]:
    """Run `check_frame_stream` with advice that suits any sensor."""
    messages = StreamMessages(
        starting=f"Looking for the {context.title}...",
        no_frames=f"The {context.title} sends nothing. Check its connection.",
        dropout=f"The {context.title} keeps dropping out. Check its connection.",
        low_frame_rate="Close other programs, and plug a laptop in.",
    )
    return check_frame_stream(sensor, context, messages)


def check_frame_stream(
    sensor: Sensor,
    context: DiagnosticContext,
    messages: StreamMessages,
    extra_checks: Iterable[Callable[[Sequence[SensorFrame]], CheckResult | None]] = (),
    sample_duration_s: float = SAMPLE_DURATION_S,
) -> Iterator[CheckResult]:
    """Sample `sensor` and check its frames.

    Args:
        sensor: An open sensor.
        context: The sensor's title, and the sleep and progress callbacks.
        messages: Advice for this kind of sensor.
        extra_checks: Sensor-specific checks, each called with the sampled frames. None adds no result.
        sample_duration_s: How long to sample after the warm-up.

    Yields:
        Results for frame arrival, frame rate, `extra_checks` and play space, in that order. A failure of frame
        arrival is the only result, because the other checks depend on it.
    """
    context.report_progress(messages.starting)
    if problem := _wait_for_first_frame(sensor, context, messages):
        yield CheckResult("fix", "Sensor", problem)
        return
    context.report_progress(f"{SAMPLING_PROMPT} Watching for {WARM_UP_S + sample_duration_s:.0f} seconds...")
    frames, had_problem = _sample_frames(sensor, context, sample_duration_s)
    intervals_s = [current.time_s - previous.time_s for previous, current in pairwise(frames)]
    if had_problem or not intervals_s or not all(0 < interval_s <= MAX_FRAME_GAP_S for interval_s in intervals_s):
        yield CheckResult("fix", "Sensor", messages.dropout)
        return
    yield CheckResult("ok", "Sensor", f"The {context.title} is sending skeletons.")
    yield _check_frame_rate(len(intervals_s) / sum(intervals_s), messages.low_frame_rate)
    yield from filter(None, (check(frames) for check in extra_checks))
    yield from _check_play_space(frames)


def find_player_tracks(frames: Sequence[SensorFrame]) -> list[BodyTrack]:
    """Return the two people nearest to the sensor at the end of `frames`, who are assumed to be the players."""
    tracker = BodyTracker()
    for frame in frames[-PLAY_SPACE_FRAME_COUNT:]:
        tracker.process_frame(frame)
    return sorted(tracker.visible_tracks, key=lambda track: track.position.z)[:PLAYER_COUNT]


def _wait_for_first_frame(sensor: Sensor, context: DiagnosticContext, messages: StreamMessages) -> str | None:
    """Return None once a frame arrives, or the reason that none did."""
    for _ in range(round(FIRST_FRAME_TIMEOUT_S / POLL_INTERVAL_S)):
        if sensor.poll():
            return None
        if sensor.problem in messages.fatal_problems:
            break
        context.sleep(POLL_INTERVAL_S)
    return messages.no_frames if sensor.problem in (None, messages.starting) else sensor.problem


def _sample_frames(sensor: Sensor, context: DiagnosticContext, duration_s: float) -> tuple[list[SensorFrame], bool]:
    """Return the frames that follow the warm-up, and whether the sensor reported a problem meanwhile."""
    context.sleep(WARM_UP_S)
    sensor.poll()
    frames: list[SensorFrame] = []
    had_problem = False
    for _ in range(round(duration_s / POLL_INTERVAL_S)):
        context.sleep(POLL_INTERVAL_S)
        frames.extend(sensor.poll())
        had_problem |= sensor.problem is not None
    return frames, had_problem


def _check_frame_rate(rate_hz: float, advice: str) -> CheckResult:
    measurement = f"{rate_hz:.0f} frames a second."
    if rate_hz < MIN_FRAME_RATE_HZ:
        return CheckResult("fix", "Frame rate", f"Only {measurement} {advice}")
    return CheckResult("ok", "Frame rate", measurement)


def _check_play_space(frames: Sequence[SensorFrame]) -> Iterator[CheckResult]:
    player_tracks = find_player_tracks(frames)
    for track in sorted(player_tracks, key=lambda track: track.position.x):
        side = "right" if track.position.x > 0 else "left"
        measurement = f"Someone is {track.position.z:.1f} m away, {abs(track.position.x):.1f} m to the {side}."
        if advice := find_position_advice(track, player_tracks):
            yield CheckResult("fix", "Play space", f"{measurement} {advice}.")
        else:
            yield CheckResult("ok", "Play space", measurement)
    if len(player_tracks) < PLAYER_COUNT:
        yield CheckResult("note", "Play space", ONE_PLAYER if player_tracks else NO_PLAYERS)
