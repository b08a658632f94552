"""A character model, posed and placed in the world."""

import math
from functools import cached_property

import numpy as np

from game.ui.scene.character.model import Appearance, build_character_model
from game.ui.scene.character.rig import LEFT, RIGHT, Bone, compute_bone_ends
from game.ui.scene.render.camera import Position, normalize_vectors
from game.ui.scene.render.primitives import CapsuleArray, Material, concatenate_capsules, make_capsules
from game.ui.toolkit import palette
from recognizer.skeleton import FloatArray

LIMB_BONES = np.array(
    [bone + side for bone in (Bone.UPPER_ARM, Bone.FOREARM, Bone.THIGH, Bone.SHIN) for side in (LEFT, RIGHT)]
)
LIMB_PARENT_BONES = LIMB_BONES - 2
HEAD_TURN_FRACTION = 0.3  # of the shoulders' rotation, so that the head keeps facing the opponent
WRIST_TO_FIST_M = 0.09
SHADOW_MATERIAL = Material(palette.SHADOW, emission=1.0, opacity=0.5, blur=0.9)
SHADOW_PROJECTION = np.array([[1, 0, 0], [0.1, 0, 0.04], [0, 0, 1]], np.float32)
SHADOW_SCALE = (1.0, 0.05, 1.0)
SHADOW_HEIGHT_M = 0.02
SHADOW_PENUMBRA_M = 0.06
TRANSLUCENT_OPACITY = 0.2
TRANSLUCENT_WHITE_FRACTION = 0.35


class Character:
    """A posed character. It caches its geometry, so create a new one to change any attribute.

    Attributes:
        appearance: Selects the model.
        posture: Bone directions `[14, 3]` in character space.
        position: World position `[3]` on the floor below the pelvis.
        heading: Rotation about the y axis in radians, from +z toward +x.
        rotation: Matrix `[3, 3]` from character to world space.
        pelvis: World position `[3]` of the pelvis.
        bone_ends: World positions `[14, 3]` of the ends of the bones.
    """

    def __init__(
        self, appearance: Appearance, posture: FloatArray, position: Position = (0, 0, 0), heading: float = 0.0
    ) -> None:
        self.appearance = appearance
        self.posture = posture
        self.position = np.asarray(position)
        self.heading = heading
        sine, cosine = math.sin(heading), math.cos(heading)
        self.rotation = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])
        pelvis, bone_ends = compute_bone_ends(posture)
        self.pelvis = pelvis + position
        self.bone_ends = bone_ends @ self.rotation.T + position

    @property
    def head_position(self) -> FloatArray:
        """World position `[3]` of the center of the head."""
        return self.bone_ends[Bone.NECK]

    def get_fist_position(self, side: int) -> FloatArray:
        """Return the world position `[3]` of the fist on `side`, which is `LEFT` or `RIGHT`."""
        forearm = Bone.FOREARM + side
        return self.bone_ends[forearm] + self.rotation @ self.posture[forearm] * WRIST_TO_FIST_M

    @cached_property
    def capsules(self) -> CapsuleArray:
        """The posed model in world space."""
        model = build_character_model(self.appearance)
        bone_origins = self.bone_ends[[Bone.SPINE, Bone.NECK, Bone.SHIN, Bone.SHIN + RIGHT, *LIMB_PARENT_BONES]]
        origins = np.vstack([self.pelvis, bone_origins])[model.mount_indices]
        local_axes = np.concatenate([_compute_trunk_axes(self.posture), _compute_limb_axes(self.posture[LIMB_BONES])])
        axes = (local_axes @ self.rotation.T)[model.mount_indices]
        capsules = model.capsules.copy()
        capsules["endpoints"] = capsules["endpoints"] @ axes + origins[:, None]
        capsules["inverse_scale"] = capsules["inverse_scale"] @ axes
        clip_planes = capsules["clip_plane"]
        clip_planes[:, :3] = (clip_planes[:, None, :3] @ axes)[:, 0]
        clip_planes[:, 3] -= (clip_planes[:, :3] * origins).sum(axis=1)
        return capsules

    @cached_property
    def shadow_capsules(self) -> CapsuleArray:
        """The character's shadow on the floor."""
        casters = self.capsules[build_character_model(self.appearance).shadow_mask]
        endpoints = casters["endpoints"] @ SHADOW_PROJECTION + (0, SHADOW_HEIGHT_M, 0)
        radii = casters["radii"] + SHADOW_PENUMBRA_M
        return make_capsules(endpoints[:, 0], endpoints[:, 1], radii, SHADOW_MATERIAL, SHADOW_SCALE)

    @property
    def capsules_with_shadow(self) -> CapsuleArray:
        """`shadow_capsules` followed by `capsules`."""
        return concatenate_capsules([self.shadow_capsules, self.capsules])

    @property
    def translucent_capsules(self) -> CapsuleArray:
        """The translucent body, for a camera behind the character. Draw it after `opaque_capsules`."""
        model = build_character_model(self.appearance)
        capsules = self.capsules[~(model.detail_mask | model.opaque_mask)]
        player_color = palette.PLAYER_COLORS[self.appearance.player]
        capsules["color"] = palette.mix_colors(player_color, palette.WHITE, TRANSLUCENT_WHITE_FRACTION)
        capsules["opacity"], capsules["halo_m"] = TRANSLUCENT_OPACITY, 0.0
        return capsules

    @property
    def opaque_capsules(self) -> CapsuleArray:
        """The hands and equipment, which stay opaque when the body is translucent."""
        return self.capsules[build_character_model(self.appearance).opaque_mask]


def _compute_trunk_axes(posture: FloatArray) -> FloatArray:
    """Return the right, up and forward axes `[5, 3, 3]` of the pelvis, chest, head and both feet."""
    spine, shoulders, hips = posture[[Bone.SPINE, Bone.COLLAR + RIGHT, Bone.HIP + RIGHT]]
    feet_up = np.array([0, 0.6, 0]) - 0.4 * posture[Bone.SHIN :]
    up = normalize_vectors(np.array([spine, spine, posture[Bone.NECK], *feet_up]))
    head_right = shoulders * HEAD_TURN_FRACTION + (1 - HEAD_TURN_FRACTION, 0, 0)
    right = np.array([hips + shoulders, shoulders, head_right, hips, hips])
    right = normalize_vectors(right - up * (right * up).sum(axis=1, keepdims=True))
    forward = right[:, [1, 2, 0]] * up[:, [2, 0, 1]] - right[:, [2, 0, 1]] * up[:, [1, 2, 0]]
    return np.stack([right, up, forward], axis=1)


def _compute_limb_axes(directions: FloatArray) -> FloatArray:
    """Return axes `[limbs, 3, 3]` by the shortest rotation from +z to each direction, so that limbs never twist."""
    # The y offset avoids the singularity for a limb that points along -z.
    bisectors = normalize_vectors(np.add(directions, (0, 1e-4, 1)))
    return (np.eye(3) - 2 * bisectors[:, :, None] * bisectors[:, None, :]) * np.array([[1], [1], [-1]])
