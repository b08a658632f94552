"""The presentation of boxing."""

from collections.abc import Sequence

from game.simulation import Cue, FinishCue
from game.sports.boxing.cues import BellCue, CountCue, KnockdownCue, PunchCue, RiseCue, TiredCue
from game.sports.boxing.punch import PunchResult, PunchTarget
from game.sports.boxing.simulation import Boxing
from game.sports.boxing.state import BoxingResult
from game.ui.scene.character.model import ART_DIRECTORY
from game.ui.scene.presentation import SportPresentation
from game.ui.sound import SoundEffect
from game.ui.sports.boxing.staging import STOPPAGE_DESCRIPTIONS, BoxingStaging
from game.ui.sports.boxing.venue import create_ring

HEAVY_PUNCH_STRENGTH = 0.7


def get_cue_sounds(cue: Cue) -> Sequence[SoundEffect]:
    """Return the sounds for a boxing cue, the primary one first."""
    match cue:
        case PunchCue(result=PunchResult.HIT, punch=punch):
            impact = SoundEffect.BODY_BLOW if punch.target is PunchTarget.BODY else SoundEffect.PUNCH
            is_heavy = cue.strength >= HEAVY_PUNCH_STRENGTH or punch.is_counter
            return [impact, SoundEffect.THUMP, SoundEffect.GASP] if is_heavy else [impact]
        case PunchCue(result=PunchResult.BLOCK):
            return [SoundEffect.BLOCK]
        case PunchCue(result=PunchResult.DODGE):
            return [SoundEffect.DODGE]
        case BellCue():
            return [SoundEffect.BELL]
        case KnockdownCue():
            return [SoundEffect.FALL, SoundEffect.CHEER]
        case CountCue():
            return [SoundEffect.COUNT]
        case RiseCue():
            return [SoundEffect.APPLAUSE]
        case TiredCue():
            return [SoundEffect.TIRED]
        case FinishCue():
            return [SoundEffect.LAST_BELL, SoundEffect.CHEER]
    return []


def describe_result(boxing: Boxing) -> str | None:
    """Return how the match was won, or None for a draw or an unfinished match."""
    result = boxing.state.result
    return "on points" if result is BoxingResult.DECISION else STOPPAGE_DESCRIPTIONS.get(result)


PRESENTATION = SportPresentation(
    staging=BoxingStaging,
    create_venue=create_ring,
    outfit_file=ART_DIRECTORY / "boxing.toml",
    get_cue_sounds=get_cue_sounds,
    describe_result=describe_result,
)
