"""The interaction rules of Bloom's Table 5-1, as data."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple

from recognizer.events import Action, Outcome

NO_COUNTER = None  # the table's "Other": no listed counter-action occurred within the window


class CounterWindow(NamedTuple):
    """The interval in which a counter-action counts: `delay_s` after the action, ± `tolerance_s`."""

    delay_s: float = 0.0
    tolerance_s: float = 0.0


@dataclass(frozen=True)
class Rule:
    """A mapping from an action and a counter-action to an outcome.

    Attributes:
        actions: The initiating actions.
        counter: The matching counter-actions, or `NO_COUNTER` for the default rule that applies on window expiry.
        gives: Name of the resulting interaction.
    """

    actions: Set[str]
    counter: Set[str] | None
    gives: str


class RuleSet:
    """The interaction rules of one sport.

    Attributes:
        rules: The rules in order of precedence.
        window: The default counter window.
        actions: All initiating actions.
        outcomes: All interaction names, sorted.
    """

    def __init__(self, *rules: Rule, window: CounterWindow) -> None:
        self.rules = rules
        self.window = window
        self.actions = frozenset(action for rule in rules for action in rule.actions)
        self.outcomes = tuple(sorted({str(rule.gives) for rule in rules}))

    def plus(self, rule: Rule) -> RuleSet:
        """Return a copy with `rule` added after the existing counter rules and before the `NO_COUNTER` rules."""
        ordered_rules = sorted((*self.rules, rule), key=lambda candidate: candidate.counter is NO_COUNTER)
        return RuleSet(*ordered_rules, window=self.window)


PUNCHES = frozenset({Action.PUNCH_LEFT, Action.PUNCH_RIGHT})
RETURNS = frozenset({Action.FOREHAND, Action.BACKHAND})
STROKES = RETURNS | {Action.SERVE}
PASSES = frozenset({Action.UNDERHAND_HIT, Action.OVERHAND_HIT})

IMMEDIATE_WINDOW = CounterWindow()
BALL_FLIGHT_WINDOW = CounterWindow(delay_s=0.9, tolerance_s=0.6)

# The table omits left punch → right punch and backhand → forehand; they get the outcomes of the symmetric pairs.
BOXING = RuleSet(
    Rule(PUNCHES, counter=PUNCHES, gives=Outcome.ATTACK),  # first, so that a player who is punching cannot block
    Rule(PUNCHES, counter={Action.DEFEND}, gives=Outcome.BLOCK),
    Rule(PUNCHES, counter=NO_COUNTER, gives=Outcome.ATTACK),
    window=IMMEDIATE_WINDOW,
)
TABLE_TENNIS = RuleSet(
    Rule(STROKES, counter=RETURNS, gives=Outcome.RALLY),
    Rule(STROKES, counter=NO_COUNTER, gives=Outcome.MISS),
    window=BALL_FLIGHT_WINDOW,
)
VOLLEYBALL = RuleSet(
    Rule(PASSES | {Action.JUMP_HIT}, counter=PASSES, gives=Outcome.SET),
    Rule(PASSES | {Action.JUMP_HIT}, counter={Action.JUMP_HIT}, gives=Outcome.ATTACK),
    window=BALL_FLIGHT_WINDOW,
)
FOOTBALL = RuleSet(
    Rule({Action.KICK}, counter={Action.KICK, Action.BLOCK, Action.SAVE}, gives=Outcome.BLOCK),
    window=BALL_FLIGHT_WINDOW,
)

RULES = {"boxing": BOXING, "table-tennis": TABLE_TENNIS, "volleyball": VOLLEYBALL, "football": FOOTBALL}
