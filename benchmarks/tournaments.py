"""Seeded headless tournaments that test whether skill wins: `python benchmarks/tournaments.py --matches 200`."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

import typer
from joblib import Parallel, delayed

from game.demo import create_puppet_loop
from game.match import Match
from game.sources.base import Puppet
from game.sports import get_sport, list_sport_names
from game.sports.boxing.simulation import Boxing
from game.sports.table_tennis.simulation import TableTennis
from game.sports.table_tennis.state import TableTennisStage
from recognizer.skeleton import FloatArray, Hand

PUNCH_CONTROLS = ("left", "right", "hook", "uppercut", "body")
STROKE_CONTROLS = ("forehand", "backhand", "smash")


class FixedStrategy(NamedTuple):
    """Key presses that ignore the opponent and the ball.

    Attributes:
        controls: Each press chooses one at random.
        interval_s: The range from which each match draws its mean time between presses.
        held_control: A control that stays pressed.
    """

    controls: Sequence[str] = ()
    interval_s: tuple[float, float] = (1.0, 1.0)
    held_control: str | None = None


STRATEGIES = {
    ("boxing", "flailing"): FixedStrategy(PUNCH_CONTROLS, (0.2, 0.5)),
    ("boxing", "windmilling"): FixedStrategy(("hook",), (0.25, 0.5)),
    ("boxing", "only body shots"): FixedStrategy(("body",), (0.6, 1.2)),
    ("boxing", "only guarding"): FixedStrategy(held_control="guard"),
    ("boxing", "punching from behind a guard"): FixedStrategy(PUNCH_CONTROLS, (0.6, 2.0), held_control="guard"),
    ("table-tennis", "flailing"): FixedStrategy(STROKE_CONTROLS, (0.6, 1.0)),
    ("table-tennis", "windmilling"): FixedStrategy(("forehand",), (0.6, 0.8)),
}


class FixedStrategyPuppet:
    """A keyboard player that follows `strategy`, except to rise from a knockdown or to toss for a serve."""

    def __init__(self, sport: str, strategy: FixedStrategy, seed: int) -> None:
        self._keyboard = get_sport(sport).create_keyboard_puppet("right")
        self._strategy, self._rng = strategy, Random(seed)
        self._interval_s = self._rng.uniform(*strategy.interval_s)
        self._next_press_s = 0.0

    def generate_pose(self, match: Match, player: int) -> FloatArray:
        keyboard, strategy = self._keyboard, self._strategy
        is_down = isinstance(match.sport, Boxing) and match.sport.state.boxers[player].is_down
        if is_down or strategy.held_control:
            keyboard.press_control(strategy.held_control or "guard")
        else:
            keyboard.release_control("guard")
        if strategy.controls and not is_down and match.time_s >= self._next_press_s:
            self._next_press_s = match.time_s + self._interval_s * self._rng.uniform(0.9, 1.1)
            keyboard.press_control("toss" if _must_toss(match, player) else self._rng.choice(strategy.controls))
        return keyboard.generate_pose(match, player)


def _must_toss(match: Match, player: int) -> bool:
    if not isinstance(match.sport, TableTennis):
        return False
    state = match.sport.state
    return state.stage is TableTennisStage.SERVE and state.server == player and not state.is_tossed


class Matchup(NamedTuple):
    """Two contenders, each a computer level or the name of a strategy.

    Attributes:
        min_win_rate: The fraction of matches that `favorite` should win; None if neither should have an advantage.
    """

    sport: str
    favorite: str
    opponent: str
    min_win_rate: float | None = None
    favorite_hand: Hand = "right"
    alternates_sides: bool = True


def list_matchups(sport: str) -> Iterable[Matchup]:
    """Yield the matchups of `sport`: adjacent levels, each fixed strategy, and the two even ones."""
    yield Matchup(sport, "hard", "medium", 0.8)
    yield Matchup(sport, "medium", "easy", 0.8)
    yield from (Matchup(sport, "medium", name, 0.9) for strategy_sport, name in STRATEGIES if strategy_sport == sport)
    yield Matchup(sport, "medium", "medium", alternates_sides=False)
    yield Matchup(sport, "medium", "medium", favorite_hand="left")


MATCHUPS = tuple(matchup for sport in list_sport_names() for matchup in list_matchups(sport))


class TournamentResult(NamedTuple):
    """The favorite's match counts."""

    win_count: int
    draw_count: int
    loss_count: int


def format_title(matchup: Matchup) -> str:
    """Return the row title of `matchup`."""
    if matchup.min_win_rate is not None:
        return f"{matchup.sport}: {matchup.favorite} against {matchup.opponent}"
    sides = "left-hander against right-hander" if matchup.alternates_sides else "player 1 against player 2"
    return f"{matchup.sport}: {sides}"


def play_match(matchup: Matchup, seed: int) -> bool | None:
    """Return whether the favorite won; None for a draw. Four consecutive seeds cover each side and first server."""
    favorite_side = seed // 2 % 2 if matchup.alternates_sides else 0
    contenders: list[tuple[str, Hand]] = [(matchup.favorite, matchup.favorite_hand), (matchup.opponent, "right")]
    names, hands = zip(*(contenders[::-1] if favorite_side else contenders), strict=True)
    puppets = [_create_puppet(matchup.sport, names[player], 2 * seed + player, hands[player]) for player in (0, 1)]
    winner = create_puppet_loop(matchup.sport, puppets, seed, hands=hands).run_to_end().sport.winner
    return None if winner is None else winner == favorite_side


def _create_puppet(sport: str, name: str, seed: int, hand: Hand) -> Puppet:
    if strategy := STRATEGIES.get((sport, name)):
        return FixedStrategyPuppet(sport, strategy, seed)
    return get_sport(sport).create_computer_puppet(name, seed, hand)


def run_tournament(matchup: Matchup, match_count: int, job_count: int = 1) -> TournamentResult:
    """Play seeds 0 to `match_count` - 1 on `job_count` processes; -1 uses every core."""
    results = Parallel(job_count)(delayed(play_match)(matchup, seed) for seed in range(match_count))
    return TournamentResult(results.count(True), results.count(None), results.count(False))


def main(matches: int = 200, jobs: int = -1) -> None:
    """Print every matchup's result as a Markdown table."""
    print("| Tournament | Won | Drawn | Lost |\n|---|---|---|---|")
    for matchup in MATCHUPS:
        print(
            "| {} | {} | {} | {} |".format(format_title(matchup), *run_tournament(matchup, matches, jobs)), flush=True
        )


if __name__ == "__main__":
    typer.run(main)
