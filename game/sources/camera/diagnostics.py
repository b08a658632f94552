"""The camera's `doctor` checks."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from game.frames import SensorFrame
from game.settings import SettingsFile
from game.sources.camera import messages
from game.sources.camera.model_store import load_pose_models
from game.sources.camera.sensor import CameraSensor
from game.sources.diagnostics import POLL_INTERVAL_S, CheckResult, DiagnosticContext, StreamMessages, check_frame_stream
from recognizer.errors import InputError
from recognizer.skeleton import Joint, TrackingState

START_TIMEOUT_S = 60.0  # includes compiling on first use, and a slow driver
UPPER_BODY_JOINTS = [Joint.Head, Joint.ShoulderLeft, Joint.ShoulderRight, Joint.ElbowLeft, Joint.ElbowRight]
MIN_VISIBLE_FRACTION = 0.8

NOT_ALLOWED = "The camera was not opened. To check it, set it up in the game, or run `counterpunch doctor --camera 0`."
GOOD_LIGHT = "The picture is bright enough."
GOOD_FRAMING = "Heads, shoulders and elbows are in view."
BAD_FRAMING = "A head, shoulder or elbow is out of view. Move back, or tilt the camera."
NOBODY_FRAMED = "Nobody was in view, so it was not checked."
STREAM_MESSAGES = StreamMessages(
    starting=messages.STARTING,
    no_frames=messages.NO_FRAMES,
    dropout="The camera keeps dropping out. Check its cable, and close other programs.",
    low_frame_rate="Turn on more lights, close other programs, and plug a laptop in.",
)


def run_diagnostics(camera: CameraSensor, context: DiagnosticContext) -> Iterator[CheckResult]:
    """Check the runtime, the models, the frame stream, the light and the framing.

    A closed `camera` is opened only if the user has agreed to that in the game.
    """
    settings = SettingsFile().settings
    if not camera.is_supported:
        yield CheckResult("fix", "Runtime", messages.NO_RUNTIME)
        return
    if not (camera.is_open or settings.camera_allowed):
        yield CheckResult("note", "Sensor", NOT_ALLOWED)
        return
    try:
        load_pose_models()
    except InputError as error:
        yield CheckResult("fix", "Models", str(error))
        return
    yield CheckResult("ok", "Models", "The pose models are present and intact.")
    if not camera.is_open:
        camera.open_source(settings.camera_index)
    camera.is_mirrored = settings.camera_mirrored and not isinstance(camera.source, Path)
    _wait_until_started(camera, context)
    for device in camera.devices:
        usage = ", checked here" if device.device_index == camera.device_index else ""
        yield CheckResult("note", "Device", f"Camera {device.device_index} is {device.name}{usage}.")
    if camera.problem:
        yield CheckResult("fix", "Sensor", camera.problem)
        return
    yield from check_frame_stream(camera, context, STREAM_MESSAGES, [partial(_check_light, camera), _check_framing])


def _wait_until_started(camera: CameraSensor, context: DiagnosticContext) -> None:
    """Return when frames arrive, the camera fails, or `START_TIMEOUT_S` has passed."""
    reported_problem = messages.STARTING  # `check_frame_stream` reports it
    for _ in range(round(START_TIMEOUT_S / POLL_INTERVAL_S)):
        if (problem := camera.problem) not in (messages.STARTING, messages.SLOW_OPENING, messages.WAITING_FOR_FEED):
            return
        if problem and problem != reported_problem:
            context.report_progress(reported_problem := problem)
        context.sleep(POLL_INTERVAL_S)


def _check_light(camera: CameraSensor, frames: Sequence[SensorFrame]) -> CheckResult:
    if camera.warning in (messages.DIM_LIGHT, messages.SLOW_CAMERA):
        return CheckResult("fix", "Light", camera.warning)
    return CheckResult("ok", "Light", GOOD_LIGHT)


def _check_framing(frames: Sequence[SensorFrame]) -> CheckResult:
    """Check the person nearest to the camera in the second half of `frames`."""
    nearest_bodies = [
        min(frame.bodies, key=lambda body: body.joints[Joint.SpineShoulder, 2])
        for frame in frames[len(frames) // 2 :]
        if frame.bodies
    ]
    if not nearest_bodies:
        return CheckResult("note", "Framing", NOBODY_FRAMED)
    is_tracked = np.array([body.states[UPPER_BODY_JOINTS] for body in nearest_bodies]) == TrackingState.TRACKED.value
    if is_tracked.mean(axis=0).min() < MIN_VISIBLE_FRACTION:
        return CheckResult("fix", "Framing", BAD_FRAMING)
    return CheckResult("ok", "Framing", GOOD_FRAMING)
