"""The table-tennis player that a person controls with keys."""

from game.match import Match
from game.sources.puppets.keyboard import RECOIL_S, KeyboardPuppet
from game.sources.puppets.motions import STANCE
from game.sports.table_tennis.moves import CONTROLS, MOTIONS_FILE
from game.sports.table_tennis.player import compute_ball_offset_m
from game.sports.table_tennis.simulation import TableTennis
from game.sports.table_tennis.strokes import choose_stroke, start_stroke
from recognizer.rules import RETURNS
from recognizer.skeleton import Hand, mirror_name

STEP_M = 0.32


class KeyboardTableTennisPlayer(KeyboardPuppet[TableTennis]):
    """Draws the paddle back for the incoming ball by itself, so that a key press only starts the swing."""

    def __init__(self, hand: Hand) -> None:
        super().__init__(MOTIONS_FILE, CONTROLS, hand)
        self._prepared_stroke: str | None = None
        self._both_strokes_reach = False

    def choose_arm(self, control: str) -> str:
        return mirror_name(self.hand) if control == "toss" else self.hand

    def start_move(self, control: str, arm: str) -> float:
        contact_s = start_stroke(self.animator, self._get_move_name(control))
        if control == "toss":  # a stroke moves both arms, and would interrupt the toss
            self.arm_free_s[self.hand] = max(self.arm_free_s[self.hand], contact_s + RECOIL_S)
        return contact_s

    def update_posture(self, match: Match[TableTennis], player: int) -> None:
        state, held = match.sport.state, self.held_controls
        self.animator.step_to(STEP_M * (("step_right" in held) - ("step_left" in held)))
        offset_m = compute_ball_offset_m(state, player, self.hand)
        self._both_strokes_reach = state.is_high_ball or abs(offset_m) <= match.sport.tuning.reach.across_body_m
        if state.receiver != player:
            self._prepared_stroke = None
        elif not (self._prepared_stroke and self._both_strokes_reach):  # change sides only when necessary
            self._prepared_stroke = "smash" if state.is_high_ball else choose_stroke(offset_m)
        stroke = self._prepared_stroke
        self.animator.posture = f"{self._get_move_name(stroke)}_ready" if stroke else STANCE

    def _get_move_name(self, control: str) -> str:
        # When both strokes reach the ball, both keys play the prepared one, as the other would be late.
        if control in RETURNS and self._prepared_stroke and self._both_strokes_reach:
            control = self._prepared_stroke
        return f"{control}_chop" if control in RETURNS and "chop" in self.held_controls else control
