"""How a sport describes its tutorial, and how a player's progress through a step is tracked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from game.match import Match
from game.sources.puppets import Script
from game.sports.motion_history import MotionHistory
from recognizer.events import Segment
from recognizer.skeleton import Hand


class TutorialStep(NamedTuple):
    """One move that the tutorial teaches.

    Attributes:
        title: The step's heading.
        instruction: How to perform the move, for a player at a sensor.
        explanation: What the move is for.
        script: What the coach performs.
        controls: The names of the controls to show to a keyboard player.
        goals: What completes the step: names of actions, or goals from the sport's `detect_tutorial_goals`.
    """

    title: str
    instruction: str
    explanation: str
    script: Script
    controls: tuple[str, ...]
    goals: frozenset[str]


class TutorialProgress:
    """The goals that one player has achieved since a tutorial step began.

    Args:
        match: The practice match.
        player: The player's index.
        detect_goals: The sport's `detect_tutorial_goals`.

    Attributes:
        achieved: The name of each action that has peaked, and each goal that `detect_goals` has returned.
        history: The player's recent movement.
        start_x: The x of the hips when the player was first seen, in metres.
    """

    def __init__(self, match: Match, player: int, detect_goals: GoalDetector | None = None) -> None:
        self.achieved: set[str] = set()
        self.history = MotionHistory()
        self.start_x: float | None = None
        self._match, self._player, self._detect_goals = match, player, detect_goals
        self._counted_segments = set(match.findings.segments)

    @property
    def hand(self) -> Hand:
        """The player's playing hand."""
        return self._match.hands[self._player]

    def observe_frame(self) -> None:
        """Update `achieved` from the match's latest frame."""
        match = self._match
        self.history.add_pose(match.time_s, match.recognizer.streams[self._player].pose)
        if self.start_x is None:
            self.start_x = self.history.hips_x
        peaked = [
            segment
            for segment in match.findings.segments
            if segment.player == self._player and segment.peak_s is not None and segment not in self._counted_segments
        ]
        self._counted_segments.update(peaked)
        self.achieved.update(segment.action for segment in peaked)
        if self._detect_goals:
            self.achieved.update(self._detect_goals(self, peaked))


# Takes a player's progress and their segments that have just peaked, and returns the goals achieved on this frame.
GoalDetector: TypeAlias = Callable[[TutorialProgress, Sequence[Segment]], Iterable[str]]
