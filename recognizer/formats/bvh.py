"""Biovision Hierarchy (BVH) motion capture."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from recognizer.clip import Clip
from recognizer.errors import InputError, make_file_error
from recognizer.formats.mocap import make_rotations, make_sensor_facing_clip, parse_floats
from recognizer.formats.text import MAX_MOCAP_BYTES, read_mocap_text
from recognizer.preprocessing.cleaning import ADULT_SIZE_M, BODY_SCALE_BONES
from recognizer.skeleton import FloatArray, Joint

# Aliases are in order of precedence: in a file that has `LeftArm`, `LeftShoulder` is the clavicle.
_ALIASES_BY_LIMB_JOINT = {
    "Shoulder": ("uparm", "upperarm", "arm", "shldr", "shoulder"),
    "Elbow": ("forearm", "lowarm", "lowerarm", "elbow"),
    "Wrist": ("wrist", "hand"),
    "Hip": ("upleg", "upperleg", "thigh", "hip"),
    "Knee": ("knee", "lowleg", "lowerleg", "shin", "leg"),
    "Ankle": ("ankle", "foot"),
    "Foot": ("toebase", "toe", "toes"),
}
ALIASES_BY_JOINT = {
    "SpineBase": ["hips", "hip", "pelvis"],
    "SpineMid": ["spine", "abdomen", "chest"],
    "Neck": ["neck"],
    "Head": ["head"],
} | {
    joint + side: [prefix + alias for alias in aliases for prefix in (side.lower(), side[0].lower())]
    for side in ("Left", "Right")
    for joint, aliases in _ALIASES_BY_LIMB_JOINT.items()
}
SUPPORTED_CHANNELS = frozenset(axis + kind for axis in "xyz" for kind in ("position", "rotation"))
MAX_FLOOR_SPREAD_DIFFERENCE = 0.25  # in body sizes; two axes whose spreads differ by less are equally likely to be up
MOTION_HEADER_PATTERN = re.compile(r"^\s*motion\s+frames:\s*(\d{1,9})\s+frame time:\s*(\S+)", re.MULTILINE)


@dataclass
class _BvhNode:
    name: str
    parent_index: int | None
    offset: list[float] = field(default_factory=list)
    channels: list[str] = field(default_factory=list)

    @property
    def is_valid(self) -> bool:
        return bool(self.offset) and len(SUPPORTED_CHANNELS.intersection(self.channels)) == len(self.channels)


def read_bvh(path: Path, max_bytes: int = MAX_MOCAP_BYTES) -> Clip:
    """Read a BVH file as a one-player clip, scaled to an adult's size because the format has no length unit.

    Raises:
        InputError: If the file is unreadable, invalid, or larger than `max_bytes`.
    """
    text = read_mocap_text(path, max_bytes).lower()
    try:
        if not (header := MOTION_HEADER_PATTERN.search(text)):
            raise InputError("is not a BVH file, or is truncated: it has no MOTION section with Frames and Frame Time")
        (interval_s,) = parse_floats([header[2]], "Frame Time", 1)
        if interval_s <= 0:
            raise InputError(f"Frame Time is {interval_s:g}. It must be in seconds, and positive.")
        nodes = _parse_hierarchy(text[: header.start()])
        rows = _parse_motion_rows(text, header, sum(len(node.channels) for node in nodes))
        positions = _select_joints(nodes, _compute_forward_kinematics(nodes, rows))
        return make_sensor_facing_clip(path, _normalize_scale_and_up_axis(positions), interval_s)
    except InputError as error:
        raise make_file_error(path, error) from error


def _parse_hierarchy(text: str) -> list[_BvhNode]:
    nodes: list[_BvhNode] = []
    open_indices: list[int] = []
    tokens = iter(text.split())
    try:
        for token in tokens:
            if token in ("root", "joint", "end"):
                nodes.append(_BvhNode(next(tokens), None if token == "root" else open_indices[-1]))
                open_indices.append(len(nodes) - 1)
            elif token == "offset":
                nodes[open_indices[-1]].offset = parse_floats(list(islice(tokens, 3)), "OFFSET", 3)
            elif token == "channels":
                nodes[open_indices[-1]].channels = list(islice(tokens, int(next(tokens))))
            elif token == "}":
                open_indices.pop()
    except (IndexError, StopIteration, ValueError) as error:
        raise InputError(f"HIERARCHY is invalid near {token[:40]!r}") from error
    if open_indices or not all(node.is_valid for node in nodes):
        raise InputError("HIERARCHY is invalid: every joint requires braces, an OFFSET and known CHANNELS")
    if (root_count := sum(node.parent_index is None for node in nodes)) != 1:
        raise InputError(f"has {root_count} skeletons, expected 1")
    return nodes


def _parse_motion_rows(text: str, header: re.Match[str], channel_count: int) -> FloatArray:
    """Return `[frames, channel_count]`. Extra rows are kept, because some exporters write one more than declared."""
    lines = enumerate(text[header.end() :].splitlines(), text.count("\n", 0, header.end()) + 1)
    rows = [parse_floats(line.split(), f"line {number}", channel_count) for number, line in lines if line.strip()]
    if len(rows) < max(int(header[1]), 1):
        raise InputError(f"is truncated: it has {len(rows)} of {header[1]} frames")
    return np.array(rows)


def _compute_forward_kinematics(nodes: list[_BvhNode], rows: FloatArray) -> list[FloatArray]:
    """Return the `[frames, 3]` world positions of each node."""
    positions: list[FloatArray] = []
    world_rotations: list[Rotation] = []
    first_column = 0
    for node in nodes:
        values = rows[:, first_column : first_column + len(node.channels)]
        first_column += len(node.channels)
        columns = dict(zip(node.channels, values.T, strict=True))
        offset_columns = [
            columns.get(f"{axis}position", np.full(len(rows), rest_offset))
            for axis, rest_offset in zip("xyz", node.offset, strict=True)
        ]
        offset = np.stack(offset_columns, axis=1)
        rotation_mask = [channel.endswith("rotation") for channel in node.channels]
        axis_order = "".join(channel[0].upper() for channel in node.channels if channel.endswith("rotation"))
        rotation = make_rotations(axis_order, np.radians(values[:, rotation_mask]))
        if node.parent_index is None:
            positions.append(offset)
            world_rotations.append(rotation)
        else:
            parent_rotation = world_rotations[node.parent_index]
            positions.append(positions[node.parent_index] + parent_rotation.apply(offset))
            world_rotations.append(parent_rotation * rotation)
    return positions


def _select_joints(nodes: list[_BvhNode], positions: list[FloatArray]) -> dict[str, FloatArray]:
    """Return the positions of the nodes that match an alias, by Kinect joint name."""
    by_alias = {re.sub(r".*:|_", "", node.name): position for node, position in zip(nodes, positions, strict=True)}
    by_joint = {
        joint: by_alias[alias]
        for joint, aliases in ALIASES_BY_JOINT.items()
        for alias in reversed(aliases)
        if alias in by_alias
    }
    for joint in map(Joint, np.unique(BODY_SCALE_BONES)):
        if joint.name not in by_joint:
            example = ALIASES_BY_JOINT[joint.name][0]
            raise InputError(f"has no joint for {joint.name}, such as {example}; see docs/formats.md")
    return by_joint


def _normalize_scale_and_up_axis(positions: dict[str, FloatArray]) -> dict[str, FloatArray]:
    """Convert to metres with y up."""
    bones = [positions[Joint(end).name] - positions[Joint(start).name] for start, end in BODY_SCALE_BONES]
    body_size = np.linalg.norm(bones, axis=2).mean(axis=1).sum() / 2
    if not body_size > 0:
        raise InputError("its bones have zero length")
    is_z_up = _is_z_up({joint: position / body_size for joint, position in positions.items()})
    rotation = Rotation.from_euler("x", -90 if is_z_up else 0, degrees=True)
    return {joint: rotation.apply(position) * ADULT_SIZE_M / body_size for joint, position in positions.items()}


def _is_z_up(positions: dict[str, FloatArray]) -> bool:
    """Return whether z, and not y, is up, given `[frames, 3]` positions in body sizes.

    A body that extends along each axis in some frames is bending or lying down. The floor then decides: the lowest
    joint stays at one height along the up axis. If it does so along both, the majority of the frames decides.
    """
    ankles = [positions[name] for name in ("AnkleLeft", "AnkleRight") if name in positions]
    body_vectors = positions["Head"] - np.mean(ankles or [positions["SpineBase"]], axis=0)
    z_up_fraction = np.mean(body_vectors[:, 2] > np.abs(body_vectors[:, :2]).max(axis=1))
    y_up_fraction = np.mean(body_vectors[:, 1] > np.abs(body_vectors[:, ::2]).max(axis=1))
    _, y_spread, z_spread = np.ptp(np.min(list(positions.values()), axis=0), axis=0)
    if ankles and min(y_up_fraction, z_up_fraction) > 0 and abs(y_spread - z_spread) > MAX_FLOOR_SPREAD_DIFFERENCE:
        return bool(z_spread < y_spread)
    return bool(z_up_fraction > y_up_fraction)
