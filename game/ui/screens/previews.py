"""Poses for the characters in menus: looping puppet scripts, or a tracked player's own skeleton."""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np
from pygame import Rect, Surface

from game.sources.puppets import Script
from game.sports import get_sport
from game.ui.scene import draw_character
from game.ui.screen_stack import ScreenStack
from recognizer.skeleton import RATE_HZ, FloatArray, Hand, Joint

LOOP_DELAY_S = 1.4  # from the start of a script's last move to the start of the next loop
PLAYER_PHASE_OFFSET_S = 2.1  # keeps the two characters from moving in unison
IDLE_SCRIPT: Script = ((2.0, "stance"),)
ARM_JOINT_NAMES = ("Elbow", "Wrist", "Hand", "HandTip", "Thumb")
ARM_JOINT_DISTANCES_M = np.array([0.27, 0.52, 0.59, 0.66, 0.6])  # from the shoulder


@cache
def _animate_script(sport: str, script: Script, hand: Hand) -> FloatArray:
    last_move_s = script[-1][0] if script else 0.0
    return get_sport(sport).perform_script(script, last_move_s + LOOP_DELAY_S, hand)


def get_preview_pose(sport: str, script: Script, time_s: float, hand: Hand = "right") -> FloatArray:
    """Return the joints `[25, 3]` at `time_s` of a puppet that loops `script`, interpolated between frames."""
    frames = _animate_script(sport, script, hand)
    frame_index, fraction = divmod(time_s * RATE_HZ, 1)
    before, after = (frames[(int(frame_index) + step) % len(frames)] for step in (0, 1))
    return before + (after - before) * fraction


def get_player_preview_pose(sport: str, player: int, time_s: float, hand: Hand = "right") -> FloatArray:
    """Return the joints `[25, 3]` of the sport's preview script at `time_s`, with a phase that depends on `player`."""
    return get_preview_pose(sport, get_sport(sport).preview_script, time_s + player * PLAYER_PHASE_OFFSET_S, hand)


def straighten_arms(joints: FloatArray, angles_degrees: Mapping[Hand, float]) -> FloatArray:
    """Return a copy of `joints` (`[25, 3]`) with each given arm straight, at an angle outwards from straight down."""
    result = joints.copy()
    for hand, degrees in angles_degrees.items():
        side, radians = hand.title(), math.radians(degrees)
        direction = np.array([math.sin(radians) * (1 if hand == "right" else -1), -math.cos(radians), 0.0])
        arm_joints = [Joint[name + side] for name in ARM_JOINT_NAMES]
        result[arm_joints] = joints[Joint[f"Shoulder{side}"]] + ARM_JOINT_DISTANCES_M[:, None] * direction
    return result


def get_gesture_pose(sport: str, time_s: float, left_degrees: float, right_degrees: float) -> FloatArray:
    """Return the joints `[25, 3]` of an idle puppet with straight arms, at angles outwards from straight down."""
    idle_pose = get_preview_pose(sport, IDLE_SCRIPT, time_s)
    return straighten_arms(idle_pose, {"left": left_degrees, "right": right_degrees})


def get_tracked_pose(stack: ScreenStack, player: int) -> FloatArray | None:
    """Return the latest joints `[25, 3]` of `player`, or None if the sensor does not track them."""
    room = stack.room
    if not (room and room.frame and room.is_present(player)):
        return None
    joints = room.frame.joints[player]
    return joints if np.isfinite(joints[Joint.SpineBase]).all() else None


def draw_player_preview(
    surface: Surface, rect: Rect, stack: ScreenStack, player: int, sport: str, hand: Hand = "right"
) -> None:
    """Draw the character of `player`, following their tracked pose or else the sport's preview script."""
    joints = get_tracked_pose(stack, player)
    if joints is None:
        joints = get_player_preview_pose(sport, player, stack.time_s, hand)
    draw_character(surface, rect, joints, player, sport, hand)
