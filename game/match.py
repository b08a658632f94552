"""A match: a deterministic function of its setup, frames and commands."""

import math
from collections import Counter
from typing import Any, Generic, Literal, NamedTuple, TypeAlias

from game.frames import MAX_FRAME_GAP_S, PLAYER_COUNT, Frame
from game.match_setup import MatchSetup
from game.simulation import MISSING_HAND_TIMEOUT_S, SportT_co, Tick
from recognizer.events import Detections, FrameEvents
from recognizer.pipeline import Recognizer
from recognizer.skeleton import RATE_HZ, Hand, Joint, TrackingState

ABSENCE_TIMEOUT_S = 0.5  # how long play continues without a player
WRIST_BY_HAND: dict[Hand, Joint] = {"left": Joint.WristLeft, "right": Joint.WristRight}

CommandName: TypeAlias = Literal["pause", "resume", "left_hand", "right_hand"]


class Command(NamedTuple):
    """A request that takes effect between two frames. `player` matters only for a change of hand."""

    name: CommandName
    player: int = 0


class Match(Generic[SportT_co]):
    """Passes each frame through the recognizer, the interaction rules and the sport.

    `game.sports.create_match` builds one for a registered sport.

    Args:
        setup: The players, tuning and seed.
        sport: A new simulation for `setup`.

    Attributes:
        findings: Every segment and interaction so far.
        frame: The latest raw frame.
        time_s: The match clock, which stops during a pause and never decreases.
        duration_s: The time spanned by the frames so far, pauses included.
        paused: Whether a `pause` command is in effect.
        missing_players: The absent players for whom the match is waiting.
    """

    def __init__(self, setup: MatchSetup, sport: SportT_co) -> None:
        self.setup = setup
        self.sport = sport
        streams = [player.model.stream(player.hand) for player in setup.players]
        # Files are validated when they are read, and nothing that a player or a sensor does may stop a match.
        self._hand_tracked_s = [dict.fromkeys(WRIST_BY_HAND, 0.0) for _ in range(PLAYER_COUNT)]
        self.recognizer = Recognizer(streams, sport.rules, auto_expect=not sport.gives_windows, validate_input=False)
        self.findings = Detections([], [])
        self.frame: Frame | None = None
        self.time_s = 0.0
        self.duration_s = 0.0
        self.paused = False
        self.missing_players: tuple[int, ...] = ()
        self._last_seen_s = [0.0] * PLAYER_COUNT

    @property
    def hands(self) -> list[Hand]:
        """Each player's current playing hand."""
        return [stream.hand for stream in self.recognizer.streams]

    @property
    def halted(self) -> bool:
        """Whether the clock is stopped, by a pause or by an absent player."""
        return self.paused or bool(self.missing_players)

    @property
    def finished(self) -> bool:
        """Whether the match accepts no more frames. A practice match never finishes."""
        return self.sport.finished and not self.setup.practice

    def apply_command(self, command: Command) -> None:
        """Pause, resume, or change a player's playing hand."""
        if command.name in ("pause", "resume"):
            self.paused = command.name == "pause"
        else:
            self._set_hand(command.player, "left" if command.name == "left_hand" else "right")

    def process_frame(self, frame: Frame) -> None:
        """Advance by one frame. A halt, or a gap in `frame.time_s`, ends every active segment."""
        step_s = frame.time_s - self.frame.time_s if self.frame else 0.0
        is_continuous = self.frame is None or 0 < step_s <= MAX_FRAME_GAP_S
        self.frame = frame
        self.duration_s += max(step_s, 0.0)
        self._update_missing_players(frame)
        is_halted = self.halted
        if is_halted or not is_continuous:
            self._update_sport(self.recognizer.end_segments(self.time_s))
        if not is_halted:
            self.time_s += step_s if is_continuous else 1 / RATE_HZ
            self._update_tracked_hands(frame)
            self._update_sport(self.recognizer.step(self.time_s, frame.joints, frame.states, frame.floor))

    def get_summary(self) -> dict[str, Any]:
        """Return the JSON object that headless commands print and recordings store."""
        counts = Counter(interaction.name for interaction in self.findings.interactions)
        return {
            "sport": self.setup.sport,
            "seconds": round(self.duration_s, 1),
            "score": list(self.sport.score),
            "winner": self.sport.winner,
            "counts": dict(sorted(counts.items())),
        }

    def _set_hand(self, player: int, hand: Hand) -> None:
        self.recognizer.streams[player].hand = hand

    def _update_missing_players(self, frame: Frame) -> None:
        joint_x = frame.joints[:, :, 0]
        for player, is_present in enumerate((joint_x == joint_x).any(axis=1).tolist()):  # false only for NaN
            if is_present:
                self._last_seen_s[player] = self.duration_s
        self.missing_players = tuple(
            player for player, seen_s in enumerate(self._last_seen_s) if self.duration_s - seen_s > ABSENCE_TIMEOUT_S
        )

    def _update_tracked_hands(self, frame: Frame) -> None:
        for player, tracked_s in enumerate(self._hand_tracked_s):
            for hand, wrist in WRIST_BY_HAND.items():
                is_tracked = frame.states is None or frame.states.item(player, wrist) == TrackingState.TRACKED
                if is_tracked and not math.isnan(frame.joints.item(player, wrist, 0)):
                    tracked_s[hand] = self.time_s

    def _update_sport(self, events: FrameEvents) -> None:
        if self.finished:
            return
        self.findings.segments.extend(events.started)
        self.findings.interactions.extend(events.interactions)
        recognizer = self.recognizer
        poses = [stream.pose for stream in recognizer.streams]
        missing_hands = [
            [hand for hand, time_s in tracked_s.items() if self.time_s - time_s > MISSING_HAND_TIMEOUT_S]
            for tracked_s in self._hand_tracked_s
        ]
        self.sport.update(
            Tick(
                self.time_s,
                poses,
                self.hands,
                events,
                recognizer.active_segments,
                recognizer.rule_engine,
                self._set_hand,
                missing_hands,
            )
        )
