"""Acclaim motion capture, as CMU and HDM05 publish it: an `.amc` motion beside its `.asf` skeleton."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from recognizer.clip import Clip
from recognizer.errors import InputError, make_file_error
from recognizer.formats.mocap import make_rotations, make_sensor_facing_clip, parse_floats
from recognizer.formats.text import MAX_MOCAP_BYTES, read_mocap_text
from recognizer.skeleton import FloatArray

AMC_RATE_HZ = 120  # the format stores no frame rate; `ReadOptions.rate_hz` overrides this usual one
INCH_M = 0.0254
SUPPORTED_CHANNELS = frozenset({"tx", "ty", "tz", "rx", "ry", "rz"})

# Each Kinect joint is the distal end of one ASF bone.
_BONE_BY_LIMB_JOINT = {
    **{"Shoulder": "clavicle", "Elbow": "humerus", "Wrist": "radius", "Hand": "hand"},
    **{"Hip": "hipjoint", "Knee": "femur", "Ankle": "tibia", "Foot": "foot"},
}
BONE_BY_JOINT = {
    **{"SpineBase": "root", "SpineMid": "lowerback", "SpineShoulder": "thorax", "Neck": "lowerneck", "Head": "head"},
    **{
        joint + side: side[0].lower() + bone
        for side in ("Left", "Right")
        for joint, bone in _BONE_BY_LIMB_JOINT.items()
    },
}


class AsfBone(NamedTuple):
    """One bone of an ASF skeleton.

    Attributes:
        parent: The parent bone's name; empty for the root.
        rest_vector: `[3]` from its start to its end in the rest pose, in the file's length unit.
        axes: The orientation of the local axes about which it rotates.
        channels: Its degrees of freedom, such as `rx`, in the order of the AMC columns.
    """

    parent: str
    rest_vector: FloatArray
    axes: Rotation
    channels: list[str]


class AsfSkeleton(NamedTuple):
    """The bones by name, each after its parent, and the file's length unit in metres."""

    bones: dict[str, AsfBone]
    unit_m: float


class AmcMotion(NamedTuple):
    """The motion of each bone, by bone name.

    Attributes:
        rotations: `[frames]` rotations about the bone's local axes.
        endpoints_m: `[frames, 3]` world positions of the bone's distal end.
    """

    rotations: dict[str, Rotation]
    endpoints_m: dict[str, FloatArray]


def read_amc(path: Path, max_bytes: int = MAX_MOCAP_BYTES) -> Clip:
    """Read an AMC motion as a one-player clip. The subject is the name of its skeleton file.

    Raises:
        InputError: If the motion or skeleton is missing, invalid, or larger than `max_bytes`.
    """
    endpoints_m = read_motion(path, max_bytes).endpoints_m
    try:
        positions_m = {joint: endpoints_m[bone] for joint, bone in BONE_BY_JOINT.items()}
        return make_sensor_facing_clip(path, positions_m, 1 / AMC_RATE_HZ, subject=_find_skeleton_file(path).stem)
    except KeyError as error:
        raise make_file_error(path, f"its skeleton has no bone {error}. Bones must have CMU's names.") from error
    except InputError as error:
        raise make_file_error(path, error) from error


def read_motion(path: Path, max_bytes: int = MAX_MOCAP_BYTES) -> AmcMotion:
    """Read an AMC file and its skeleton, and compute the motion of every bone.

    Raises:
        InputError: If the motion or skeleton is missing, invalid, or larger than `max_bytes`.
    """
    text = read_mocap_text(path, max_bytes)
    skeleton = _read_skeleton(_find_skeleton_file(path), max_bytes)
    try:
        radians_per_unit = 1.0 if re.search(r"^:RADIANS", text, re.MULTILINE | re.IGNORECASE) else np.pi / 180
        return _compute_forward_kinematics(skeleton, _parse_channels(text, skeleton), radians_per_unit)
    except InputError as error:
        raise make_file_error(path, error) from error


def _find_skeleton_file(path: Path) -> Path:
    """Return `13.asf` for `13_18.amc`, or else the only ASF file in the same directory."""
    candidates = [sibling for sibling in path.parent.glob("[!.]*") if sibling.suffix.lower() == ".asf"]
    matches = [sibling for sibling in candidates if f"{path.stem}_".lower().startswith(f"{sibling.stem}_".lower())]
    if not matches and len(candidates) != 1:
        raise make_file_error(path, f"has no skeleton. Put {path.stem.rsplit('_', 1)[0]}.asf in the same directory.")
    return max(matches or candidates, key=lambda candidate: len(candidate.stem))


