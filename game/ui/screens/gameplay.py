"""The screen of a match that is started from the lobby."""

from collections.abc import Callable
from functools import partial

import pygame
from pygame import Event, Surface

from game.match import Command
from game.recording.recorder import Recorder, start_recording
from game.sources.images import ImageSource
from game.sports import get_sport
from game.ui.input.keyboard_input import KeyboardInput
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.match import MatchScreen
from game.ui.screens.match_config import MatchConfig
from game.ui.screens.pause import PauseScreen
from game.ui.screens.results import ResultsScreen
from game.ui.screens.status_overlays import (
    draw_absent_players,
    draw_pause_progress,
    draw_position_advice,
    draw_recording_indicator,
    draw_resume_countdown,
    draw_sensor_problem,
)
from recognizer.errors import InputError

RESUME_COUNTDOWN_S = 1.5


def start_match(stack: ScreenStack, config: MatchConfig, lobby: Screen) -> None:
    """Replace every screen above `lobby` with a new match.

    Raises:
        InputError: If a player's profile cannot be loaded. `lobby` is then the top screen.
    """
    stack.pop_screen(down_to=lobby)
    stack.push_screen(GameplayScreen(stack, config, lobby))


class GameplayScreen(MatchScreen):
    """Adds player input, pausing and recording to a `MatchScreen`.

    The match pauses while the menu is open, the sensor sends no frames or a player is absent. It resumes after a
    countdown.

    Args:
        stack: The screen stack.
        config: The sport and the players. Its hands and win counts are updated when the match ends.
        lobby: The screen to return to. The screen below it must be the sport selection.

    Attributes:
        recorder: The match's recorder, or None if no recording was started.
    """

    uses_hand_pointer = False
    reserves_slots = True

    def __init__(self, stack: ScreenStack, config: MatchConfig, lobby: Screen) -> None:
        super().__init__(stack, config.create_loop(stack), config.human_players)
        self.recorder: Recorder | None = None
        self._config, self._lobby = config, lobby
        self._sensor_players = config.sensor_players
        self._keyboard = KeyboardInput(self.loop)
        self._countdown_remaining_s = 0.0
        self._is_recording = self._has_reported_image_problem = False
        self._image_source: ImageSource | None = None
        if stack.settings.record_matches and config.human_players:
            self._start_recording()

    def on_enter(self) -> None:
        self._keyboard.release_controls()  # a dialog may have received their KEYUP events

    def go_back(self) -> None:
        self._pause_match()
        super().go_back()

    def on_slot_changed(self, player: int) -> None:
        room = self.stack.room
        if room and room.has_joined(player) and player in self._sensor_players:
            is_left_handed = room.get_join_hand(player) == "left"
            self.loop.apply_command(Command("left_hand" if is_left_handed else "right_hand", player))

    def handle_event(self, event: Event) -> None:
        # Sensor input continues without the window focus, so only a match with no sensor player pauses.
        if event.type == pygame.WINDOWFOCUSLOST and not self._sensor_players and not self.loop.finished:
            self.go_back()
        elif not self._keyboard.handle_event(event):
            super().handle_event(event)

    def advance_time(self, elapsed_s: float) -> None:
        self._poll_recorder()
        if self.loop.finished:
            super().advance_time(elapsed_s)
        elif self._list_absent_players():
            self._pause_match()
        elif self.loop.match.paused:
            self._advance_countdown(elapsed_s)
        else:
            super().advance_time(elapsed_s)

    def draw_frame(self, surface: Surface) -> None:
        super().draw_frame(surface)
        stack, config = self.stack, self._config
        if self.loop.finished or stack.top_screen is not self:
            return
        if self._sensor_players and stack.sensor_problem:
            draw_sensor_problem(surface, stack)
        elif absent_players := self._list_absent_players():
            draw_absent_players(surface, stack, {player: config.get_player_name(player) for player in absent_players})
        elif self.loop.match.paused:
            draw_resume_countdown(surface, self._countdown_remaining_s / RESUME_COUNTDOWN_S)
        elif stack.room:
            advice = {player: stack.room.get_advice(player) for player in self._sensor_players}
            draw_position_advice(surface, advice, is_split=len(config.human_players) > 1)
        draw_pause_progress(surface, stack.pause_progress)
        if self._is_recording and self.recorder:
            draw_recording_indicator(surface, self.recorder.is_recording_images, bool(self._get_image_problem()))

    def create_pause_screen(self) -> Screen:
        stack, config = self.stack, self._config
        actions: dict[str, Callable[[], object]] = {"Start again": self._restart_match}
        for player in self._sensor_players:
            # A recording under a profile's name adapts that profile, so only a guest can be replaced mid-match.
            if config.players[player].profile is None:
                label = f"Someone else as {config.get_player_name(player)}"
                actions[label] = partial(self._release_slot, player, return_to=self)
        actions["Leave the match"] = partial(stack.pop_screen, self._lobby)
        return PauseScreen(stack, actions, get_sport(config.sport).controls, config.keyboard_players)

    def create_results_screen(self) -> Screen:
        stack, lobby, match, players = self.stack, self._lobby, self.loop.match, self._config.players
        for player_config, hand in zip(players, match.hands, strict=True):
            player_config.hand = hand
        actions: dict[str, Callable[[], object]] = {"Rematch": self._restart_match}
        winner = match.sport.winner
        if winner is not None:
            players[winner].win_count += 1
            if len(self._sensor_players) > 1:
                actions["Winner stays on"] = partial(self._release_slot, 1 - winner, return_to=lobby)
        actions["Change players"] = partial(stack.pop_screen, lobby)
        actions["Change sport"] = partial(stack.pop_screen, stack.screens[stack.screens.index(lobby) - 1])
        actions["Main menu"] = partial(stack.pop_screen, stack.screens[0])
        winner_profile = players[winner].profile if winner is not None and winner in self._sensor_players else None
        win_counts = [player_config.win_count for player_config in players]
        return ResultsScreen(stack, match, actions, win_counts, winner_profile)

    def _list_absent_players(self) -> list[int]:
        room = self.stack.room
        return [player for player in self._sensor_players if not (room and room.is_present(player))]

    def _get_image_problem(self) -> str | None:
        """Return why a recording that should have images receives none, unless the whole sensor has stopped."""
        is_expected = self.recorder and self.recorder.is_recording_images and self.stack.is_sensor_active
        return self._image_source.image_problem if is_expected and self._image_source else None

    def _pause_match(self) -> None:
        self._countdown_remaining_s = RESUME_COUNTDOWN_S
        if not self.loop.match.paused:
            self.loop.apply_command(Command("pause"))
            self.stack.mixer.fade_out()

    def _advance_countdown(self, elapsed_s: float) -> None:
        self._countdown_remaining_s -= elapsed_s
        if self._countdown_remaining_s <= 0:
            if self._image_source:
                self._image_source.poll_images()  # discards the images captured during the pause
            self.loop.apply_command(Command("resume"))

    def _restart_match(self) -> None:
        start_match(self.stack, self._config, self._lobby)

    def _release_slot(self, player: int, return_to: Screen) -> None:
        if self.stack.room:
            self.stack.room.release_slot(player)
        self.stack.pop_screen(down_to=return_to)

    def _start_recording(self) -> None:
        sensors = self.stack.sensors
        if sensors and self._sensor_players and self.stack.can_record_images:
            self._image_source = sensors.image_source
        try:
            self.recorder = start_recording(self.loop, image_source=self._image_source)
            self._is_recording = True
        except InputError as error:
            self.stack.show_toast(f"This match is not being recorded. {error}")

    def _poll_recorder(self) -> None:
        """Stop the recorder if the settings no longer allow it, and report a failure once."""
        recorder, settings = self.recorder, self.stack.settings
        if not (recorder and self._is_recording):
            return
        if not settings.record_matches:
            recorder.stop_recording()
        elif not self.stack.can_record_images:
            recorder.stop_image_capture()
            self._image_source = None
        self._is_recording = recorder.is_active
        if recorder.problem:
            self.stack.show_toast(recorder.problem)
        if not (self._has_reported_image_problem or self.loop.match.paused) and (problem := self._get_image_problem()):
            self._has_reported_image_problem = True
            self.stack.show_toast(f"Pictures are not being recorded; skeletons are. {problem}")
