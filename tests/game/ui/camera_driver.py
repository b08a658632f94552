"""Drives the UI with the real `CameraSensor`, whose worker subprocess is replaced by a fake webcam."""

from dataclasses import replace

import numpy as np
import pygame
from pygame import Vector2

from game.frames import Body, FieldOfView, SensorFrame
from game.sources.camera import messages
from game.sources.camera.definition import CAMERA
from game.sources.camera.protocol import CameraDevice, CameraFrame, DeviceList
from game.sources.kinect import messages as kinect_messages
from game.sources.kinect.definition import KINECT
from game.sources.sensors import SensorSelector
from game.ui.screen_stack import ScreenStack
from game.ui.screens.home import HomeScreen
from recognizer.camera.lifting import PoseLifter, compute_intrinsics, project_joints
from recognizer.camera.tracker_model import LANDMARK_JOINTS
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, mirror_joints
from tests.game.ui.driver import FakeRoomSensor, GameDriver, get_ready_preloader, make_pointing_pose, make_standing_pose

IMAGE_SIZE = (640, 480)
AIM_GAIN = 0.15  # the fraction of the cursor's error that a person corrects per frame


def project_landmarks(joints):
    """Return the pixels `[..., 25, 2]` that a pose model reports for `joints`, with NaN outside the image."""
    pixels = np.full((*joints.shape[:-2], JOINT_COUNT, 2), np.nan, np.float32)
    pixels[..., LANDMARK_JOINTS, :] = project_joints(joints[..., LANDMARK_JOINTS, :], IMAGE_SIZE)
    pixels[~((pixels >= 0) & (pixels <= IMAGE_SIZE)).all(axis=-1)] = np.nan
    return pixels


class FakeWebcam(FakeRoomSensor):
    """The hardware and the people in front of it.

    Attributes:
        offset_m: Added to every joint, which moves the camera the other way.
        is_mirrored: Whether the device delivers mirrored images.
        opened_sources: Every source that a worker was started for.
    """

    def __init__(self):
        super().__init__()
        self.warning, self.is_mirrored, self.offset_m = None, False, np.zeros(3)
        self.devices = (CameraDevice(0, "Built-in camera"), CameraDevice(2, "USB camera"))
        self.opened_sources = []


class FakeSupervisor:
    """A `WorkerSupervisor` that projects and lifts one frame of `webcam` per poll."""

    def __init__(self, webcam, source, model_directory, options):
        webcam.opened_sources.append(source)
        self.options, self.latest_frame = options, None
        self.device_list = DeviceList(webcam.devices, source or 0) if isinstance(source, int | None) else None
        self._webcam, self._lifters = webcam, {}

    @property
    def problem(self):
        return self._webcam.problem or (None if self.latest_frame else messages.STARTING)

    def drain_frames(self):
        return [self._process_frame(frame) for frame in self._webcam.poll()]

    def drain_images(self):
        return []

    def close(self):
        pass

    request_stop = close

    def _process_frame(self, frame):
        bodies, landmarks = [], {}
        for body in frame.bodies:
            joints = body.joints + self._webcam.offset_m
            if self._webcam.is_mirrored != self.options.is_mirrored:
                joints = mirror_joints(joints)
            pixels = project_landmarks(joints)
            lifter = self._lifters.setdefault(body.id, PoseLifter(IMAGE_SIZE))
            bodies.append(Body(body.id, *lifter.lift_frame(frame.time_s, pixels)))
            landmarks[body.id] = pixels / IMAGE_SIZE
        center_x, center_y, focal_length = compute_intrinsics(IMAGE_SIZE)
        view = FieldOfView(center_x / focal_length, center_y / focal_length)
        image = np.full((*IMAGE_SIZE[::-1], 3), 90, np.uint8) if self.options.is_previewing else None
        sensor_frame = SensorFrame(frame.time_s, tuple(bodies), camera_view=view)
        self.latest_frame = CameraFrame(sensor_frame, landmarks, image, frame.time_s, self._webcam.warning)
        return self.latest_frame


class FakeDownload:
    """A `ModelDownload` whose state the test sets."""

    def __init__(self):
        self.fraction, self.error, self.is_finished, self.is_cancelled = 0.0, None, False, False

    def cancel_download(self):
        self.is_cancelled = True


class CameraGameDriver(GameDriver):
    """A `GameDriver` with a Kinect that sends nothing, and a webcam as its `sensor`.

    Args:
        monkeypatch: Installs the fakes.
        has_models: Whether the pose models are present.
        camera_source: The value of `--camera`.
    """

    def __init__(self, monkeypatch, has_models=True, camera_source=None):
        self.sensor, self.kinect = FakeWebcam(), FakeRoomSensor(kinect_messages.UNSUPPORTED_PLATFORM)
        install_fake_camera(monkeypatch, self.sensor, has_models)
        sensors = SensorSelector([replace(KINECT, create_sensor=lambda: self.kinect), CAMERA])
        self.stack = ScreenStack(sensors, camera_source=camera_source)
        self.room, self.camera = self.stack.room, self.stack.camera
        self.stack.push_screen(HomeScreen(self.stack, get_ready_preloader()))
        self.advance_time(2 / RATE_HZ)

    def hover_widgets(self, person, *labels):
        """Steer by the cursor, as a person does: perspective offsets it from the hand's true position."""
        for label in labels:
            screen, target = self.screen, Vector2(self.get_widget(label).rect.center)
            self.hold_pose(person, make_pointing_pose((640, 200 if target.y > 400 else 520)), 0.4)  # rearms the pointer
            aim = target.copy()
            for _ in range(round(3 * RATE_HZ)):
                if self.screen is screen:
                    person.pose = make_pointing_pose(aim)
                    self.advance_frame()
                    aim += AIM_GAIN * (target - self.stack.pointer.position)
            person.pose = make_standing_pose()

    def press_join_key(self):
        self.send_event(pygame.KEYDOWN, key=pygame.K_j, scancode=pygame.KSCAN_J, mod=0)
        self.advance_time(0.1)


def install_fake_camera(monkeypatch, webcam, has_models=True):
    """Make every `CameraSensor` read `webcam`, and make downloads fake."""
    monkeypatch.setattr("game.sources.camera.sensor.has_pose_runtime", lambda: True)
    monkeypatch.setattr("game.sources.camera.sensor.WorkerSupervisor", lambda *args: FakeSupervisor(webcam, *args))
    monkeypatch.setattr("game.ui.input.camera_control.has_pose_models", lambda: has_models)
    monkeypatch.setattr("game.ui.input.camera_control.ModelDownload", FakeDownload)
    webcam.problem = None if has_models else messages.NO_MODELS
