"""The base class that turns a match's state and cues into cameras, characters, effects and a HUD."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Generic, NamedTuple

import numpy as np
import pygame

from game.frames import PLAYER_COUNT
from game.match import Match
from game.simulation import Cue, FinishCue, SportT
from game.ui.scene.character.animations import apply_result_animation
from game.ui.scene.character.character import Character
from game.ui.scene.character.model import Appearance, Mood
from game.ui.scene.character.smoothing import PoseSmoother
from game.ui.scene.hud.canvas import HudCanvas
from game.ui.scene.hud.scoreboard import draw_scoreboard
from game.ui.scene.markers import EventMarker
from game.ui.scene.render.camera import CameraPose
from game.ui.scene.render.primitives import CapsuleArray
from game.ui.scene.snapshots import Snapshot, SnapshotBuffer
from recognizer.skeleton import FloatArray

FACING_SIGNS = (1, -1)  # the sign of z in each player's forward direction, and of x to their right
DEFAULT_SEPARATION_M = 1.6
ANTICIPATION_S = 0.12  # how long before a cue the animation that leads to it starts
BLINK_INTERVALS_S = (3.7, 4.3)  # per player
BLINK_DURATION_S = 0.12
RESULT_DELAY_S = 0.6  # from the finish to the result animation
BASE_EXCITEMENT = 0.04
EXCITEMENT_DECAY_S = 3.0


class RenderList(NamedTuple):
    """The dynamic contents of the scene at one time.

    Attributes:
        characters: Indexed by player.
        props: Drawn after the characters, which therefore never occlude them.
        markers: Drawn last, in 2D.
        impacts: Per player, the intensity in [0, 1] of the camera shake and the damage vignette.
    """

    characters: Sequence[Character] = ()
    props: Sequence[CapsuleArray] = ()
    markers: Sequence[EventMarker] = ()
    impacts: Sequence[float] = (0.0, 0.0)


class Staging(Generic[SportT]):
    """Presents one match, without modifying it.

    The defaults show two characters facing each other under a scoreboard; a sport overrides what it needs. Player 0
    stands at negative z and faces +z. A `time_s` parameter is the displayed time on the match clock, which lags the
    match by up to a frame, jumps back for a replay, and continues past the finish.

    `__init__` calls `compute_positions` and `compute_ball_position`, so a subclass sets the attributes that they use
    before it calls `super().__init__`.

    Args:
        match: The match to present.
        outfit_file: The characters' outfit.

    Attributes:
        behind_camera: The view from behind a right-handed player 0; the other player views are derived from it.
        side_camera: The spectator's view, with player 0 on the left as on the scoreboard.
        close_camera: The view for cutaways, the slow-motion replay and the celebration.
        snapshots: Recent states and cues.
    """

    behind_camera: ClassVar[CameraPose] = CameraPose((0.9, 2.0, -2.8), (-0.1, 1.2, 0.8), 2.0, 2.4)
    side_camera: ClassVar[CameraPose] = CameraPose((3.4, 1.75, 0), (0, 1.1, 0), 3.6, 2.7)
    close_camera: ClassVar[CameraPose] = CameraPose((3.2, 1.2, 0), (0, 1.0, 0), 4.4, 2.85)

    def __init__(self, match: Match[SportT], outfit_file: Path) -> None:
        self.match = match
        self._outfit_file = outfit_file
        self._smoothers = [PoseSmoother() for _ in range(PLAYER_COUNT)]
        self.snapshots = SnapshotBuffer(match.sport.cues, self._create_snapshot(0.0))

    # Methods for a sport to override

    def compute_positions(self, poses: Sequence[FloatArray], elapsed_s: float) -> FloatArray:
        """Return the players' world positions `[2, 3]` for a new snapshot.

        Args:
            poses: Each player's latest joints `[25, 3]`; NaN while not tracked.
            elapsed_s: Match time since the previous call; 0 on the first.
        """
        return np.array([(0, 0, -sign * DEFAULT_SEPARATION_M / 2) for sign in FACING_SIGNS])

    def compute_ball_position(self) -> FloatArray | None:
        """Return the ball's world position `[3]` for a new snapshot, or None if no ball is in play."""
        return None

    def build_render_list(self, time_s: float) -> RenderList:
        """Return everything dynamic to draw at `time_s`."""
        snapshot = self.snapshots.interpolate_snapshot(time_s)
        characters = (self.create_character(player, snapshot, time_s) for player in range(PLAYER_COUNT))
        return RenderList([self.animate_result(character, time_s) for character in characters])

    def draw_hud(self, surface: pygame.Surface, player_rects: Mapping[int, pygame.Rect], time_s: float) -> None:
        """Draw the HUD over the scene.

        Args:
            surface: The whole window.
            player_rects: By player, the region of `surface` for messages to that player.
            time_s: The displayed time.
        """
        draw_scoreboard(HudCanvas(surface), self.match)

    def get_cue_excitement(self, cue: Cue) -> float:
        """Return the fraction of the crowd that `cue` brings to its feet at full strength."""
        return 0.0

    def is_cutaway(self, time_s: float) -> bool:
        """Return whether `close_camera` replaces the other views at `time_s`."""
        return False

    def find_highlight(self) -> tuple[float, float] | None:
        """Return the start and end times of the finished match's slow-motion replay, or None for no replay."""
        return None

    def format_verdict(self) -> str:
        """Return the line below the winner's name in the celebration."""
        score = self.match.sport.score
        return f"{max(score)} – {min(score)}"

    # Helpers for those overrides

    def get_appearance(self, player: int, time_s: float, mood: Mood | None = None) -> Appearance:
        """Return the appearance of `player` at `time_s`. Without a `mood`, the face is calm and blinks periodically."""
        if mood is None:
            mood = Mood.BLINKING if (time_s + 1) % BLINK_INTERVALS_S[player] < BLINK_DURATION_S else Mood.CALM
        return Appearance(player, self._outfit_file, self.match.hands[player], mood)

    def create_character(self, player: int, snapshot: Snapshot, time_s: float, mood: Mood | None = None) -> Character:
        """Return the character of `player` as in `snapshot`, facing along the z axis toward the opponent's side."""
        appearance = self.get_appearance(player, time_s, mood)
        return Character(appearance, snapshot.postures[player], snapshot.positions[player], player * math.pi)

    def animate_result(self, character: Character, time_s: float) -> Character:
        """Apply the result animation if the match has finished, since tracked frames stop at the finish."""
        finish = self.snapshots.find_latest_cue(time_s, FinishCue)
        if finish is None or (age_s := time_s - finish.time_s - RESULT_DELAY_S) < 0:
            return character
        has_won = finish.player in (character.appearance.player, None)
        return apply_result_animation(character, has_won, age_s, self.close_camera.eye)

    # Methods for `MatchView`

    def capture_snapshot(self) -> None:
        """Add the match's current state to `snapshots` if the match clock has advanced."""
        if (elapsed_s := self.match.time_s - self.snapshots.end_s) > 0:
            self.snapshots.add_snapshot(self._create_snapshot(elapsed_s))

    def get_player_camera(self, player: int) -> CameraPose:
        """Return the view from behind `player`, mirrored for a left-hander."""
        is_right_handed = self.match.setup.players[player].hand == "right"
        pose = self.behind_camera if is_right_handed else self.behind_camera.mirror_x()
        return pose.rotate_half_turn() if player else pose

    def compute_excitement(self, time_s: float) -> float:
        """Return the fraction of the crowd that is cheering at `time_s`; it can exceed 1."""
        if self.snapshots.find_latest_cue(time_s, FinishCue):
            return 1.0
        return BASE_EXCITEMENT + sum(
            self.get_cue_excitement(cue) * cue.strength * (1 - age_s / EXCITEMENT_DECAY_S)
            for cue, age_s in self.snapshots.find_recent_cues(Cue, time_s, EXCITEMENT_DECAY_S)
        )

    def _create_snapshot(self, elapsed_s: float) -> Snapshot:
        poses = [stream.pose for stream in self.match.recognizer.streams]
        postures = [
            smoother.smooth_pose(pose, elapsed_s) for smoother, pose in zip(self._smoothers, poses, strict=True)
        ]
        positions = self.compute_positions(poses, elapsed_s)
        return Snapshot(self.match.time_s, np.array(postures), positions, self.compute_ball_position())
