"""Calibration (the "warm-up"): prompts for repetitions of each move and labels the recorded motion."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from game.annotation.repetitions import UNCERTAINTY_MARGIN_S, find_repetitions
from game.frames import MAX_FRAME_GAP_S, Frame
from game.sports.calibration import CalibrationMove
from recognizer.clip import Clip, Label, ModelKind
from recognizer.skeleton import JOINT_COUNT, Hand, Joint, TrackingState

REPETITION_COUNT = 5
PROMPT_DELAY_S = 1.2  # for reading the prompt and finishing the previous move; these frames are discarded
FOLLOW_THROUGH_S = 0.5  # recorded after the last repetition
MOVE_TIMEOUT_S = 15.0
DETECTION_INTERVAL_FRAMES = 4


class CalibrationSession:
    """Collects one labeled clip for each move, at the player's own pace.

    Time is taken from the frames, and does not advance while the player is untracked.

    Args:
        moves: The moves to prompt for, in order; must not be empty.
        player_name: Stored as the subject of each clip.
        hand: The player's dominant hand.
        model_kind: The kind of the sensor's poses, stored in each clip.

    Attributes:
        clips: A one-player clip for each move of which a repetition was found.
        missed_moves: The moves that timed out with no repetition.
        repetition_count: Repetitions of the current move so far, at most `REPETITION_COUNT`.
        is_wrong_hand: Whether most repetitions of the current move were made with the other hand.
        move_elapsed_s: Tracked time since the prompt for the current move.
    """

    def __init__(
        self,
        moves: Sequence[CalibrationMove],
        player_name: str,
        hand: Hand = "right",
        model_kind: ModelKind = "skeleton",
    ) -> None:
        self.moves = moves
        self.hand = hand
        self.clips: list[Clip] = []
        self.missed_moves: list[CalibrationMove] = []
        self.repetition_count = 0
        self.is_wrong_hand = False
        self.move_elapsed_s = 0.0
        self._player_name = player_name
        self._model_kind = model_kind
        self._frames: list[Frame] = []
        self._previous_time_s: float | None = None

    @property
    def finished_move_count(self) -> int:
        """The number of moves that were recorded or that timed out."""
        return len(self.clips) + len(self.missed_moves)

    @property
    def is_finished(self) -> bool:
        """Whether every move was recorded or timed out."""
        return self.finished_move_count == len(self.moves)

    @property
    def current_move(self) -> CalibrationMove:
        """The move being prompted for, or the last move once the session is finished."""
        return self.moves[min(self.finished_move_count, len(self.moves) - 1)]

    @property
    def is_capturing(self) -> bool:
        """Whether frames are being recorded, which starts `PROMPT_DELAY_S` after each prompt."""
        return not self.is_finished and self.move_elapsed_s >= PROMPT_DELAY_S

    def process_frame(self, frame: Frame, player: int) -> None:
        """Record the skeleton of `player` in `frame`, and go to the next move if the current one is complete."""
        step_s = 0.0 if self._previous_time_s is None else frame.time_s - self._previous_time_s
        self._previous_time_s = frame.time_s
        if self.is_finished or not 0 < step_s <= MAX_FRAME_GAP_S or np.isnan(frame.joints[player, Joint.SpineBase, 0]):
            return
        self.move_elapsed_s += step_s
        if not self.is_capturing:
            return
        states = np.full(JOINT_COUNT, TrackingState.TRACKED, np.uint8) if frame.states is None else frame.states[player]
        floor = np.zeros(4, np.float32) if frame.floor is None else frame.floor
        self._frames.append(Frame(self.move_elapsed_s, frame.joints[player], states, floor))
        if len(self._frames) % DETECTION_INTERVAL_FRAMES == 0:
            self._detect_repetitions()

    def _detect_repetitions(self) -> None:
        clip, move = self._make_clip(), self.current_move
        labels, uncertain_spans = find_repetitions(clip, move)
        wrong_hand_peaks_s = _find_wrong_hand_peaks(clip, move, labels)
        uncertain_spans += [
            (peak_s - UNCERTAINTY_MARGIN_S, peak_s + UNCERTAINTY_MARGIN_S) for peak_s in wrong_hand_peaks_s
        ]
        self.is_wrong_hand = len(wrong_hand_peaks_s) > len(labels)
        self.repetition_count = min(len(labels), REPETITION_COUNT)
        last_end_s = max((label.end_s or label.peak_s for label in labels), default=0.0)
        is_complete = self.repetition_count == REPETITION_COUNT and self.move_elapsed_s > last_end_s + FOLLOW_THROUGH_S
        if not is_complete and self.move_elapsed_s <= MOVE_TIMEOUT_S:
            return
        if labels:
            ignored_spans = (*uncertain_spans, *self._get_boundary_spans(last_end_s))
            self.clips.append(replace(clip, labels=tuple(labels), scored=move.scored, ignore=ignored_spans))
        else:
            self.missed_moves.append(move)
        self._frames, self.move_elapsed_s, self.repetition_count, self.is_wrong_hand = [], 0.0, 0, False

    def _make_clip(self) -> Clip:
        time_s, joints, states, floor = map(np.array, zip(*self._frames, strict=True))
        name = f"{self._player_name}'s {self.current_move.title.lower()}"
        clip = Clip(time_s, joints[:, None], states[:, None], floor, name, hands=(self.hand, self.hand))
        return replace(clip, subject=self._player_name, model_kind=self._model_kind)

    def _get_boundary_spans(self, last_end_s: float) -> list[tuple[float, float]]:
        """Return the spans at both ends of the capture, where a truncated repetition cannot be detected."""
        tail_start_s = max(last_end_s + UNCERTAINTY_MARGIN_S, self.move_elapsed_s - UNCERTAINTY_MARGIN_S)
        return [(PROMPT_DELAY_S, PROMPT_DELAY_S + UNCERTAINTY_MARGIN_S), (tail_start_s, self.move_elapsed_s)]


def _find_wrong_hand_peaks(clip: Clip, move: CalibrationMove, labels: Sequence[Label]) -> list[float]:
    """Return the peak times of the other hand's repetitions that coincide with none of `labels`."""
    if move.opposite_pattern is None:
        return []
    peaks_s = (label.peak_s for label in find_repetitions(clip, move, move.opposite_pattern).labels)
    return [peak_s for peak_s in peaks_s if all(abs(peak_s - label.peak_s) > UNCERTAINTY_MARGIN_S for label in labels)]
