"""The calibration ("warm-up") screens: the player copies a coach's moves, and their profile is adapted to them."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import pygame
from pygame import Rect, Surface

from game.annotation.calibration import REPETITION_COUNT, CalibrationSession
from game.profiles import AdaptationResult, adapt_profile
from game.sports import list_sports
from game.sports.definition import SportDefinition
from game.ui.scene import draw_character
from game.ui.screen_stack import ScreenStack
from game.ui.screens.capture import CARD_RECT, START_BUTTON_RECT, CaptureScreen, draw_prompt
from game.ui.screens.paginated_list import PaginatedListScreen, split_row
from game.ui.screens.previews import get_preview_pose
from game.ui.sound import SoundEffect
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_panel
from game.ui.toolkit.layout import FOOTER
from game.ui.toolkit.text import FONT_LARGE, FONT_NORMAL, draw_text
from game.ui.toolkit.widgets import PADDING, Button, Choice, Widget
from recognizer.errors import InputError
from recognizer.skeleton import Hand

COACH_RECT = CARD_RECT.move_to(width=300).inflate(0, -24)
PROMPT_RECT = Rect(COACH_RECT.right, CARD_RECT.top + 44, CARD_RECT.right - COACH_RECT.right - 32, CARD_RECT.height - 88)
PROGRESS_RECT = PROMPT_RECT.move_to(height=64, bottom=PROMPT_RECT.bottom)
HAND_CHOICE_RECT = FOOTER.move_to(width=520, right=START_BUTTON_RECT.left - 18)
MENU_BUTTON_WIDTHS = (372,)
HAND_TITLES: dict[Hand, str] = {"right": "Right", "left": "Left"}
CALIBRATION_HINT = "A half-minute warm-up that teaches the game how you move"
INTRO_TEXT = (
    f"Copy each move {REPETITION_COUNT} times, as you would in a match. It takes about half a minute. "
    "Your skeleton is kept in your profile on this computer."
)
NO_MOVES_TEXT = "No move could be made out. Face the {sensor} with both arms in view, and make each move clearly."


def list_calibratable_sports() -> list[SportDefinition]:
    """Return the registered sports that have calibration moves."""
    return [sport for sport in list_sports() if sport.calibration_moves]


class CalibrationMenuScreen(PaginatedListScreen[SportDefinition]):
    """Lists the sports for which the profile `player_name` can be calibrated, each with its moves."""

    title = "Warm-up"

    def __init__(self, stack: ScreenStack, player_name: str) -> None:
        super().__init__(stack)
        self._player_name = player_name

    def list_items(self) -> list[SportDefinition]:
        return list_calibratable_sports()

    def make_row_widgets(self, row_rect: Rect, item: SportDefinition) -> list[Widget]:
        _, button_rect = split_row(row_rect, MENU_BUTTON_WIDTHS)
        return [Button(button_rect, item.title, partial(self._open_calibration, item), CALIBRATION_HINT)]

    def draw_row(self, surface: Surface, row_rect: Rect, item: SportDefinition) -> None:
        card_rect, _ = split_row(row_rect, MENU_BUTTON_WIDTHS)
        draw_panel(surface, card_rect, opacity=215)
        text_rect = card_rect.inflate(-2 * PADDING, 0)
        move_titles = "  ·  ".join(move.title for move in item.calibration_moves)
        draw_text(surface, move_titles, FONT_NORMAL, width=text_rect.width, midleft=text_rect.midleft)

    def _open_calibration(self, sport: SportDefinition) -> None:
        self.stack.push_screen(CalibrationScreen(self.stack, self._player_name, sport))


class CalibrationScreen(CaptureScreen):
    """Runs a calibration session, and then adapts the player's profile on a worker thread.

    Args:
        stack: The screen stack, which supplies the sensor's frames.
        player_name: The profile to adapt.
        sport: A sport with at least one calibration move.

    Attributes:
        session: The session in progress, until its adaptation has finished.
        result: The outcome of the last adaptation, until the next session starts.
    """

    def __init__(self, stack: ScreenStack, player_name: str, sport: SportDefinition) -> None:
        super().__init__(stack, player_name, sport)
        self.title = f"{sport.title} warm-up"
        self.session: CalibrationSession | None = None
        self.result: AdaptationResult | None = None
        self._adaptation: Future[AdaptationResult] | None = None

    def make_option_widgets(self) -> list[Widget]:
        if self.sport.hand_label is None:
            return []
        return [Choice(HAND_CHOICE_RECT, self.sport.hand_label, HAND_TITLES, lambda: self.hand, self._set_hand)]

    def start_capture(self) -> None:
        self.session = CalibrationSession(
            self.sport.calibration_moves, self.player_name, self.hand, self.stack.model_kind
        )
        self.result = None

    def update_capture(self, player: int) -> None:
        if self._adaptation and self._adaptation.done():
            self._show_result(self._adaptation)
        elif self.session and not self._adaptation:
            self._process_frames(self.session, player)

    def draw_card(self, surface: Surface) -> None:
        session = self.session
        script = session.current_move.script if session and not session.is_finished else self.sport.preview_script
        joints = get_preview_pose(self.sport.name, script, self.stack.time_s, self.hand)
        coach_player = 1 - (self.player or 0)  # the coach wears the other player's colors
        draw_character(surface, COACH_RECT, joints, coach_player, self.sport.name, self.hand)
        if self._adaptation:
            draw_prompt(
                surface, PROMPT_RECT, "Learning…", "Trying what it learns on repetitions that it has held back."
            )
        elif session:
            advice = "Other hand!" if session.is_wrong_hand else session.current_move.advice
            draw_prompt(surface, PROMPT_RECT, session.current_move.title, advice, font_size=FONT_LARGE)
            _draw_progress(surface, session)
        elif self.result:
            title, color = ("Learnt", palette.GOOD) if self.result.is_saved else ("No change", palette.GOLD)
            draw_prompt(surface, PROMPT_RECT, title, self.result.message, color)
        else:
            draw_prompt(surface, PROMPT_RECT, "Show me", INTRO_TEXT)

    def _set_hand(self, hand: Hand) -> None:
        self.hand = hand

    def _process_frames(self, session: CalibrationSession, player: int) -> None:
        previous_move_count, previous_repetition_count = session.finished_move_count, session.repetition_count
        for frame in self.stack.frames:
            session.process_frame(frame, player)
        if session.finished_move_count > previous_move_count:
            self.stack.play_sound(SoundEffect.SUCCESS)
        elif session.repetition_count > previous_repetition_count:
            self.stack.play_sound(SoundEffect.FOCUS)
        if session.is_finished:
            executor = ThreadPoolExecutor(1)
            self._adaptation = executor.submit(self._adapt_profile, session)
            executor.shutdown(wait=False)

    def _adapt_profile(self, session: CalibrationSession) -> AdaptationResult:
        if not session.clips:
            return AdaptationResult(is_saved=False, message=NO_MOVES_TEXT.format(sensor=self.stack.sensor_noun))
        result = adapt_profile(self.player_name, self.sport.name, session.clips)
        missed_text = "".join(f" No {move.title.lower()} was seen." for move in session.missed_moves)
        return AdaptationResult(is_saved=result.is_saved, message=result.message + missed_text)

    def _show_result(self, adaptation: Future[AdaptationResult]) -> None:
        self.session = self._adaptation = None
        try:
            self.result = adaptation.result()
        except InputError as error:
            self.result = AdaptationResult(is_saved=False, message=str(error))
        self.finish_capture()


def _draw_progress(surface: Surface, session: CalibrationSession) -> None:
    state, state_color = ("go!", palette.GOOD) if session.is_capturing else ("get ready", palette.MUTED)
    status = f"Move {session.finished_move_count + 1} of {len(session.moves)}: {state}"
    draw_text(surface, status, FONT_NORMAL, state_color, bottomleft=PROGRESS_RECT.move(0, -18).topleft)
    for index in range(REPETITION_COUNT):
        center = PROGRESS_RECT.left + PROGRESS_RECT.height * (0.5 + 1.3 * index), PROGRESS_RECT.centery
        color = palette.GOOD if index < session.repetition_count else palette.PANEL_LIGHT
        pygame.draw.aacircle(surface, color, center, PROGRESS_RECT.height / 2)
