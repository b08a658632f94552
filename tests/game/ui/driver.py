"""Drives the UI without a window, through key, mouse and sensor input."""

from dataclasses import replace
from functools import cache

import numpy as np
import pygame
from pygame import Event, Surface, Vector2

from game.frames import Body, SensorFrame
from game.sources.kinect import messages
from game.sources.kinect.definition import KINECT
from game.sources.sensors import SensorSelector
from game.sports import get_sport
from game.ui.app import list_preload_tasks
from game.ui.input.gestures import (
    HANGING_DEGREES,
    PAUSE_DEGREES,
    POINTER_CENTER_ARMS,
    POINTER_RANGE_ARMS,
    RAISED_DEGREES,
)
from game.ui.input.keyboard_layout import US_KEY_BY_SCANCODE
from game.ui.preloader import Preloader
from game.ui.screen_stack import ScreenStack
from game.ui.screens.home import HomeScreen
from game.ui.screens.previews import get_gesture_pose, get_preview_pose
from game.ui.toolkit.layout import CANVAS
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, Joint, TrackingState

ARM_LENGTH_M = 0.52
SCANCODE_BY_US_KEY = {key: scancode for scancode, key in US_KEY_BY_SCANCODE.items()}
SHORT_TUNING_OVERRIDES = {
    "boxing": {"rounds": {"count": 1, "length_s": 3.0, "countdown_s": 0.2}},
    "table-tennis": {"game": {"points": 1, "win_by": 1, "countdown_s": 0.2}},
}


def make_short_tuning(sport):
    """Return a tuning with which a match of `sport` ends within seconds."""
    return get_sport(sport).decode_tuning(SHORT_TUNING_OVERRIDES.get(sport, {}))


def get_short_sport(sport):
    """Return the definition of `sport` with its short tuning as the default."""
    return replace(get_sport(sport), default_tuning=make_short_tuning(sport))


@cache
def get_ready_preloader():
    preloader = Preloader(list_preload_tasks())
    preloader.wait_until_ready()
    return preloader


def make_standing_pose(left_degrees=HANGING_DEGREES, right_degrees=HANGING_DEGREES):
    return get_gesture_pose("table-tennis", 0.0, left_degrees, right_degrees)


