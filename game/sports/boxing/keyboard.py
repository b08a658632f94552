"""The boxer that a person controls with keys."""

import math

from game.match import Match
from game.sources.puppets.keyboard import RECOIL_S, KeyboardPuppet
from game.sources.puppets.motions import STANCE
from game.sports.boxing.moves import CONTROLS, DUCK_S, MOTIONS_FILE
from game.sports.boxing.simulation import Boxing
from recognizer.skeleton import Hand, mirror_name


class KeyboardBoxer(KeyboardPuppet[Boxing]):
    """Jabs with the chosen arm, and throws other punches with the arm that is free first."""

    def __init__(self, hand: Hand) -> None:
        super().__init__(MOTIONS_FILE, CONTROLS, hand)
        self._duck_end_s = -math.inf

    def press_control(self, control: str) -> None:
        if control != "duck":
            super().press_control(control)
        elif self.animator.time_s >= self._duck_end_s + RECOIL_S:
            self._duck_end_s = self.animator.time_s + DUCK_S

    def choose_arm(self, control: str) -> str:
        if control in ("left", "right"):
            return control
        return min((self.hand, mirror_name(self.hand)), key=self.arm_free_s.__getitem__)

    def start_move(self, control: str, arm: str) -> float:
        self._duck_end_s = min(self._duck_end_s, self.animator.time_s)
        contact_s = self.animator.start_move(f"{'jab' if control == arm else control}_{arm}")
        other_arm = mirror_name(arm)  # it waits for the contact, as two arms that extend together are not punches
        self.arm_free_s[other_arm] = max(self.arm_free_s[other_arm], contact_s)
        return contact_s

    def update_posture(self, match: Match[Boxing], player: int) -> None:
        animator = self.animator
        if animator.time_s < self._duck_end_s:
            animator.posture = "duck"
        elif "guard" in self.held_controls and animator.time_s >= self.contact_s:
            animator.posture = "guard"
        else:
            animator.posture = STANCE
