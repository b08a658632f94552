"""The presentation of table tennis."""

from collections.abc import Sequence

from game.simulation import Cue
from game.sports.table_tennis.cues import (
    BounceCue,
    MissCue,
    NetCue,
    PickupCue,
    PointCue,
    ShotStyle,
    StrokeCue,
    TossCue,
)
from game.ui.scene.character.model import ART_DIRECTORY
from game.ui.scene.presentation import SportPresentation, get_default_cue_sounds
from game.ui.sound import SoundEffect
from game.ui.sports.table_tennis.staging import TableTennisStaging
from game.ui.sports.table_tennis.venue import create_hall


def get_cue_sounds(cue: Cue) -> Sequence[SoundEffect]:
    """Return the sounds for a table tennis cue, the primary one first."""
    match cue:
        case StrokeCue(style=ShotStyle.SMASH):
            return [SoundEffect.SMASH, SoundEffect.GASP]
        case StrokeCue():
            return [SoundEffect.PADDLE]
        case TossCue():
            return [SoundEffect.TOSS]
        case BounceCue():
            return [SoundEffect.BOUNCE]
        case NetCue():
            return [SoundEffect.NET]
        case MissCue():
            return [SoundEffect.MISS]
        case PointCue():
            return [SoundEffect.APPLAUSE]
        case PickupCue():
            return [SoundEffect.CLICK]
    return get_default_cue_sounds(cue)


PRESENTATION = SportPresentation(
    staging=TableTennisStaging,
    create_venue=create_hall,
    outfit_file=ART_DIRECTORY / "table-tennis.toml",
    get_cue_sounds=get_cue_sounds,
)
