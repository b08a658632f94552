"""The computer boxer."""

from random import Random
from typing import NamedTuple

from game.match import Match
from game.sources.puppets.animator import Animator
from game.sources.puppets.delay import DelayBuffer
from game.sources.puppets.motions import STANCE
from game.sports.boxing.moves import DUCK_S, MOTIONS_FILE
from game.sports.boxing.simulation import Boxing
from game.sports.boxing.state import BoxingStage
from game.sports.boxing.tuning import BoxerBehavior, BoxerLevel
from game.sports.boxing.windup import WindUpDetector
from recognizer.rules import PUNCHES
from recognizer.skeleton import FloatArray, Hand, mirror_name

RANDOM_PUNCHES = ("jab", "jab", "jab", "hook", "hook", "uppercut", "body")  # repeated by weight


class BoxingObservation(NamedTuple):
    """The part of a match that the screen shows to one boxer."""

    is_fighting: bool
    is_down: bool
    stamina: float
    is_charged: bool
    opponent_is_punching: bool
    opponent_is_guarding: bool
    opponent_is_ducking: bool
    opponent_aims_low: bool


def observe_match(match: Match[Boxing], player: int, opponent_is_winding_up: bool = False) -> BoxingObservation:
    """Return what `player` can see. A wind-up counts as a punch."""
    state = match.sport.state
    boxer, opponent = state.boxers[player], state.boxers[1 - player]
    has_active_punch = any((1 - player, punch) in match.recognizer.active_segments for punch in PUNCHES)
    return BoxingObservation(
        is_fighting=state.stage is BoxingStage.FIGHT and not match.halted,
        is_down=boxer.is_down,
        stamina=boxer.stamina,
        is_charged=boxer.charge >= 1,
        opponent_is_punching=opponent_is_winding_up or has_active_punch,
        opponent_is_guarding=opponent.is_guarding,
        opponent_is_ducking=opponent.is_ducking,
        opponent_aims_low=opponent.aims_low,
    )


class ComputerBoxer:
    """A `Puppet` that throws combinations at openings, rests when low on stamina, and defends when attacked.

    A punch lands within any reaction time, so without wind-up detection it blocks only the punches that follow.
    """

    def __init__(self, level: BoxerLevel, behavior: BoxerBehavior, rng: Random, hand: Hand) -> None:
        self._level, self._behavior, self._rng = level, behavior, rng
        self._animator = Animator(MOTIONS_FILE, hand)
        self._observations = DelayBuffer[BoxingObservation](level.reaction_s)
        self._windup_detector = WindUpDetector() if level.detects_windups else None
        self._last_arm: str = hand
        self._remaining_punch_count = 0
        self._busy_until_s = 0.0
        self._defend_until_s = 0.0
        self._next_attack_s = 0.0
        self._opponent_was_punching = False
        self._defends_after_attack = False

    def generate_pose(self, match: Match[Boxing], player: int) -> FloatArray:
        detector, animator = self._windup_detector, self._animator
        opponent_pose = match.recognizer.streams[1 - player].pose
        is_winding_up = detector is not None and detector.process_pose(match.time_s, opponent_pose)
        observation = self._observations.push_sample(observe_match(match, player, is_winding_up))
        if not observation.is_fighting:
            animator.posture = "guard" if observation.is_down else STANCE
            self._remaining_punch_count = 0
            self._next_attack_s = animator.time_s + self._rng.uniform(0, self._level.pause_s[1])
        elif animator.time_s >= self._busy_until_s:
            self._choose_action(observation, animator.time_s)
        return animator.advance_frame(player)

    def _choose_action(self, observation: BoxingObservation, time_s: float) -> None:
        level = self._level
        is_new_attack = observation.opponent_is_punching and not self._opponent_was_punching
        self._opponent_was_punching = observation.opponent_is_punching
        is_defending = time_s < self._defend_until_s
        if self._remaining_punch_count:
            self._throw_punch(observation, windup_s=None)
        elif self._defends_after_attack:
            self._defends_after_attack = False
            self._start_defense(observation, time_s)
        elif observation.stamina < level.min_attack_stamina * self._behavior.exhausted_fraction:
            self._animator.posture, self._defend_until_s = STANCE, 0.0
        elif observation.is_charged and is_defending and not observation.opponent_is_punching:
            self._start_combination(observation, windup_s=None)
        elif is_new_attack and self._rng.random() < level.defend_probability:
            self._start_defense(observation, time_s)
        elif not is_defending:
            self._animator.posture = STANCE
            if observation.stamina >= level.min_attack_stamina and time_s >= self._next_attack_s:
                self._start_combination(observation, level.windup_s)

    def _start_combination(self, observation: BoxingObservation, windup_s: float | None) -> None:
        self._animator.posture, self._defend_until_s = STANCE, 0.0
        self._remaining_punch_count = self._rng.randint(*self._level.combination_length)
        self._throw_punch(observation, windup_s)

    def _throw_punch(self, observation: BoxingObservation, windup_s: float | None) -> None:
        level, rng = self._level, self._rng
        self._last_arm = mirror_name(self._last_arm)
        move = f"{self._choose_punch(observation)}_{self._last_arm}"
        self._busy_until_s = self._animator.start_move(move, windup_s, level.tempo) + self._behavior.follow_up_s
        self._remaining_punch_count -= 1
        if not self._remaining_punch_count:
            self._next_attack_s = self._busy_until_s + rng.uniform(*level.pause_s)
            self._defends_after_attack = rng.random() < level.defend_after_attack_probability

    def _choose_punch(self, observation: BoxingObservation) -> str:
        if self._rng.random() < self._level.best_choice_probability:
            if observation.opponent_is_guarding:
                return "body"
            if observation.opponent_is_ducking:
                return "uppercut"
        return self._rng.choice(RANDOM_PUNCHES)

    def _start_defense(self, observation: BoxingObservation, time_s: float) -> None:
        level, animator = self._level, self._animator
        if animator.posture == "duck":
            return
        duck_probability = level.best_choice_probability if observation.opponent_aims_low else level.duck_probability
        if self._rng.random() < duck_probability:
            animator.posture, self._defend_until_s = "duck", time_s + DUCK_S
        else:
            animator.posture, self._defend_until_s = "guard", time_s + self._rng.uniform(*self._behavior.defense_s)
