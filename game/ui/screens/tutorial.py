"""The tutorial: a coach demonstrates each move, and the recognizer confirms that the players repeat it."""

from collections.abc import Callable

from pygame import Event, Rect, Surface

from game.sports import get_sport
from game.sports.tutorial import TutorialProgress, TutorialStep
from game.ui.input.gestures import HANGING_DEGREES, PAUSE_DEGREES, is_pause_gesture
from game.ui.input.key_bindings import get_control_keys
from game.ui.input.keyboard_input import KeyboardInput
from game.ui.scene import draw_backdrop, draw_character
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.match_config import MatchConfig
from game.ui.screens.previews import get_gesture_pose, get_preview_pose
from game.ui.screens.status_overlays import draw_sensor_problem
from game.ui.sound import SoundEffect
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_heading, draw_keycap, draw_panel, draw_paragraph, draw_progress_bar
from game.ui.toolkit.layout import BODY, FOOTER, layout_row
from game.ui.toolkit.text import FONT_NORMAL, draw_text
from game.ui.toolkit.widgets import Button

STEP_TIMEOUT_S = 12.0  # a move that a player cannot perform must not block the match
MIN_STEP_DURATION_S = 3.0  # time to read the instruction
SUCCESS_DELAY_S = 1.4
STEP_PANEL = BODY.move_to(width=720)
COACH_RECT = STEP_PANEL.move_to(width=300).inflate(0, -24)
TEXT_RECT = Rect(COACH_RECT.right, STEP_PANEL.top + 40, STEP_PANEL.right - COACH_RECT.right - 28, STEP_PANEL.height)
PLAYERS_RECT = Rect(STEP_PANEL.right + 24, STEP_PANEL.top, BODY.right - STEP_PANEL.right - 24, STEP_PANEL.height)
STEP_BAR_WIDTH, STEP_BAR_HEIGHT, STEP_BAR_GAP = 56, 10, 10

PAUSE_GOAL = "pause"
PAUSE_STEP = TutorialStep(
    title="Pause",
    instruction="Hold one arm straight, out and down, with the other at your side.",
    explanation="Do it at any time in a match, for a second and a half.",
    script=(),
    controls=(),
    goals=frozenset({PAUSE_GOAL}),
)


def list_tutorial_steps(config: MatchConfig) -> tuple[TutorialStep, ...]:
    """Return the sport's steps, then `PAUSE_STEP` if anyone plays at the sensor. Empty if no human plays."""
    if not config.human_players:
        return ()
    return get_sport(config.sport).tutorial_steps + ((PAUSE_STEP,) if config.sensor_players else ())