def _read_skeleton(path: Path, max_bytes: int) -> AsfSkeleton:
    text = re.sub(r"#.*", "", read_mocap_text(path, max_bytes)).lower()
    parts = re.split(r"^\s*:(\w+)", text, flags=re.MULTILINE)
    try:
        return _parse_skeleton(dict(zip(parts[1::2], parts[2::2], strict=True)))
    except (KeyError, IndexError, ValueError, ZeroDivisionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise make_file_error(path, f"is not a valid ASF skeleton: {cause}") from error


def _parse_fields(text: str) -> dict[str, list[str]]:
    """Map the first token of each line to the remaining tokens."""
    return {tokens[0]: tokens[1:] for tokens in map(str.split, text.splitlines()) if tokens}


def _parse_skeleton(sections: dict[str, str]) -> AsfSkeleton:
    units, root = _parse_fields(sections["units"]), _parse_fields(sections["root"])

    def parse_axes(angles: list[str], order: str) -> Rotation:
        return Rotation.from_euler(order, parse_floats(angles, "axis", 3), degrees=units.get("angle") != ["rad"])

    blocks = map(_parse_fields, re.findall(r"\bbegin\b(.*?)\bend\b", sections["bonedata"], re.DOTALL))
    block_by_name = {block["name"][0]: block for block in blocks}
    children_by_parent = _parse_fields(sections["hierarchy"])
    bones = {"root": AsfBone("", np.zeros(3), parse_axes(root["orientation"], root["axis"][0]), root["order"])}
    queue = ["root"]
    for parent in queue:
        for name in children_by_parent.pop(parent, []):
            block = block_by_name.pop(name)
            direction = np.array(parse_floats(block["direction"], f"the direction of {name}", 3))
            rest_vector = direction * parse_floats(block["length"], f"the length of {name}", 1)
            axes = parse_axes(block["axis"][:3], block["axis"][3])
            bones[name] = AsfBone(parent, rest_vector, axes, block.get("dof", []))
            queue.append(name)
    for name, bone in bones.items():
        if len(SUPPORTED_CHANNELS.intersection(bone.channels)) < len(bone.channels):
            raise ValueError(f"bone {name} has unsupported or duplicate channels ({' '.join(bone.channels)})")
    return AsfSkeleton(bones, INCH_M / parse_floats(units["length"], "the length unit", 1)[0])


def _parse_channels(text: str, skeleton: AsfSkeleton) -> dict[str, FloatArray]:
    """Return the `[frames, channels]` values of each bone."""
    rows = defaultdict(list)
    frame_count = 0
    for line_number, line in enumerate(text.lower().splitlines(), 1):
        name, *tokens = line.split() or ["#"]
        if name.isdigit() and not tokens:
            frame_count += 1
        elif name in skeleton.bones:
            rows[name].append(parse_floats(tokens, f"line {line_number}", len(skeleton.bones[name].channels)))
        elif name[0] not in "#:":
            raise InputError(f"line {line_number} names {name[:40]!r}, which is not a bone of its skeleton")
    if not frame_count:
        raise InputError("has no frames")
    for name, bone in skeleton.bones.items():
        if bone.channels and len(rows[name]) != frame_count:
            raise InputError(f"is truncated or corrupt: bone {name} is in {len(rows[name])} of {frame_count} frames")
    return {
        name: np.array(rows[name] if bone.channels else [[]] * frame_count) for name, bone in skeleton.bones.items()
    }


def _compute_forward_kinematics(
    skeleton: AsfSkeleton, channel_values: dict[str, FloatArray], radians_per_unit: float
) -> AmcMotion:
    motion = AmcMotion({}, {})
    world_rotations = {"": Rotation.identity()}
    for name, bone in skeleton.bones.items():
        values = channel_values[name]
        columns = dict(zip(bone.channels, values.T, strict=True))
        rotation_mask = [channel[0] == "r" for channel in bone.channels]
        axis_order = "".join(channel[1] for channel in bone.channels if channel[0] == "r")
        motion.rotations[name] = make_rotations(axis_order, values[:, rotation_mask] * radians_per_unit)
        world_rotations[name] = world_rotations[bone.parent] * bone.axes * motion.rotations[name] * bone.axes.inv()
        translation = np.stack([columns.get(f"t{axis}", np.zeros(len(values))) for axis in "xyz"], axis=1)
        offset = world_rotations[bone.parent].apply(translation) + world_rotations[name].apply(bone.rest_vector)
        motion.endpoints_m[name] = motion.endpoints_m.get(bone.parent, 0) + skeleton.unit_m * offset
    return motion
