"""The signature move screen: captures a move once, and then lets the player test its detection."""

import math

from pygame import Surface

from game.signature import CAPTURE_S, COUNTDOWN_S, SignatureCapture, SignatureDetector
from game.sports import list_sports
from game.ui.screen_stack import ScreenStack
from game.ui.screens.capture import CARD_RECT, CaptureScreen, draw_prompt
from game.ui.sound import SoundEffect
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_progress_bar
from game.ui.toolkit.text import FONT_LARGE

PROMPT_RECT = CARD_RECT.inflate(-96, -88)
PROGRESS_RECT = PROMPT_RECT.move_to(height=18, bottom=PROMPT_RECT.bottom)
DETECTION_FEEDBACK_S = 1.5
INTRO_TEXT = (
    "Show one big move of your own, such as a salute or a dance step. "
    "Do it again after you win a match, and the crowd will go wild."
)


class SignatureScreen(CaptureScreen):
    """Captures the signature move of the profile `player_name`.

    The move belongs to no sport, so the preview draws the character of the first registered one.

    Attributes:
        capture: The current or last capture, if any.
    """

    title = "Signature move"

    def __init__(self, stack: ScreenStack, player_name: str) -> None:
        super().__init__(stack, player_name, list_sports()[0])
        self.capture: SignatureCapture | None = None
        self._detector: SignatureDetector | None = None
        self._detected_at_s = -math.inf

    def start_capture(self) -> None:
        self.capture, self._detector = SignatureCapture(self.player_name, self.stack.model_kind), None

    def update_capture(self, player: int) -> None:
        capture = self.capture
        if capture is None:
            return
        was_capturing = capture.is_capturing
        for frame in self.stack.frames:
            capture.process_frame(frame, player)
        if capture.is_capturing and not was_capturing:
            self.stack.play_sound(SoundEffect.SELECT)
        if capture.is_finished:
            if not capture.error_message:
                self._detector = SignatureDetector(self.player_name, self.stack.model_kind)
            self.stack.play_sound(SoundEffect.MISS if capture.error_message else SoundEffect.SUCCESS)
            self.finish_capture()

    def advance_time(self, elapsed_s: float) -> None:
        for frame in self.stack.frames:
            if self._detector and self.player is not None and self._detector.process_frame(frame, self.player):
                self._detected_at_s = self.stack.time_s
                self.stack.play_sound(SoundEffect.CHEER)
        super().advance_time(elapsed_s)

    def draw_card(self, surface: Surface) -> None:
        title, text, title_color = self._get_prompt()
        draw_prompt(surface, PROMPT_RECT, title, text, title_color, FONT_LARGE)
        if self.capture and self.capture.is_capturing:
            draw_progress_bar(surface, PROGRESS_RECT, (self.capture.elapsed_s - COUNTDOWN_S) / CAPTURE_S, palette.GOOD)

    def _get_prompt(self) -> tuple[str, str, palette.Color]:
        capture = self.capture
        if capture is None:
            return "Show me once", INTRO_TEXT, palette.GOLD
        if capture.is_capturing:
            return "Go!", "Do your move once, and then keep still.", palette.GOOD
        if not capture.is_finished:
            return f"Get ready: {math.ceil(COUNTDOWN_S - capture.elapsed_s)}", "Stand still.", palette.GOLD
        if capture.error_message:
            return "No change", capture.error_message, palette.GOLD
        if self.stack.time_s - self._detected_at_s < DETECTION_FEEDBACK_S:
            return "That's it!", "Do that after you win.", palette.GOOD
        return "Learnt", "Try it now.", palette.GOOD