class TutorialScreen(Screen):
    """Runs the tutorial steps in a practice match.

    Args:
        stack: The screen stack.
        config: The sport and the players. `list_tutorial_steps(config)` must not be empty.
        on_finish: Called after the last step or on Skip. It must remove this screen.
    """

    locks_sensor = True

    def __init__(self, stack: ScreenStack, config: MatchConfig, on_finish: Callable[[], object]) -> None:
        super().__init__(stack)
        self._config, self._on_finish = config, on_finish
        self._sport = get_sport(config.sport)
        self._steps = list_tutorial_steps(config)
        self._loop = config.create_loop(stack, practice=True)
        self._keyboard = KeyboardInput(self._loop)
        self.title = f"How to play {self._sport.title}"
        skip_button = Button(FOOTER.move_to(width=280, right=FOOTER.right), "Skip", self._finish_tutorial)
        self.widgets = [skip_button, self.make_back_button()]
        self._step_index, self._step_time_s, self._step_end_s = 0, 0.0, STEP_TIMEOUT_S
        self._progress: dict[int, TutorialProgress] = {}
        self._start_step(0)

    @property
    def current_step(self) -> TutorialStep:
        """The step on screen."""
        return self._steps[self._step_index]

    def has_passed(self, player: int) -> bool:
        """Return whether `player` has achieved every goal of the current step."""
        return self.current_step.goals <= self._progress[player].achieved

    def handle_event(self, event: Event) -> None:
        if not self._keyboard.handle_event(event):
            super().handle_event(event)

    def advance_time(self, elapsed_s: float) -> None:
        if self._is_waiting_for_sensor:
            return
        for frame in self._loop.source.poll_frames(elapsed_s):
            self._loop.process_frames([frame])
            self._update_progress()
        self._step_time_s += elapsed_s
        if all(map(self.has_passed, self._progress)):
            self._step_end_s = min(self._step_end_s, max(self._step_time_s + SUCCESS_DELAY_S, MIN_STEP_DURATION_S))
        if self._step_time_s > self._step_end_s:
            if self._step_index + 1 < len(self._steps):
                self._start_step(self._step_index + 1)
            else:
                self._finish_tutorial()

    def draw_backdrop(self, surface: Surface) -> None:
        draw_backdrop(surface, self._sport.name)

    def draw_content(self, surface: Surface) -> None:
        draw_panel(surface, STEP_PANEL, opacity=215)
        self._draw_coach(surface)
        self._draw_instructions(surface)
        for rect, player in zip(layout_row(PLAYERS_RECT, len(self._progress), gap=12), self._progress, strict=True):
            self._draw_player(surface, rect, player)
        self._draw_step_bars(surface)
        if self._is_waiting_for_sensor:
            draw_sensor_problem(surface, self.stack)

    @property
    def _is_waiting_for_sensor(self) -> bool:
        return bool(self._config.sensor_players and self.stack.sensor_problem)

    def _start_step(self, index: int) -> None:
        self._step_index, self._step_time_s, self._step_end_s = index, 0.0, STEP_TIMEOUT_S
        players = self._config.sensor_players if self.current_step is PAUSE_STEP else self._config.human_players
        self._progress = {
            player: TutorialProgress(self._loop.match, player, self._sport.detect_tutorial_goals) for player in players
        }

    def _update_progress(self) -> None:
        for player, progress in self._progress.items():
            if self.has_passed(player):
                continue
            progress.observe_frame()
            if is_pause_gesture(self._loop.match.recognizer.streams[player].pose.tolist()):
                progress.achieved.add(PAUSE_GOAL)
            if self.has_passed(player):
                self.stack.play_sound(SoundEffect.SUCCESS)

    def _finish_tutorial(self) -> None:
        tutorials_seen = {*self.stack.settings.tutorials_seen, self._sport.name}
        self.stack.update_settings(tutorials_seen=tuple(sorted(tutorials_seen)))
        self._on_finish()

    def _draw_coach(self, surface: Surface) -> None:
        sport, first_player = self._sport.name, self._config.human_players[0]
        hand = self._config.players[first_player].hand
        if self.current_step is PAUSE_STEP:
            joints = get_gesture_pose(sport, self._step_time_s, PAUSE_DEGREES, HANGING_DEGREES)
        else:
            joints = get_preview_pose(sport, self.current_step.script, self._step_time_s, hand)
        draw_character(surface, COACH_RECT, joints, 1 - first_player, sport, hand)

    def _draw_instructions(self, surface: Surface) -> None:
        step, keyboard_players = self.current_step, self._config.keyboard_players
        top = draw_heading(surface, step.title, 56, palette.GOLD, topleft=TEXT_RECT.move(-8, 0).topleft).bottom + 16
        if self._config.sensor_players:
            top = draw_paragraph(surface, step.instruction, TEXT_RECT.move_to(top=top), 28) + 20
        top = draw_paragraph(surface, step.explanation, TEXT_RECT.move_to(top=top), color=palette.MUTED) + 44
        control_titles = {control.name: control.title for control in self._sport.controls}
        for control_name in step.controls if keyboard_players else ():
            left = TEXT_RECT.left
            for player in keyboard_players:
                key, color = get_control_keys(self._sport.name, player)[control_name], palette.PLAYER_COLORS[player]
                left = draw_keycap(surface, key.name, FONT_NORMAL, color, midleft=(left, top)).right + 12
            draw_text(surface, control_titles[control_name], FONT_NORMAL, midleft=(left + 4, top + 2))
            top += 54

    def _draw_player(self, surface: Surface, rect: Rect, player: int) -> None:
        match, has_passed = self._loop.match, self.has_passed(player)
        draw_panel(surface, rect, edge=palette.GOOD if has_passed else palette.PLAYER_COLORS[player], opacity=215)
        pose, character_rect = match.recognizer.streams[player].pose, rect.inflate(-8, -110).move(0, -4)
        draw_character(surface, character_rect, pose, player, self._sport.name, match.hands[player])
        name = self._config.get_player_name(player)
        draw_text(surface, name, FONT_NORMAL, width=rect.width - 20, midtop=rect.move(0, 16).midtop)
        badge = rect.move_to(height=48, bottom=rect.bottom - 10).inflate(-20, 0)
        draw_panel(surface, badge, palette.GOOD if has_passed else palette.PANEL_LIGHT)
        status, color = ("Got it!", palette.INK) if has_passed else ("Your turn", palette.TEXT)
        draw_text(surface, status, FONT_NORMAL, color, center=badge.center)

    def _draw_step_bars(self, surface: Surface) -> None:
        step_count = len(self._steps)
        area = Rect(0, 0, (STEP_BAR_WIDTH + STEP_BAR_GAP) * step_count, STEP_BAR_HEIGHT).move_to(center=FOOTER.center)
        draw_panel(surface, area.inflate(28, 24), palette.INK)
        for index, rect in enumerate(layout_row(area, step_count, gap=STEP_BAR_GAP)):
            is_current = index == self._step_index
            fraction = self._step_time_s / self._step_end_s if is_current else float(index < self._step_index)
            draw_progress_bar(surface, rect, fraction)
