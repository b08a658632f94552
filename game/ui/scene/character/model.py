"""Builds character models from the art files, whose format `assets/art/character.toml` documents."""

import math
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import msgspec
import numpy as np

from assets import ASSET_DIRECTORY
from game.ui.scene.render.camera import Vector3
from game.ui.scene.render.primitives import (
    NO_CLIP_PLANE,
    UNIT_SCALE,
    CapsuleArray,
    Material,
    concatenate_capsules,
    make_capsules,
)
from game.ui.toolkit import palette
from game.ui.toolkit.palette import Color
from recognizer.errors import InputError
from recognizer.skeleton import Hand, IntArray

ART_DIRECTORY = ASSET_DIRECTORY / "art"
CHARACTER_FILE = ART_DIRECTORY / "character.toml"
DEFAULT_OUTFIT_FILE = ART_DIRECTORY / "default-outfit.toml"

# Mount indices count the central mounts first, then the left and right of each paired mount.
CENTRAL_MOUNTS = ("pelvis", "chest", "head")
PAIRED_MOUNTS = ("foot", "upper_arm", "forearm", "thigh", "shin")
HALO_MOUNTS = ("head", "forearm")  # these pass in front of the torso, from which a halo separates them
HALO_M = 0.03
GLOSS_BY_MATERIAL = {"skin": 0.1, "hair": 0.16, "glove": 0.55, "iris": 0.9, "satin": 0.25}
DEFAULT_GLOSS = 0.04
EQUIPMENT_ROLL_RADIANS = math.radians(25)  # about the forearm; without it a paddle is edge-on in the ready stance

Mount: TypeAlias = Literal["pelvis", "chest", "head", "foot", "upper_arm", "forearm", "thigh", "shin"]
PartFlag: TypeAlias = Literal["mirrored", "equipment", "shadow", "opaque", "detail"]


class Mood(StrEnum):
    """A facial expression."""

    CALM = auto()
    BLINKING = auto()
    FIERCE = auto()
    HURT = auto()
    HAPPY = auto()


class Appearance(NamedTuple):
    """Everything that determines a character's model.

    Attributes:
        player: Player index, which selects the colors and the hairstyle.
        outfit_file: Art file whose parts are added to the shared body.
        hand: The hand that holds the equipment.
        mood: Facial expression.
        is_charged: Whether parts of the material `glove` are gold.
    """

    player: int
    outfit_file: Path
    hand: Hand = "right"
    mood: Mood = Mood.CALM
    is_charged: bool = False


class CharacterModel(NamedTuple):
    """An unposed character. Every array has one entry per capsule.

    Attributes:
        capsules: Each in the local space of its mount.
        mount_indices: The mount that each capsule is attached to.
        opaque_mask: Capsules that stay opaque when the character is translucent.
        detail_mask: Capsules that are omitted when the character is translucent.
        shadow_mask: Capsules that cast a shadow.
    """

    capsules: CapsuleArray
    mount_indices: IntArray
    opaque_mask: np.ndarray
    detail_mask: np.ndarray
    shadow_mask: np.ndarray


class _ModelPart(msgspec.Struct, forbid_unknown_fields=True):
    """One capsule of an art file, in centimetres."""

    mount: Mount
    start: Vector3
    radius: float | tuple[float, float]
    material: str
    end: Vector3 | None = None
    scale: Vector3 = UNIT_SCALE
    clip: tuple[float, float, float, float] | None = None
    flags: frozenset[PartFlag] = frozenset()

    def __post_init__(self) -> None:
        if self.material not in palette.CHARACTERS[0]:
            raise ValueError(f"`material` must be one of {sorted(palette.CHARACTERS[0])}, got {self.material!r}")


class _PartGroup(msgspec.Struct, forbid_unknown_fields=True):
    parts: list[_ModelPart]
    player: int | None = None
    moods: frozenset[Mood] = frozenset(Mood)


class _ArtFile(msgspec.Struct, forbid_unknown_fields=True):
    groups: list[_PartGroup]


@cache
def build_character_model(appearance: Appearance) -> CharacterModel:
    """Return the cached model for `appearance`. Callers must not modify its arrays.

    Raises:
        InputError: If an art file is not valid TOML or does not match the schema.
    """
    instances = [
        (part, x_sign)
        for file in (CHARACTER_FILE, appearance.outfit_file)
        for group in _load_part_groups(file)
        if group.player in (None, appearance.player) and appearance.mood in group.moods
        for part in group.parts
        for x_sign in _get_x_signs(part, appearance.hand)
    ]
    colors = palette.CHARACTERS[appearance.player] | ({"glove": palette.GOLD} if appearance.is_charged else {})
    return CharacterModel(
        concatenate_capsules(_make_part_capsule(part, x_sign, colors[part.material]) for part, x_sign in instances),
        mount_indices=np.array([_get_mount_index(part.mount, x_sign) for part, x_sign in instances]),
        opaque_mask=np.array(["opaque" in part.flags for part, _ in instances]),
        detail_mask=np.array(["detail" in part.flags for part, _ in instances]),
        shadow_mask=np.array(["shadow" in part.flags for part, _ in instances]),
    )


@cache
def _load_part_groups(file: Path) -> list[_PartGroup]:
    try:
        return msgspec.toml.decode(file.read_bytes(), type=_ArtFile).groups
    except msgspec.DecodeError as error:
        raise InputError(f"{file}: {error}") from error


def _get_x_signs(part: _ModelPart, hand: Hand) -> tuple[int, ...]:
    """Return a sign per instance of `part`: 1 for the part as written, -1 for its mirror image on the left."""
    if "equipment" in part.flags:
        return (1 if hand == "right" else -1,)
    return (-1, 1) if "mirrored" in part.flags or part.mount in PAIRED_MOUNTS else (1,)


def _get_mount_index(mount: Mount, x_sign: int) -> int:
    if mount in CENTRAL_MOUNTS:
        return CENTRAL_MOUNTS.index(mount)
    return len(CENTRAL_MOUNTS) + 2 * PAIRED_MOUNTS.index(mount) + (x_sign > 0)


def _make_part_capsule(part: _ModelPart, x_sign: int, color: Color) -> CapsuleArray:
    to_meters = np.array([x_sign, 1, 1]) / 100
    start, end = to_meters * part.start, to_meters * (part.end or part.start)
    halo_m = HALO_M if "shadow" in part.flags and part.mount in HALO_MOUNTS else 0.0
    material = Material(color, GLOSS_BY_MATERIAL.get(part.material, DEFAULT_GLOSS), halo_m=halo_m)
    clip_plane = np.multiply(part.clip, (x_sign, 1, 1, -1 / 100)) if part.clip else NO_CLIP_PLANE
    capsule = make_capsules(start, end, np.divide(part.radius, 100), material, part.scale, clip_plane)
    if "equipment" in part.flags:
        sine, cosine = x_sign * math.sin(EQUIPMENT_ROLL_RADIANS), math.cos(EQUIPMENT_ROLL_RADIANS)
        roll = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
        capsule["endpoints"], capsule["inverse_scale"] = capsule["endpoints"] @ roll, capsule["inverse_scale"] @ roll
    return capsule
