"""Online evaluation of Bloom's equation 5-2: whether a counter-action overlaps the time-shifted action."""

from typing import NamedTuple

from recognizer.events import Interaction, Segment
from recognizer.rules import CounterWindow, RuleSet

TIME_EPSILON_S = 1e-6  # makes adjacent segments overlap despite floating-point rounding
SEGMENT_RETENTION_S = 30.0  # how long an ended segment remains a candidate counter-action


class _PendingAction(NamedTuple):
    action: Segment
    window_start_s: float
    window_end_s: float


class RuleEngine:
    """Resolves each action passed to `expect_counter` to at most one interaction, as early as possible.

    The action's interval runs from its start to its estimated peak, so that a punch is resolved on impact.
    """

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self._recent_segments: list[Segment] = []
        self._pending_actions: list[_PendingAction] = []

    def add_segment(self, segment: Segment) -> None:
        """Register a segment that has just started as a candidate counter-action."""
        cutoff_s = segment.start_s - SEGMENT_RETENTION_S
        self._recent_segments = [
            recent for recent in self._recent_segments if recent.end_s is None or recent.end_s > cutoff_s
        ]
        self._recent_segments.append(segment)

    def expect_counter(self, action: Segment, window: CounterWindow) -> None:
        """Open `window` for the opponent's counter to `action`. If `action` has no peak yet, its start is used."""
        peak_s = action.start_s if action.peak_s is None else action.peak_s
        window_start_s = action.start_s + window.delay_s - window.tolerance_s - TIME_EPSILON_S
        window_end_s = peak_s + window.delay_s + window.tolerance_s + TIME_EPSILON_S
        self._pending_actions.append(_PendingAction(action, window_start_s, window_end_s))

    def resolve_pending(self, now_s: float) -> list[Interaction]:
        """Return the interactions that are newly determined at `now_s`, and discard expired windows."""
        interactions: list[Interaction] = []
        if not self._pending_actions:
            return interactions
        for pending in [pending for pending in self._pending_actions if now_s >= pending.window_start_s]:
            is_expired = now_s >= pending.window_end_s - 2 * TIME_EPSILON_S
            interaction = self._apply_rules(pending, now_s, is_expired)
            if interaction:
                interactions.append(interaction)
            if interaction or is_expired:
                self._pending_actions.remove(pending)
        return interactions

    def _apply_rules(self, pending: _PendingAction, now_s: float, is_expired: bool) -> Interaction | None:
        action = pending.action
        overlapping = [
            segment
            for segment in self._recent_segments
            if segment.player != action.player
            and segment.start_s <= pending.window_end_s
            and (segment.end_s is None or segment.end_s >= pending.window_start_s)
        ]
        for rule in self.rules.rules:
            if action.action not in rule.actions:
                continue
            counter = next((segment for segment in overlapping if segment.action in (rule.counter or ())), None)
            if counter or (is_expired and rule.counter is None):
                return Interaction(str(rule.gives), now_s, action, counter)
        return None