def tilt_joints(joints, degrees):
    """Rotate `joints` `[..., 3]` about the x axis. A positive angle leans a body away from the sensor."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return joints @ np.array([[1, 0, 0], [0, cosine, sine], [0, -sine, cosine]])


def make_pointing_pose(position, hand="right"):
    """Return joints `[25, 3]` whose `hand` points at `position` on the canvas."""
    joints, side, sign = make_standing_pose(), hand.title(), 1 if hand == "right" else -1
    offset = (Vector2(position) - CANVAS.center).elementwise() / Vector2(CANVAS.size).elementwise()
    x = sign * POINTER_CENTER_ARMS.x + offset.x * POINTER_RANGE_ARMS.x
    y = POINTER_CENTER_ARMS.y - offset.y * POINTER_RANGE_ARMS.y
    direction = np.array([x, y, 0])
    direction[2] = -np.sqrt(max(1 - direction @ direction, 0))
    _, spine_y, spine_z = joints[Joint.SpineShoulder] - joints[Joint.SpineBase]
    direction = tilt_joints(direction, np.degrees(np.arctan2(spine_z, spine_y)))
    shoulder = joints[Joint[f"Shoulder{side}"]]
    for name, fraction in (("Elbow", 0.5), ("Wrist", 1), ("Hand", 1.1), ("HandTip", 1.2), ("Thumb", 1.1)):
        joints[Joint[name + side]] = shoulder + direction * ARM_LENGTH_M * fraction
    return joints


class FakePerson:
    """A person who stands at `x` meters and holds `pose`, with the tracking `states` `[25]`."""

    def __init__(self, body_id, x, scale=1.0):
        self.id, self.x, self.scale = body_id, x, scale
        self.pose = make_standing_pose()
        self.states = np.full(JOINT_COUNT, TrackingState.TRACKED, np.uint8)
        self.tilt_degrees = 0.0

    def make_body(self, rng):
        feet = self.pose[Joint.SpineBase] * [1, 0, 1] - [0, 1, 0]
        joints = (self.pose - feet) * self.scale + [self.x, -1, 2.6] + rng.normal(0, 0.002, self.pose.shape)
        return Body(self.id, tilt_joints(joints, self.tilt_degrees).astype(np.float32), self.states.copy())


class FakeRoomSensor:
    """A `Sensor` and `ImageSource` that returns one frame of `people` per poll, unless `problem` is set."""

    def __init__(self, problem=None):
        self.problem = problem
        self.people = []
        self.is_capturing_images = False
        self.image_problem = None
        self.poll_count = 0
        self._rng = np.random.default_rng(0)

    def poll(self):
        self.poll_count += 1
        if self.problem:
            return []
        return [SensorFrame(self.poll_count / RATE_HZ, tuple(person.make_body(self._rng) for person in self.people))]

    def poll_images(self):
        return []

    def close(self):
        pass


class GameDriver:
    """A screen stack that starts on the home screen, stepped at the sensor's frame rate.

    Args:
        has_sensor: Whether `sensor` sends frames.
        sensor_definition: The only sensor to open. Defaults to the Kinect's definition with `sensor` as its device.
    """

    def __init__(self, has_sensor=False, sensor_definition=None):
        self.sensor = FakeRoomSensor(None if has_sensor else messages.UNSUPPORTED_PLATFORM)
        definition = sensor_definition or replace(KINECT, create_sensor=lambda: self.sensor)
        self.stack = ScreenStack(SensorSelector([definition]))
        self.room = self.stack.room
        self.stack.push_screen(HomeScreen(self.stack, get_ready_preloader()))

    @property
    def screen(self):
        return self.stack.top_screen

    @property
    def screen_name(self):
        return type(self.screen).__name__

    def advance_frame(self, events=()):
        self.stack.advance_time(1 / RATE_HZ, events)

    def advance_time(self, duration_s):
        for _ in range(round(duration_s * RATE_HZ)):
            self.advance_frame()

    def wait_for_screen(self, name, timeout_s=30):
        for _ in range(round(timeout_s * RATE_HZ)):
            if self.screen_name == name:
                return
            self.advance_frame()
        raise AssertionError(f"expected {name} within {timeout_s} s, but the top screen is {self.screen_name}")

    def send_event(self, event_type, **attributes):
        if "key" in attributes:
            attributes.setdefault("scancode", SCANCODE_BY_US_KEY.get(attributes["key"], pygame.KSCAN_UNKNOWN))
        self.advance_frame([Event(event_type, attributes)])

    def press_keys(self, *keys, hold_s=0.0):
        for key in keys:
            self.send_event(pygame.KEYDOWN, key=key, mod=0)
            self.advance_time(hold_s)
            self.send_event(pygame.KEYUP, key=key, mod=0)

    def get_widget(self, label):
        labels = [widget.label for widget in self.screen.widgets]
        assert label in labels, f"{self.screen_name} has no widget {label!r}; its labels are {labels}"
        return self.screen.widgets[labels.index(label)]

    def click_at(self, position):
        self.send_event(pygame.MOUSEBUTTONDOWN, pos=position, button=pygame.BUTTON_LEFT)

    def click_widgets(self, *labels):
        for label in labels:
            self.click_at(self.get_widget(label).rect.center)

    def find_reachable_widgets(self):
        """Return the widgets that the arrow keys can reach from the current focus."""
        visited, pending = {self.screen.focus}, [self.screen.focus]
        while pending:
            widget = pending.pop()
            for key in (pygame.K_UP, pygame.K_DOWN) + (() if widget.is_stepper else (pygame.K_LEFT, pygame.K_RIGHT)):
                self.screen.focus = widget
                self.press_keys(key)
                if self.screen.focus not in visited:
                    visited.add(self.screen.focus)
                    pending.append(self.screen.focus)
        return visited

    def render_frame(self):
        canvas = Surface(CANVAS.size)
        self.stack.draw_frame(canvas)
        return canvas

    def add_person(self, x, scale=1.0):
        person = FakePerson(self.sensor.poll_count * 10 + len(self.sensor.people) + 1, x, scale)
        self.sensor.people.append(person)
        self.advance_time(0.5)
        return person

    def hold_pose(self, person, pose, duration_s):
        person.pose = pose
        self.advance_time(duration_s)
        person.pose = make_standing_pose()

    def raise_hand(self, person, hand="right", duration_s=1.5):
        self.hold_pose(person, make_standing_pose(**{f"{hand}_degrees": RAISED_DEGREES}), duration_s)
        self.advance_time(0.4)
        return person

    def join_person(self, x, hand="right", scale=1.0):
        return self.raise_hand(self.add_person(x, scale), hand)

    def hover_widgets(self, person, *labels):
        for label in labels:
            target = self.get_widget(label).rect.center
            self.hold_pose(person, make_pointing_pose((640, 20)), 0.4)  # rearms the pointer
            self.hold_pose(person, make_pointing_pose(target), 1.5)

    def hold_pause_gesture(self, person):
        self.hold_pose(person, make_standing_pose(left_degrees=PAUSE_DEGREES), 1.7)

    def perform_script(self, person, sport, script):
        for frame_index in range(round((script[-1][0] + 1) * RATE_HZ)):
            person.pose = get_preview_pose(sport, script, frame_index / RATE_HZ)
            self.advance_frame()
        person.pose = make_standing_pose()
