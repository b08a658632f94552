"""G3D's two XML documents: a frame of skeletons, and a list of action points."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from recognizer.errors import InputError, make_file_error
from recognizer.formats.text import read_limited_bytes
from recognizer.formats.validation import resolve_joint_names
from recognizer.skeleton import JOINT_BY_NAME, JOINT_COUNT, V1_NAMES, FloatArray, IntArray, Joint, TrackingState

MAX_FILE_BYTES = 4 * 2**20
SLOT_COUNT = 6
STATE_NAMES = ("NotTracked", "Inferred", "Tracked")  # indexed by `TrackingState`
IRREGULAR_G3D_NAMES = {"forehand": "TennisSwingForehand", "backhand": "TennisSwingBackhand", "serve": "TennisServe"}
XML_NAMESPACES = 'xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'


class G3dSkeleton(NamedTuple):
    """One tracked skeleton: its tracking id, `[25, 3]` joints in metres and `[25]` tracking states."""

    tracking_id: int
    joints: FloatArray
    states: IntArray


class ActionPoint(NamedTuple):
    """A G3D label.

    Attributes:
        g3d_name: The action in G3D's spelling, such as `PunchRight`.
        frame_number: The number in the frame's file name.
        player: An extension for two-player exports; None in published takes, which have one player.
    """

    g3d_name: str
    frame_number: int
    player: int | None = None


def encode_action_name(action: str) -> str:
    """Convert an action name such as `punch_right` to G3D's `PunchRight`."""
    pascal_case = "".join(word.capitalize() for word in re.findall(r"[^\W_]+", action))
    return IRREGULAR_G3D_NAMES.get(action) or pascal_case or "Other"


def decode_action_name(g3d_name: str) -> str:
    """Convert a G3D name such as `PunchRight` to the action name `punch_right`."""
    irregular_actions = (action for action, name in IRREGULAR_G3D_NAMES.items() if name == g3d_name)
    return next(irregular_actions, re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", g3d_name).lower())


def read_skeletons(path: Path, max_bytes: int) -> list[G3dSkeleton]:
    """Read the tracked skeletons of one frame.

    Raises:
        InputError: If the file is unreadable, invalid, or larger than `max_bytes`.
    """
    slots = _read_document(path, "ArrayOfSkeleton", max_bytes).findall("Skeleton")
    try:
        if len(slots) > SLOT_COUNT:
            raise InputError(f"has {len(slots)} skeletons, expected at most {SLOT_COUNT}")
        return [_parse_skeleton(slot) for slot in slots if _get_child_text(slot, "TrackingState") == "Tracked"]
    except ValueError as error:
        raise make_file_error(path, error) from error


def read_action_points(path: Path, max_bytes: int) -> list[ActionPoint]:
    """Read a file of action points.

    Raises:
        InputError: If the file is unreadable, invalid, or larger than `max_bytes`.
    """
    elements = _read_document(path, "ArrayOfActionPoint", max_bytes).findall("ActionPoint")
    try:
        return list(map(_parse_action_point, elements))
    except ValueError as error:
        raise make_file_error(path, error) from error


def format_frame_xml(joints: FloatArray, states: IntArray) -> str:
    """Format one frame. Player `i` has slot `i` and tracking id `i + 1`.

    Args:
        joints: `[players, 25, 3]` in metres.
        states: `[players, 25]` tracking states.
    """
    slots = [_format_slot(player + 1, joints[player], states[player]) for player in range(len(joints))]
    return _format_document("ArrayOfSkeleton", slots + [_format_empty_slot()] * (SLOT_COUNT - len(slots)))


def format_action_points_xml(points: Iterable[ActionPoint]) -> str:
    """Format a file of action points."""
    lines = []
    for name, frame_number, player in points:
        player_xml = "" if player is None else f"<Player>{player}</Player>"
        lines.append(f"  <ActionPoint><Action>{name}</Action><Frame>{frame_number}</Frame>{player_xml}</ActionPoint>")
    return _format_document("ArrayOfActionPoint", lines)


def _read_document(path: Path, root_tag: str, max_bytes: int) -> Element:
    def reject_doctype(*_: object) -> None:
        raise InputError("has a DOCTYPE, which G3D does not use and whose entities can expand without limit")

    data = read_limited_bytes(path, max_bytes)
    builder = TreeBuilder()
    parser = expat.ParserCreate()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = reject_doctype
    parser.buffer_text = True
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError) as error:
        raise make_file_error(path, f"is truncated, corrupt or not XML ({error})") from error
    except ValueError as error:
        raise make_file_error(path, error) from error
    if (root := builder.close()).tag != root_tag:
        raise make_file_error(path, f"the root element is <{root.tag}>, expected G3D's <{root_tag}>")
    return root


