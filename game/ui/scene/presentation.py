"""The description of how a sport looks and sounds."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

from game.simulation import Cue, FinishCue, SportT
from game.sports import get_sport
from game.ui.scene.character.model import DEFAULT_OUTFIT_FILE
from game.ui.scene.staging import Staging
from game.ui.scene.venues.venue import Venue, create_default_venue
from game.ui.sound import SoundEffect


def get_default_cue_sounds(cue: Cue) -> Sequence[SoundEffect]:
    """Return a fanfare and a cheer for a `FinishCue`, and no sound for any other cue."""
    return (SoundEffect.FANFARE, SoundEffect.CHEER) if isinstance(cue, FinishCue) else ()


@dataclass(frozen=True, eq=False, kw_only=True)
class SportPresentation(Generic[SportT]):
    """Everything that the UI needs to show one sport. `SportPresentation()` works for any sport.

    Attributes:
        staging: Instantiated per match to place the cameras, animate the characters and draw the HUD.
        create_venue: Builds the scenery, on the first access to `venue`.
        outfit_file: The parts that the characters wear, in the format of `assets/art/character.toml`.
        get_cue_sounds: Returns the sounds for a cue. A slow-motion replay plays only the first.
        describe_result: Returns how the match was won, such as "by knockout", for the results screen; None omits it.
    """

    staging: type[Staging[SportT]] = Staging
    create_venue: Callable[[], Venue] = create_default_venue
    outfit_file: Path = DEFAULT_OUTFIT_FILE
    get_cue_sounds: Callable[[Cue], Sequence[SoundEffect]] = get_default_cue_sounds
    describe_result: Callable[[SportT], str | None] = lambda sport: None

    @cached_property
    def venue(self) -> Venue:
        """The scenery, shared by every match of the sport."""
        return self.create_venue()


def load_presentation(sport: str) -> SportPresentation[Any]:
    """Import and return the object that the `SportDefinition.presentation` of `sport` refers to.

    Args:
        sport: The name of a registered sport.

    Raises:
        InputError: If `sport` is not registered.
    """
    return pkgutil.resolve_name(get_sport(sport).presentation)
