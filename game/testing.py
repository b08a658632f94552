"""Headless replay tests: load or build a clip, play it, and assert on the result. See docs/testing.md."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import game.sources.camera.video_format  # noqa: F401  (registers the format)
from game.loop import MatchLoop
from game.match import Match
from game.match_setup import MatchSetup, Player
from game.sources.replay import ReplaySource
from game.sports import create_match, get_sport
from game.sports.model_selection import select_clip_models
from recognizer.clip import CAMERA_KIND, Clip
from recognizer.formats import read_clip
from recognizer.formats.players import get_player_model_kinds
from recognizer.protocols import Model
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, Hand, TrackingState

DITHER_M = 1e-4  # the recognizer skips a frame that exactly repeats the previous one


@dataclass(frozen=True)
class ReplayResult:
    """The outcome of `play`. `match.findings` has every segment and interaction, with its times."""

    match: Match

    def actions(self, player: int | None = None) -> list[str]:
        """Return the names of the actions of `player`, or of both players, in order of announcement."""
        return [segment.action for segment in self.match.findings.segments if player in (None, segment.player)]

    def interactions(self, player: int | None = None) -> list[str]:
        """Return the names of the interactions in which `player`, or either, acted first, in order of announcement."""
        return [event.name for event in self.match.findings.interactions if player in (None, event.player)]

    @property
    def score(self) -> tuple[int, int]:
        """Both players' scores."""
        first, second = self.match.sport.score
        return first, second

    @property
    def summary(self) -> Mapping[str, Any]:
        """The JSON object that `replay --headless` prints."""
        return self.match.get_summary()


def load(path: Path | str) -> Clip:
    """Read the skeleton file or video at `path`, in any supported format.

    Raises:
        InputError: If the file cannot be read as one clip.
    """
    return read_clip(path)


def puppet(sport: str, script: Iterable[tuple[float, str]], seconds: float, hand: Hand = "right") -> Clip:
    """Animate a one-player clip at 30 Hz.

    Args:
        sport: The sport whose moves `script` names.
        script: The start time in seconds and the name of each move.
        seconds: The clip's duration.
        hand: The playing hand.

    Raises:
        InputError: If `sport` or a move is unknown.
    """
    joints = get_sport(sport).perform_script(script, seconds, hand)
    return Clip(np.arange(len(joints)) / RATE_HZ, joints[:, None], name="puppet", hands=(hand, hand))


def side_by_side(first: Clip, second: Clip, delay_s: float = 0.0) -> Clip:
    """Combine the first players of two clips into a two-player clip at 30 Hz.

    If either is a camera clip, so is the result, and a skeleton beside it is marked as a puppet.

    Args:
        first: Player 0.
        second: Player 1.
        delay_s: How much later `second` starts; negative for earlier. Outside their own clip, a player holds its
            first or last pose.
    """
    start_times_s = (max(-delay_s, 0.0), max(delay_s, 0.0))
    duration_s = max(start_times_s[0] + first.duration_s, start_times_s[1] + second.duration_s)
    time_s = np.arange(round(duration_s * RATE_HZ) + 1) / RATE_HZ
    dither = DITHER_M * np.sin(time_s, dtype=np.float32)[:, None, None]
    kinds = [get_player_model_kinds(clip)[0] for clip in (first, second)]
    columns, states = [], np.full((len(time_s), 2, JOINT_COUNT), TrackingState.TRACKED, np.uint8)
    for player, (clip, start_s) in enumerate(zip((first, second), start_times_s, strict=True)):
        indices = np.interp(time_s - start_s, clip.time_s - clip.time_s[0], np.arange(len(clip.time_s)))
        resampled = clip.select_frames(indices.round().astype(int))
        joints = resampled.joints[:, 0]
        columns.append(joints * (1 + dither) if kinds[player] == CAMERA_KIND else joints + dither)  # scaling keeps rays
        if kinds[player] == CAMERA_KIND and resampled.states is not None:
            states[:, player] = resampled.states[:, 0]
    hands = (first.hands[0], second.hands[0])
    pair = Clip(time_s, np.stack(columns, axis=1), name=f"{first.name} and {second.name}", hands=hands)
    if CAMERA_KIND not in kinds:
        return pair
    puppet_indices = [player for player, kind in enumerate(kinds) if kind == "skeleton"]
    return replace(pair, states=states, extra={"puppets": puppet_indices}, model_kind=CAMERA_KIND)


def play(clip: Clip, sport: str, model: Model | None = None, seed: int = 0) -> ReplayResult:
    """Play `clip` through the game's match loop, with no countdown.

    Args:
        clip: Two players.
        sport: The name of a registered sport.
        model: Replaces the sport's own model for the kind of `clip`.
        seed: Seeds the simulation.

    Raises:
        InputError: If `clip` does not have two players, `sport` is unknown, or `model` is of the wrong kind.
    """
    definition, source = get_sport(sport), ReplaySource(clip)
    models, kinds = select_clip_models(definition, clip, model), get_player_model_kinds(clip)
    first, second = (
        Player(f"Player {index + 1}", models[index], hand, model_kind=kinds[index])
        for index, hand in enumerate(clip.hands)
    )
    match = create_match(MatchSetup(sport, (first, second), definition.default_tuning, seed, countdown=False))
    return ReplayResult(MatchLoop(match, source).run_to_end())