def _get_child(element: Element, tag: str) -> Element:
    if (child := element.find(tag)) is None:
        raise InputError(f"a <{element.tag}> has no <{tag}>")
    return child


def _get_child_text(element: Element, tag: str) -> str:
    if not (text := (_get_child(element, tag).text or "").strip()):
        raise InputError(f"a <{tag}> is empty")
    return text


def _parse_child_integer(element: Element, tag: str) -> int:
    if not re.fullmatch(r"-?\d{1,20}", text := _get_child_text(element, tag)):
        raise InputError(f"<{tag}> must be an integer, got {text[:30]!r}")
    return int(text)


def _parse_action_point(element: Element) -> ActionPoint:
    return ActionPoint(
        _get_child_text(element, "Action"),
        _parse_child_integer(element, "Frame"),
        None if element.find("Player") is None else _parse_child_integer(element, "Player"),
    )


def _parse_position(joint: Element) -> list[float]:
    position = _get_child(joint, "Position")
    return [float(_get_child_text(position, axis)) for axis in "XYZ"]


def _parse_skeleton(slot: Element) -> G3dSkeleton:
    elements = _get_child(slot, "Joints").findall("Joint")
    joint_indices = resolve_joint_names([_get_child_text(element, "JointType") for element in elements])
    state_names = [_get_child_text(element, "TrackingState") for element in elements]
    if unknown := set(state_names).difference(STATE_NAMES):
        raise InputError(f"a joint's <TrackingState> must be one of {', '.join(STATE_NAMES)}, got {min(unknown)!r}")
    joints = np.full((JOINT_COUNT, 3), np.nan, np.float32)
    states = np.zeros(JOINT_COUNT, np.uint8)
    with np.errstate(over="ignore"):
        joints[joint_indices] = list(map(_parse_position, elements))
    states[joint_indices] = [STATE_NAMES.index(name) for name in state_names]
    joints[~joints.any(axis=1) & (states == TrackingState.NOT_TRACKED)] = np.nan
    return G3dSkeleton(_parse_child_integer(slot, "TrackingId"), joints, states)


def _format_document(root_tag: str, lines: Sequence[str]) -> str:
    declaration = '<?xml version="1.0" encoding="utf-8"?>'
    return "\n".join([declaration, f"<{root_tag} {XML_NAMESPACES}>", *lines, f"</{root_tag}>\n"])


def _format_position(position: Sequence[float]) -> str:
    # Nine significant digits round-trip a float32 exactly.
    return "<Position><X>{:.9g}</X><Y>{:.9g}</Y><Z>{:.9g}</Z></Position>".format(*position)


def _format_skeleton(state_name: str, tracking_id: int, position: Sequence[float], joints_xml: str = "") -> str:
    tracking_xml = f"<TrackingState>{state_name}</TrackingState><TrackingId>{tracking_id}</TrackingId>"
    body_xml = _format_position(position) + joints_xml
    return f"  <Skeleton>{tracking_xml}{body_xml}<ClippedEdges>None</ClippedEdges></Skeleton>"


def _format_empty_slot() -> str:
    return _format_skeleton("NotTracked", 0, (0, 0, 0))


def _format_slot(tracking_id: int, joints: FloatArray, states: IntArray) -> str:
    finite_mask = np.asarray(np.isfinite(joints).all(axis=1))
    if not finite_mask.any():
        return _format_empty_slot()
    positions = np.where(finite_mask[:, None], joints, 0).tolist()
    state_values = np.where(finite_mask, states, 0).tolist()
    lines = "".join(
        f"    <Joint>{_format_position(positions[JOINT_BY_NAME[name]])}<JointType>{name}</JointType>"
        f"<TrackingState>{STATE_NAMES[state_values[JOINT_BY_NAME[name]]]}</TrackingState></Joint>\n"
        for name in V1_NAMES
    )
    return _format_skeleton("Tracked", tracking_id, positions[Joint.SpineBase], f"<Joints>\n{lines}  </Joints>")
