"""Round scoring on the ten-point must system."""

from dataclasses import dataclass, field

WINNER_POINTS = 10


@dataclass
class Scorecard:
    """One round's damage dealt and knockdowns suffered, by player."""

    damage_dealt: list[float] = field(default_factory=lambda: [0.0, 0.0])
    knockdown_counts: list[int] = field(default_factory=lambda: [0, 0])

    def compute_points(self, player: int) -> int:
        """Return 10 for the round's winner, and 9 for the loser less 1 for each knockdown more than the winner's."""
        opponent = 1 - player
        knockdown_excess = self.knockdown_counts[player] - self.knockdown_counts[opponent]
        if knockdown_excess:
            return WINNER_POINTS - 1 - knockdown_excess if knockdown_excess > 0 else WINNER_POINTS
        return WINNER_POINTS - (self.damage_dealt[player] < self.damage_dealt[opponent])
