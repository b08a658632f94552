"""The home screen. It is drawn before any slow module is loaded, so it imports other screens on demand."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pygame import Rect, Surface

from game.frames import PLAYER_COUNT
from game.sports import SportDefinition, list_sports
from game.ui.input.key_bindings import KEY_SETS
from game.ui.preloader import Preloader
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.camera_consent import open_camera_setup
from game.ui.screens.join_prompt import draw_join_prompt, enable_slots
from game.ui.screens.loading import draw_preload_progress, push_when_loaded
from game.ui.screens.settings import SettingsScreen
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_heading, draw_keycap, draw_panel, draw_paragraph
from game.ui.toolkit.layout import FOOTER, SAFE_AREA, layout_column, layout_row
from game.ui.toolkit.text import FONT_LARGE, FONT_NORMAL, FONT_SMALL, draw_text, render_text
from game.ui.toolkit.widgets import Button
from recognizer.protocols import Model

LOGO_FONT_SIZE = 80
FIRST_BUTTON_RECT = Rect(SAFE_AREA.left, 204, 320, 104)
PREVIEW_RECT = Rect(392, 170, 400, 424)
HELP_PANEL = Rect(800, 150, 416, 432)
CAMERA_BUTTON_RECT = HELP_PANEL.move_to(height=80, bottom=HELP_PANEL.top - 16)
HELP_TEXT_RECT = HELP_PANEL.inflate(-48, -36)
MAX_SUBTITLE_WIDTH = HELP_PANEL.left - SAFE_AREA.left
KEY_TABLE_TOP, KEY_ROW_HEIGHT, KEY_FONT_SIZE = 326, 32, 16
KEY_COLUMN_CENTERS = (838, 896)
SPORT_COLUMN_LEFTS, SPORT_COLUMN_WIDTH = (946, 1078), 126
SPORTS_PER_PAGE = len(SPORT_COLUMN_LEFTS)
PAGE_DURATION_S = 6.0


class HomeScreen(Screen):
    """The main menu. Its key table and characters cycle through the registered sports, two at a time.

    Args:
        stack: The screen stack.
        preloader: Screens that need its tasks open once it is ready.
        model_overrides: Models by sport name, to use instead of shipped models and profiles.
    """

    def __init__(
        self, stack: ScreenStack, preloader: Preloader, model_overrides: Mapping[str, Model] | None = None
    ) -> None:
        super().__init__(stack)
        self.preloader = preloader
        self._model_overrides = model_overrides or {}
        one_player, two_players, demo = layout_column(FIRST_BUTTON_RECT, 3, gap=22)
        recordings_rect, profiles_rect, settings_rect, quit_rect = layout_row(FOOTER, 4)
        open_recordings = partial(self._open_screen, self._create_recordings_screen)
        open_profiles = partial(self._open_screen, self._create_profiles_screen)
        self._menu_buttons = [
            self._make_play_button(one_player, "One player", 1, "Against the computer"),
            self._make_play_button(two_players, "Two players", 2, "Against each other"),
            self._make_play_button(demo, "Demo", 0, "Watch the computer play itself"),
            Button(recordings_rect, "Recordings", open_recordings, "Watch, correct or delete past matches"),
            Button(profiles_rect, "Profiles", open_profiles, "Teach the game how you move"),
            Button(settings_rect, "Settings", lambda: stack.push_screen(SettingsScreen(stack))),
            Button(quit_rect, "Quit", stack.close),
        ]
        self._camera_button = Button(
            CAMERA_BUTTON_RECT, self._get_camera_label, self._open_camera_setup, size=FONT_LARGE
        )
        self._update_widgets()

    def on_enter(self) -> None:
        enable_slots(self.stack, range(PLAYER_COUNT))

    def go_back(self) -> None:
        """Focus Quit instead of popping, so that one Escape too many does not end the game."""
        self.focus = self.widgets[-1]

    def advance_time(self, elapsed_s: float) -> None:
        self.preloader.yield_time_slice()
        self._update_widgets()

    def draw_content(self, surface: Surface) -> None:
        logo = draw_heading(surface, "Counter", LOGO_FONT_SIZE, topleft=SAFE_AREA.move(-12, 8).topleft)
        draw_heading(surface, "punch", LOGO_FONT_SIZE, palette.GOLD, topleft=logo.move(-22, 0).topright)
        draw_text(surface, _format_subtitle(list_sports()), FONT_NORMAL, topleft=(SAFE_AREA.left, logo.bottom))
        page_sports = self._list_page_sports()
        self._draw_previews(surface, page_sports)
        draw_panel(surface, HELP_PANEL, opacity=215)
        if self.stack.is_sensor_active:
            self._draw_sensor_help(surface)
        else:
            self._draw_sensor_problem(surface)
            _draw_key_table(surface, page_sports)

    @property
    def _offers_camera(self) -> bool:
        """Whether the camera is in use, or could replace a silent sensor and has not been declined."""
        stack = self.stack
        if stack.camera is None or not (stack.camera.is_permitted or stack.settings.camera_allowed is None):
            return False
        return stack.camera.is_selected or not stack.is_sensor_active

    def _update_widgets(self) -> None:
        *leading_buttons, quit_button = self._menu_buttons
        self.widgets = [*leading_buttons, *([self._camera_button] if self._offers_camera else []), quit_button]

    def _get_camera_label(self) -> str:
        return "Camera set-up" if self.stack.camera and self.stack.camera.is_permitted else "Play with your camera"

    def _open_camera_setup(self) -> None:
        if self.stack.camera:
            self.focus = self.widgets[0]  # on return, Enter starts a match
            open_camera_setup(self.stack, self.stack.camera)

    def _list_page_sports(self) -> Sequence[SportDefinition]:
        sports = list_sports()
        page_starts = range(0, len(sports), SPORTS_PER_PAGE)
        start = page_starts[int(self.stack.time_s / PAGE_DURATION_S) % len(page_starts)]
        return sports[start : start + SPORTS_PER_PAGE]

    def _draw_previews(self, surface: Surface, sports: Sequence[SportDefinition]) -> None:
        if not self.preloader.is_ready:
            draw_preload_progress(surface, self.preloader, Rect(0, 0, 280, 10).move_to(center=PREVIEW_RECT.center))
            return
        from game.ui.screens.previews import draw_player_preview

        for player in range(PLAYER_COUNT):
            rect = PREVIEW_RECT.move(round((player - 0.5) * PREVIEW_RECT.width * 0.45), 0)
            draw_player_preview(surface, rect, self.stack, player, sports[player % len(sports)].name)

    def _draw_sensor_problem(self, surface: Surface) -> None:
        stack, rect = self.stack, HELP_TEXT_RECT
        if stack.is_sensor_expected:
            title = f"Waiting for the {stack.sensor_noun}"
        elif stack.camera and stack.camera.is_downloading:
            title = "Use the keyboard for now"
        elif self._offers_camera and not stack.selected_camera:
            title = f"No {stack.sensor_noun}: camera or keyboard"
        else:
            title = f"No {stack.sensor_noun}: use the keyboard"
        title_rect = draw_text(surface, title, FONT_NORMAL, palette.GOLD, width=rect.width, topleft=rect.topleft)
        draw_paragraph(surface, self.stack.sensor_problem or "", rect.move(0, title_rect.height + 8), 16, palette.MUTED)

    def _draw_sensor_help(self, surface: Surface) -> None:
        rect, title = HELP_TEXT_RECT, f"{self.stack.sensor_title} ready"
        draw_text(surface, title, FONT_LARGE, palette.GOOD, width=rect.width, midtop=rect.midtop)
        draw_join_prompt(surface, rect.move(0, 70), self.stack)

    def _make_play_button(self, rect: Rect, label: str, human_count: int, hint: str) -> Button:
        create_screen = partial(self._create_sport_selection_screen, human_count)
        return Button(rect, label, partial(self._open_screen, create_screen), hint, FONT_LARGE)

    def _open_screen(self, create_screen: Callable[[], Screen]) -> None:
        push_when_loaded(self.stack, self.preloader, create_screen)

    def _create_sport_selection_screen(self, human_count: int) -> Screen:
        from game.ui.screens.sport_selection import SportSelectionScreen

        return SportSelectionScreen(self.stack, human_count, self._model_overrides)

    def _create_recordings_screen(self) -> Screen:
        from game.ui.screens.recordings import RecordingsScreen

        return RecordingsScreen(self.stack)

    def _create_profiles_screen(self) -> Screen:
        from game.ui.screens.profiles import ProfilesScreen

        return ProfilesScreen(self.stack)


def _format_subtitle(sports: Sequence[SportDefinition]) -> str:
    """Return a sentence that lists the titles of `sports`, or only counts them if the list is too wide."""
    *leading_titles, last_title = sports[0].title, *(sport.title.lower() for sport in sports[1:])
    titles = f"{', '.join(leading_titles)} and {last_title}" if leading_titles else last_title
    subtitle = f"{titles}, played with your body"
    if render_text(subtitle, FONT_NORMAL).width > MAX_SUBTITLE_WIDTH:
        return f"{len(sports)} sports, played with your body"
    return subtitle


def _draw_key_table(surface: Surface, sports: Sequence[SportDefinition]) -> None:
    header_y = KEY_TABLE_TOP - KEY_ROW_HEIGHT
    row_count = max(len(sport.controls) for sport in sports)
    for player, (x, keys) in enumerate(zip(KEY_COLUMN_CENTERS, KEY_SETS, strict=True)):
        draw_text(surface, f"P{player + 1}", FONT_SMALL, palette.MUTED, center=(x, header_y))
        for index, key in enumerate(keys[:row_count]):
            draw_keycap(surface, key.name, KEY_FONT_SIZE, center=(x, KEY_TABLE_TOP + index * KEY_ROW_HEIGHT))
    column_width = SPORT_COLUMN_WIDTH * SPORTS_PER_PAGE // len(sports)
    for x, sport in zip(SPORT_COLUMN_LEFTS, sports, strict=False):
        draw_text(surface, sport.title, FONT_SMALL, palette.MUTED, width=column_width, midleft=(x, header_y))
        for index, control in enumerate(sport.controls):
            y = KEY_TABLE_TOP + index * KEY_ROW_HEIGHT + 2
            draw_text(surface, control.title, FONT_SMALL, width=column_width, midleft=(x, y))
    global_keys = "Esc pause    Tab recognizer    F11 full screen"
    draw_text(surface, global_keys, KEY_FONT_SIZE, palette.MUTED, midbottom=HELP_PANEL.move(0, -16).midbottom)
