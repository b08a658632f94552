"""The schema of `assets/boxing.toml`, which documents each key."""

from msgspec import field

from assets import ASSET_DIRECTORY
from game.sports.tuning import Bounds, Number, Positive, PositiveCount, TuningTable, read_tuning


class RoundTuning(TuningTable, frozen=True):
    """The `[rounds]` table."""

    count: PositiveCount
    length_s: Number
    countdown_s: Number
    rest_s: Positive
    rest_health_gain: Number = field(name="rest_heals")


class PunchKindTuning(TuningTable, frozen=True):
    """One entry of the `[kinds]` table."""

    damage: Number
    stamina_cost: Number
    speed_arms_per_s: Bounds


class PunchKindsTuning(TuningTable, frozen=True):
    """The `[kinds]` table."""

    straight: PunchKindTuning
    hook: PunchKindTuning
    uppercut: PunchKindTuning


class PunchTuning(TuningTable, frozen=True):
    """The `[punch]` table."""

    body_shot_max_height_arms: Number = field(name="body_below_arms")
    power_factor: Bounds = field(name="by_power")
    vigor_factor: Bounds = field(name="by_vigour")
    defender_vigor_factor: Bounds = field(name="by_victims_vigour")
    body_factor: Number = field(name="to_body")
    heavy_damage: Positive


class StaminaTuning(TuningTable, frozen=True):
    """The `[stamina]` table."""

    vigor_bounds: Bounds = field(name="fading")
    tired_threshold: Number = field(name="tired")
    recovery_per_s: Number
    recovery_delay_s: Number = field(name="recovers_after_s")
    guard_cost_per_s: Number
    duck_cost_per_s: Number
    cost_per_body_damage: Number = field(name="lost_per_body_damage")


class CounterpunchTuning(TuningTable, frozen=True):
    """The `[counter]` table."""

    charge_per_block: Number = field(name="per_block")
    charge_per_dodge: Number = field(name="per_dodge")
    damage_factor: Number


class KnockdownTuning(TuningTable, frozen=True):
    """The `[knockdown]` table."""

    count_interval_s: Positive = field(name="count_s")
    rise_s: Positive
    rise_s_per_damage: Number
    health_factor: Number = field(name="health_kept")
    tko_knockdown_count: PositiveCount = field(name="tko_at")


class BoxerLevel(TuningTable, frozen=True):
    """One level of the computer boxer, such as `[computer.easy]`."""

    reaction_s: Number
    windup_s: Number = field(name="tell_s")
    pause_s: Bounds
    combination_length: tuple[PositiveCount, PositiveCount] = field(name="combination")
    tempo: Positive
    min_attack_stamina: Number = field(name="reserve")
    best_choice_probability: Number = field(name="reads")
    defend_probability: Number = field(name="covers")
    defend_after_attack_probability: Number = field(name="wary")
    duck_probability: Number = field(name="ducks")
    detects_windups: bool = field(name="reads_wind_ups")


class BoxerBehavior(TuningTable, frozen=True):
    """The `[computer.habits]` table, which applies at every level."""

    defense_s: Bounds = field(name="defence_s")
    exhausted_fraction: Number = field(name="spent")
    follow_up_s: Number


class ComputerBoxerTuning(TuningTable, frozen=True):
    """The `[computer]` table."""

    easy: BoxerLevel
    medium: BoxerLevel
    hard: BoxerLevel
    behavior: BoxerBehavior = field(name="habits")


class BoxingTuning(TuningTable, frozen=True):
    """The whole file."""

    rounds: RoundTuning
    kinds: PunchKindsTuning
    punch: PunchTuning
    stamina: StaminaTuning
    counter: CounterpunchTuning
    knockdown: KnockdownTuning
    computer: ComputerBoxerTuning


DEFAULT_TUNING = read_tuning(ASSET_DIRECTORY / "boxing.toml", BoxingTuning)
