"""The puppet that a person controls with keys."""

from collections.abc import Sequence
from pathlib import Path
from typing import Generic

from game.match import Match
from game.simulation import SportT
from game.sources.puppets import Control
from game.sources.puppets.animator import Animator
from game.sources.puppets.motions import STANCE
from recognizer.skeleton import FloatArray, Hand

RECOIL_S = 0.3  # from a move's contact until the same arm can start another


class KeyboardPuppet(Generic[SportT]):
    """A `Puppet` that queues key presses and starts each one's move when its arm is free.

    By default a control plays the move of the same name, and a held control holds the posture of the same name. A
    sport changes that by overriding `choose_arm`, `start_move` and `update_posture`.

    Args:
        motions_file: The sport's postures and moves.
        controls: The sport's controls.
        hand: The playing hand.

    Attributes:
        held_controls: The names of the held controls whose keys are down.
        arm_free_s: When each arm can start a move, on the animator's clock.
        contact_s: The contact time of the latest move, on the animator's clock.
    """

    def __init__(self, motions_file: Path, controls: Sequence[Control], hand: Hand = "right") -> None:
        self.hand = hand
        self.animator = Animator(motions_file, hand)
        self.held_controls: set[str] = set()
        self.arm_free_s = {"left": 0.0, "right": 0.0}
        self.contact_s = 0.0
        self._controls = {control.name: control for control in controls}
        self._queued_controls: list[str] = []

    def press_control(self, control: str) -> None:
        """Handle a key press for the control of this name. An unknown name is ignored."""
        if control not in self._controls:
            return
        if self._controls[control].held:
            self.held_controls.add(control)
        elif control not in self._queued_controls:
            self._queued_controls.append(control)

    def release_control(self, control: str) -> None:
        """Handle a key release for the control of this name."""
        self.held_controls.discard(control)

    def generate_pose(self, match: Match[SportT], player: int) -> FloatArray:
        # A press for a busy arm stays queued, so that a quick double jab is two punches.
        self._queued_controls = [control for control in self._queued_controls if not self._try_start(control)]
        self.update_posture(match, player)
        return self.animator.advance_frame(player)

    def choose_arm(self, control: str) -> str:
        """Return the arm, `left` or `right`, that performs `control`."""
        return self.hand

    def start_move(self, control: str, arm: str) -> float:
        """Start the move for `control` with `arm`, and return its contact time on the animator's clock."""
        return self.animator.start_move(control)

    def update_posture(self, match: Match[SportT], player: int) -> None:
        """Set the animator's posture and position for this frame."""
        self.animator.posture = min(self.held_controls, default=STANCE)

    def _try_start(self, control: str) -> bool:
        arm = self.choose_arm(control)
        if self.animator.time_s < self.arm_free_s[arm]:
            return False
        self.contact_s = self.start_move(control, arm)
        self.arm_free_s[arm] = self.contact_s + RECOIL_S
        return True
