"""The schema of `assets/table-tennis.toml`, which documents each key."""

from msgspec import field

from assets import ASSET_DIRECTORY
from game.sports.tuning import Bounds, Count, Number, Positive, PositiveCount, TuningTable, read_tuning


class GameTuning(TuningTable, frozen=True):
    """The `[game]` table."""

    points_to_win: PositiveCount = field(name="points")
    winning_margin: PositiveCount = field(name="win_by")
    serves_per_turn: PositiveCount = field(name="serves_each")
    countdown_s: Number
    between_points_s: Number


class BallTuning(TuningTable, frozen=True):
    """The `[ball]` table."""

    gravity_m_per_s2: Positive
    spin_gravity_factor: Number = field(name="spin_pull")
    spin_pace_factor: Number = field(name="spin_kick")
    horizontal_restitution: Number = field(name="bounce_keeps_pace")
    vertical_restitution: Number = field(name="bounce_keeps_rise")
    net_restitution: Number = field(name="net_keeps")


class PickupTuning(TuningTable, frozen=True):
    """The `[pickup]` table."""

    min_height_arms: Number = field(name="above_arms")
    hold_s: Number = field(name="held_s")


class FootworkTuning(TuningTable, frozen=True):
    """The `[footwork]` table."""

    court_m_per_arm: Positive
    max_offset_m: Number = field(name="furthest_m")
    recenter_s: Positive = field(name="recentre_s")


class ReachTuning(TuningTable, frozen=True):
    """The `[reach]` table."""

    contact_distance_m: Number = field(name="contact_m")
    min_height_m: Number = field(name="lowest_m")
    smash_height_m: Number = field(name="high_m")
    tolerance_s: Number
    max_early_s: Number = field(name="earliest_s")
    intent_window_s: Number = field(name="meant_within_s")
    max_contact_delay_s: Number = field(name="carried_s")
    stretch_m: Bounds
    across_body_m: Number


class SwingTuning(TuningTable, frozen=True):
    """The `[swing]` table."""

    speed_arms_per_s: Bounds
    rise_for_spin: Bounds
    full_angle_s: Positive
    full_angle_deviation: Positive = field(name="full_angle_swerve")
    incoming_pace_factor: Number = field(name="borrowed_pace")
    direction_learning_rate: Number = field(name="habit_rate")
    min_smash_pace: Number = field(name="smash_pace")
    camera_speed_factor: Positive


class ServeTuning(TuningTable, frozen=True):
    """The `[serve]` table."""

    lift_arms: Number
    lift_window_s: Number = field(name="lift_within_s")
    airborne_s: tuple[Number, Positive] = field(name="aloft_s")
    toss_height_m: Number = field(name="toss_from_m")
    toss_offset_m: Number = field(name="toss_aside_m")
    toss_gravity_factor: Positive = field(name="toss_gravity_share")
    first_bounce_m: Number
    flight_s: tuple[Positive, Positive] = field(name="to_second_bounce_s")
    aim_factor: Number = field(name="aim_share")


class ShotTuning(TuningTable, frozen=True):
    """The `[shot]` table."""

    flight_s: tuple[Positive, Positive] = field(name="to_bounce_s")
    depth_m: Bounds
    smash_flight_s: Positive = field(name="smash_s")
    flight_s_per_strain: Number = field(name="strain_lob_s")
    max_flight_s: Number = field(name="longest_s")
    max_width_m: Number = field(name="widest_m")
    clearance_m: Number


class ShotErrorTuning(TuningTable, frozen=True):
    """The `[errors]` table."""

    scatter_by_pace: Bounds
    scatter_per_strain: Number = field(name="scatter_by_strain")
    drop_per_strain: Number = field(name="droop_by_strain")
    spin_deflection_m_per_s: Number = field(name="spin_kick_m_per_s")
    timing_error_s: Bounds = field(name="mistimed_s")
    strain_per_incoming_pace: Number = field(name="strain_by_met_pace")
    strain_per_stretch: Number = field(name="strain_by_stretch")
    air_swing_window_s: Number = field(name="air_swings_within_s")
    free_air_swing_count: Count = field(name="free_air_swings")
    strain_per_air_swing: Number = field(name="strain_by_air_swing")
    max_smash_strain: Number = field(name="smash_under_strain")
    max_strain: Number = field(name="most_strain")


class TableTennisLevel(TuningTable, frozen=True):
    """One level of the computer player, such as `[computer.easy]`."""

    reaction_s: Number
    timing_deviation_s: Number = field(name="timing_s")
    position_deviation_m: Number = field(name="placing_m")
    step_m_per_s: Number
    tempo: Bounds
    angle_fraction: Number = field(name="angles")
    chop_probability: Number = field(name="chops")
    smash_probability: Number = field(name="smashes")


class TableTennisBehavior(TuningTable, frozen=True):
    """The `[computer.habits]` table, which applies at every level."""

    toss_delay_s: Bounds = field(name="before_toss_s")
    toss_to_serve_s: Number
    ball_offset_m: Number = field(name="ball_aside_m")


class ComputerTableTennisTuning(TuningTable, frozen=True):
    """The `[computer]` table."""

    easy: TableTennisLevel
    medium: TableTennisLevel
    hard: TableTennisLevel
    behavior: TableTennisBehavior = field(name="habits")


class TableTennisTuning(TuningTable, frozen=True):
    """The whole file."""

    game: GameTuning
    ball: BallTuning
    pickup: PickupTuning
    footwork: FootworkTuning
    reach: ReachTuning
    swing: SwingTuning
    serve: ServeTuning
    shot: ShotTuning
    errors: ShotErrorTuning
    computer: ComputerTableTennisTuning


DEFAULT_TUNING = read_tuning(ASSET_DIRECTORY / "table-tennis.toml", TableTennisTuning)
