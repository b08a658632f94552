"""Matches between two puppets."""

from collections.abc import Sequence
from typing import Any

from game.loop import MatchLoop
from game.match_setup import MatchSetup, Player
from game.sources.base import Puppet
from game.sources.fixed_rate import FixedRateSource
from game.sports import create_match, get_sport
from recognizer.protocols import Model
from recognizer.skeleton import Hand

PUPPET_NAMES = ("Red", "Blue")
DEMO_LEVEL = "medium"


def create_puppet_loop(
    sport: str,
    puppets: Sequence[Puppet[Any]],
    seed: int = 0,
    model: Model | None = None,
    hands: Sequence[Hand] = ("right", "right"),
) -> MatchLoop:
    """Create a match of `sport` between two of its `puppets`, with the sport's own model unless `model` is given."""
    definition = get_sport(sport)
    model = model or definition.load_model()
    first, second = (Player(name, model, hand, puppet=True) for name, hand in zip(PUPPET_NAMES, hands, strict=True))
    match = create_match(MatchSetup(sport, (first, second), definition.default_tuning, seed))
    return MatchLoop(match, FixedRateSource(), dict(enumerate(puppets)))


def create_demo_loop(sport: str, seed: int = 0, model: Model | None = None) -> MatchLoop:
    """Create a match of `sport` between two computer players, which `seed` determines."""
    puppets = [get_sport(sport).create_computer_puppet(DEMO_LEVEL, 2 * seed + player, "right") for player in (0, 1)]
    return create_puppet_loop(sport, puppets, seed, model)
