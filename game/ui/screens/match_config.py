"""The choices made in the menus, and the match loop built from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import randrange
from typing import Literal, TypeAlias

from game.demo import PUPPET_NAMES
from game.frames import Frame
from game.loop import MatchLoop
from game.match_setup import MatchSetup, Player
from game.names import get_guest_name
from game.profiles import load_profile_model
from game.sources.base import FrameSource, Puppet
from game.sources.fixed_rate import FixedRateSource
from game.sports import LEVELS, create_match, get_sport
from game.ui.screen_stack import ScreenStack
from recognizer.clip import ModelKind
from recognizer.protocols import Model
from recognizer.skeleton import Hand

ControlKind: TypeAlias = Literal["sensor", "keyboard", "computer"]

SEED_COUNT = 2**30


@dataclass
class PlayerConfig:
    """The lobby's choices for one player.

    Attributes:
        control: What moves the player.
        level: One of `LEVELS`. Applies to the computer only.
        profile: A profile name, or None for a guest.
        hand: The playing hand.
        win_count: Matches won since either player last changed.
    """

    control: ControlKind
    level: str = LEVELS[0]
    profile: str | None = None
    hand: Hand = "right"
    win_count: int = 0


class StackFrameSource:
    """A `FrameSource` of the frames that the screen stack polled during the current time step."""

    finished = False

    def __init__(self, stack: ScreenStack) -> None:
        self._stack = stack

    def poll_frames(self, elapsed_s: float) -> Sequence[Frame]:
        return self._stack.frames


@dataclass
class MatchConfig:
    """The sport and the players of the next match. The menus share one instance and modify it.

    Attributes:
        sport: Name of a registered sport.
        players: The two players, from the left of the screen.
        model_overrides: Models by sport name, to use instead of shipped models and profiles.
    """

    sport: str
    players: list[PlayerConfig]
    model_overrides: Mapping[str, Model] = field(default_factory=dict)

    @property
    def sensor_players(self) -> tuple[int, ...]:
        """Indices of the players at the sensor."""
        return self._find_players("sensor")

    @property
    def keyboard_players(self) -> tuple[int, ...]:
        """Indices of the players at the keyboard."""
        return self._find_players("keyboard")

    @property
    def human_players(self) -> tuple[int, ...]:
        """Indices of the players at the sensor or the keyboard."""
        return self._find_players("sensor", "keyboard")

    def get_player_name(self, player: int) -> str:
        """Return the display name of `player`."""
        config = self.players[player]
        if config.control == "computer":
            return "Computer" if self.human_players else PUPPET_NAMES[player]
        return config.profile or get_guest_name(player)

    def reset_win_counts(self) -> None:
        """Set both win counts to 0."""
        for config in self.players:
            config.win_count = 0

    def create_loop(self, stack: ScreenStack, practice: bool = False) -> MatchLoop:
        """Create a match loop with a random seed.

        Args:
            stack: Supplies the settings and the sensor's frames.
            practice: See `MatchSetup.practice`.

        Raises:
            InputError: If a player's profile cannot be loaded.
        """
        seed = randrange(SEED_COUNT)
        first, second = (self._create_player(player, stack.model_kind) for player in range(len(self.players)))
        override = self.model_overrides.get(self.sport)
        if override and not any(player.model is override for player in (first, second)):
            stack.show_toast(f"--model is a {override.model_kind} model, which suits nobody here, so it is not used.")
        setup = MatchSetup(
            self.sport,
            (first, second),
            get_sport(self.sport).default_tuning,
            seed,
            timing_offset_s=stack.settings.timing_offset_ms / 1000,
            practice=practice,
        )
        source: FrameSource = StackFrameSource(stack) if self.sensor_players else FixedRateSource()
        puppets = {player: self._create_puppet(player, seed) for player in self._find_players("keyboard", "computer")}
        return MatchLoop(create_match(setup), source, puppets)

    def _find_players(self, *controls: ControlKind) -> tuple[int, ...]:
        return tuple(player for player, config in enumerate(self.players) if config.control in controls)

    def _create_player(self, player: int, sensor_model_kind: ModelKind) -> Player:
        config = self.players[player]
        is_puppet = config.control != "sensor"
        model_kind: ModelKind = "skeleton" if is_puppet else sensor_model_kind
        return Player(
            self.get_player_name(player), self._load_model(config, model_kind), config.hand, is_puppet, model_kind
        )

    def _load_model(self, config: PlayerConfig, model_kind: ModelKind) -> Model:
        sport, override = get_sport(self.sport), self.model_overrides.get(self.sport)
        if override and sport.accepts_model(override, model_kind):
            return override
        # A profile's model is adapted to its owner's body, so it does not apply to a keyboard puppet.
        if config.profile and config.control == "sensor":
            return load_profile_model(config.profile, self.sport, model_kind)
        return sport.load_model(model_kind)

    def _create_puppet(self, player: int, seed: int) -> Puppet:
        sport, config = get_sport(self.sport), self.players[player]
        if config.control == "keyboard":
            return sport.create_keyboard_puppet(config.hand)
        return sport.create_computer_puppet(config.level, 2 * seed + player, config.hand)
