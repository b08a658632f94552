"""The schema and values of `assets/room.toml`, which documents each field."""

from pathlib import Path

import msgspec

from assets import ASSET_DIRECTORY
from recognizer.errors import make_file_error


class _RoomTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A TOML table in which an unknown key is an error."""


class AssociationTuning(_RoomTable, frozen=True):
    """Limits for associating bodies with existing tracks."""

    track_timeout_s: float
    max_jump_m: float
    max_speed_m_per_s: float
    id_change_radius_m: float
    id_change_timeout_s: float
    max_outage_s: float


class TrackTuning(_RoomTable, frozen=True):
    """Thresholds for classifying one track."""

    frozen_timeout_s: float
    confidence_window_s: float
    torso_range_m: tuple[float, float]
    shoulder_range_m: tuple[float, float]
    min_motion_m: float
    min_motion_s: float
    velocity_window_s: float
    min_walking_speed_m_per_s: float
    max_sitting_slope: float
    join_hold_s: float
    one_hand_margin: float
    history_frame_count: int


class IdentityTuning(_RoomTable, frozen=True):
    """Thresholds for following a player across tracks."""

    max_reacquire_difference: float
    min_swap_difference: float
    max_swap_match_difference: float
    reacquire_radius_m: float
    reacquire_timeout_s: float
    play_radius_m: float
    min_stationary_s: float
    min_co_visible_s: float
    max_co_visible_tracks: int
    sample_interval_s: float
    max_sample_count: int
    crossing_radius_m: float
    crossing_timeout_s: float
    absence_timeout_s: float


class GuidanceTuning(_RoomTable, frozen=True):
    """Limits of the play space."""

    min_distance_m: float
    max_distance_m: float
    camera_distance_range_m: tuple[float, float]
    camera_edge_margin_m: float
    field_of_view_degrees: tuple[float, float]
    edge_margin_m: float
    min_separation_m: float
    hysteresis_m: float
    debounce_s: float


class RoomTuning(_RoomTable, frozen=True):
    """All tables of the file."""

    association: AssociationTuning
    track: TrackTuning
    identity: IdentityTuning
    guidance: GuidanceTuning


def load_room_tuning(path: Path) -> RoomTuning:
    """Read and validate a room tuning file.

    Raises:
        InputError: If `path` is not valid TOML, or has a missing, unknown or mistyped field.
    """
    try:
        return msgspec.toml.decode(path.read_bytes(), type=RoomTuning)
    except msgspec.DecodeError as error:
        raise make_file_error(path, error) from error


_TUNING = load_room_tuning(ASSET_DIRECTORY / "room.toml")

ASSOCIATION_TUNING = _TUNING.association
TRACK_TUNING = _TUNING.track
IDENTITY_TUNING = _TUNING.identity
GUIDANCE_TUNING = _TUNING.guidance
