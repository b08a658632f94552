"""Easing curves, and procedural animations that are layered over a player's tracked posture."""

import math

import numpy as np
from numpy.typing import ArrayLike

from game.interpolation import clamp_value
from game.ui.scene.character.character import Character
from game.ui.scene.character.model import Mood
from game.ui.scene.character.rig import ARM_BONES, BONE_LENGTHS_M, LEFT, RIGHT, Bone, blend_postures, make_posture
from game.ui.scene.render.camera import Position, normalize_vectors
from recognizer.skeleton import FloatArray

# The arguments are the spine, neck, upper arm, forearm, thigh and shin.
SITTING = make_posture((0, 1, -0.3), (0, 1, 0.1), (0.4, -1, -0.3), (0.3, -0.2, 1), (0.45, 0.35, 1), (0.2, -0.45, 1))
LYING = make_posture((0, 0.03, -1), (0, 0.15, -1), (1, -0.15, 0.2), (1, 0, -0.7), (0.3, 0.1, 1), (0.2, -0.12, 1))
CHEERING = make_posture((0, 1, -0.05), (0, 1, -0.1), (0.9, 0.8, 0.1), (0.1, 1, 0.1), (0.2, -1, 0.05), (0.1, -1, -0.05))
CHEER_CROUCH = make_posture((0, 1, 0.1), (0, 1, 0), (1, 0.1, 0.2), (0, 1, 0.2), (0.25, -1, 0.4), (0.05, -1, -0.4))
DEJECTED = make_posture((0, 1, 0.22), (0, 1, 0.6), (0.15, -1, 0.1), (0, -1, 0.15), (0.1, -1, 0.12), (0.03, -1, -0.12))
TRANSITION_S = 0.55  # duration of a blend into one of these postures
CHEER_HZ = 1.4
MAX_LUNGE_M = 0.3
MAX_ARM_EXTENSION = 0.97  # as a fraction of the arm's length
ELBOW_POLE_BIAS = 0.3, -1.0, -0.9  # outward, down and backward from the tracked upper arm


def ease_in_out(fraction: float) -> float:
    """Apply the smoothstep curve to `fraction`, clamped to [0, 1]."""
    fraction = clamp_value(fraction)
    return fraction * fraction * (3 - 2 * fraction)


def compute_pulse(age_s: float, attack_s: float, decay_s: float) -> float:
    """Evaluate an envelope that eases from 0 at age `-attack_s` to 1 at age 0, and back to 0 at age `decay_s`."""
    return ease_in_out(1 + age_s / attack_s) if age_s < 0 else ease_in_out(1 - age_s / decay_s)


def apply_flinch(posture: FloatArray, offsets: ArrayLike, weight: float) -> FloatArray:
    """Return `posture` with `weight` times `offsets` `[2, 3]` added to the directions of the spine and the neck."""
    flinched = posture.copy()
    flinched[[Bone.SPINE, Bone.NECK]] += np.multiply(offsets, weight)
    return normalize_vectors(flinched)


def apply_dazed_sitting(posture: FloatArray, weight: float, time_s: float) -> FloatArray:
    """Blend `posture` by `weight` in [0, 1] toward sitting on the floor and swaying.

    The arms keep their tracked directions, because a player gets up by raising a guard.
    """
    sway = math.sin(4 * time_s), 0, math.cos(4 * time_s)
    sitting = apply_flinch(SITTING, np.outer((0.3, 1), sway), 0.22)
    sitting[ARM_BONES] = posture[ARM_BONES]
    # A forearm that points down would intersect the floor.
    lowered = [bone for bone in (Bone.FOREARM + LEFT, Bone.FOREARM + RIGHT) if posture[bone, 1] < 0]
    sitting[lowered] = blend_postures(posture[lowered], SITTING[lowered], -posture[lowered, 1:2])
    return blend_postures(posture, sitting, weight)


def apply_result_animation(character: Character, has_won: bool, age_s: float, camera_position: Position) -> Character:
    """Return `character` turning to face `camera_position` and cheering or slumping, `age_s` into the animation."""
    cheering = blend_postures(CHEERING, CHEER_CROUCH, math.sin(math.pi * CHEER_HZ * age_s) ** 2)
    weight = ease_in_out(age_s / TRANSITION_S)
    right, _, forward = (camera_position - character.position) @ character.rotation
    return Character(
        character.appearance._replace(mood=Mood.HAPPY if has_won else Mood.HURT),
        blend_postures(character.posture, cheering if has_won else DEJECTED, weight),
        character.position,
        character.heading + weight * math.atan2(right, forward),
    )


def apply_reach(
    character: Character, side: int, target: Position, effector_offset_m: float, weight: float
) -> Character:
    """Move one arm toward `target` by two-bone inverse kinematics, lunging if it is out of reach.

    Args:
        character: The character to start from; it is not modified.
        side: `LEFT` or `RIGHT`.
        target: World position for the end effector.
        effector_offset_m: Distance from the wrist to the end effector, such as the center of a glove.
        weight: Blend weight, from 0 for the original posture to 1 for the solved one.
    """
    upper_arm, forearm = Bone.UPPER_ARM + side, Bone.FOREARM + side
    upper_arm_m, forearm_m = BONE_LENGTHS_M[upper_arm], BONE_LENGTHS_M[forearm] + effector_offset_m
    to_target = (target - character.bone_ends[Bone.COLLAR + side]) @ character.rotation
    direction, distance_m = normalize_vectors(to_target), float(np.linalg.norm(to_target))
    extension_m = clamp_value(distance_m, upper_arm_m, (upper_arm_m + forearm_m) * MAX_ARM_EXTENSION)
    elbow_parallel_m = (extension_m**2 + upper_arm_m**2 - forearm_m**2) / (2 * extension_m)
    pole = character.posture[upper_arm] + np.multiply(ELBOW_POLE_BIAS, (2 * side - 1, 1, 1))
    bend_direction = normalize_vectors(pole - direction * (pole @ direction))
    elbow = direction * elbow_parallel_m + bend_direction * math.sqrt(upper_arm_m**2 - elbow_parallel_m**2)
    solved = character.posture.copy()
    solved[[upper_arm, forearm]] = normalize_vectors(np.array([elbow, direction * extension_m - elbow]))
    lunge = character.rotation @ direction * (1, 0, 1) * clamp_value(distance_m - extension_m, 0.0, MAX_LUNGE_M)
    posture = blend_postures(character.posture, solved, weight)
    return Character(character.appearance, posture, character.position + lunge * weight, character.heading)
