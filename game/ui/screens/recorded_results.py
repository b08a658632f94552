"""The result of a recording as it was played, for a recording that this version recomputes differently."""

from collections.abc import Mapping

from pygame import Surface

from game import __version__
from game.match import Match
from game.simulation import Tick
from game.sports import get_sport
from game.ui.screen_stack import ScreenStack
from game.ui.screens.results import SCORE_HEIGHT, TABLE_RECT, ResultsScreen
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_paragraph
from game.ui.toolkit.text import FONT_SMALL
from recognizer.formats.recording.reader import RecordedResult

NOTICE_RECT = TABLE_RECT.inflate(-80, 0).move_to(top=TABLE_RECT.top + SCORE_HEIGHT + 30)


class _FinishedSport:
    """A `Sport` that has only a stored result."""

    gives_windows, finished, cues = False, True, ()

    def __init__(self, sport: str, result: RecordedResult) -> None:
        self.rules, self.score, self.winner = get_sport(sport).rules, result.score, result.winner

    def update(self, tick: Tick) -> None:
        """Ignore `tick`: the result is final."""

    def statistics(self) -> Mapping[str, tuple[str, str]]:
        return {}  # a recording stores none


class RecordedResultsScreen(ResultsScreen):
    """Shows the stored winner and score, with the recomputed score in place of the statistics.

    Args:
        stack: The screen stack.
        result: The result as played.
        recomputed: The match as this version replays it.
        program_version: The version that recorded the match, if stored.
    """

    def __init__(
        self, stack: ScreenStack, result: RecordedResult, recomputed: Match, program_version: str | None
    ) -> None:
        setup = recomputed.setup
        super().__init__(stack, Match(setup, _FinishedSport(setup.sport, result)))
        first_score, second_score = recomputed.sport.score
        self._notices = (
            "This is the result as it was played. The replay that you watched differs from it, "
            f"and ended {first_score} – {second_score}.",
            f"Recorded by {f'version {program_version:.24}' if program_version else 'an earlier version'}, "
            f"and replayed by version {__version__}.",
        )

    @property
    def headline(self) -> str:
        """The heading. A recording does not distinguish a draw from an unfinished match."""
        return "No winner" if self.match.sport.winner is None else super().headline

    def draw_content(self, surface: Surface) -> None:
        super().draw_content(surface)
        bottom = draw_paragraph(surface, self._notices[0], NOTICE_RECT, color=palette.GOLD, centered=True)
        version_rect = NOTICE_RECT.move_to(top=bottom + 24)
        draw_paragraph(surface, self._notices[1], version_rect, FONT_SMALL, palette.MUTED, centered=True)

    def _format_details(self) -> str:
        return f"{get_sport(self.match.setup.sport).title}   ·   as played"
