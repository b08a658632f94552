"""The sport selection screen: one card per registered sport."""

import math
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from game.demo import DEMO_LEVEL
from game.frames import PLAYER_COUNT
from game.sports import LEVELS, SportDefinition, list_sports
from game.ui.scene import Mood, draw_backdrop, draw_character
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.identity import IdentityDialog
from game.ui.screens.lobby import LobbyScreen
from game.ui.screens.match import DemoScreen
from game.ui.screens.match_config import ControlKind, MatchConfig, PlayerConfig
from game.ui.screens.previews import get_player_preview_pose
from game.ui.toolkit import palette
from game.ui.toolkit.layout import BODY, CANVAS, layout_column, layout_row
from game.ui.toolkit.text import FONT_SMALL, draw_text
from game.ui.toolkit.widgets import PADDING, Button
from recognizer.protocols import Model

CARD_GAP, CARD_BORDER = 32, 8
MAX_SINGLE_ROW_CARD_COUNT = 3
FULL_CARD_RECT = layout_row(BODY, 2, CARD_GAP)[0]
CHARACTER_AREA_WIDTH, CHARACTER_OVERLAP = 504, 130  # on a full-size card
CHARACTER_TURN_DEGREES = 35


class CaptionStyle(NamedTuple):
    """Pixel sizes of the text area at the bottom of a card."""

    height: int
    title_margin: int
    title_font_size: int
    tagline_margin: int
    tagline_font_size: int


FULL_CAPTION = CaptionStyle(104, 14, 42, 6, FONT_SMALL)
COMPACT_CAPTION = CaptionStyle(64, 7, 28, 2, 16)


def layout_cards(card_count: int) -> list[Rect]:
    """Return `card_count` equal rectangles, centered in `BODY`, in one row or two."""
    row_count = 1 if card_count <= MAX_SINGLE_ROW_CARD_COUNT else 2
    column_count = math.ceil(card_count / row_count)
    width = min(layout_row(BODY, column_count, CARD_GAP)[0].width, FULL_CARD_RECT.width)
    max_height = (BODY.height - CARD_GAP * (row_count - 1)) // row_count
    height = min(max_height, FULL_CARD_RECT.height * width // FULL_CARD_RECT.width)
    top = BODY.centery - (row_count * (height + CARD_GAP) - CARD_GAP) // 2
    rects = []
    for row_index, row in enumerate(layout_column(Rect(0, top, 0, height), row_count, CARD_GAP)):
        count = min(column_count, card_count - row_index * column_count)
        area = row.move_to(width=count * (width + CARD_GAP) - CARD_GAP).move_to(centerx=BODY.centerx)
        rects += layout_row(area, count, CARD_GAP)
    return rects


def preload_card_image(sport: str) -> None:
    """Render and cache the card image of `sport`, at its size for the currently registered sports."""
    _render_card_image(sport, _get_image_rect(layout_cards(len(list_sports()))[0]).size)


def _get_caption_style(card: Rect) -> CaptionStyle:
    return FULL_CAPTION if card.size == FULL_CARD_RECT.size else COMPACT_CAPTION


def _get_image_rect(card: Rect) -> Rect:
    image_rect = card.inflate(-2 * CARD_BORDER, -CARD_BORDER - _get_caption_style(card).height)
    return image_rect.move_to(top=card.top + CARD_BORDER)


@cache
def _render_card_image(sport: str, size: tuple[int, int]) -> Surface:
    """Render the sport's backdrop at double brightness, with rounded corners."""
    backdrop = Surface(CANVAS.size)
    draw_backdrop(backdrop, sport)
    backdrop.blit(backdrop.copy(), special_flags=pygame.BLEND_RGB_ADD)
    image = Surface(size, pygame.SRCALPHA)
    pygame.draw.rect(image, palette.WHITE, image.get_rect(), border_radius=CARD_BORDER)
    # Smaller cards crop the backdrop, so that it has the same proportions on every card.
    full_rect = _get_image_rect(FULL_CARD_RECT)
    scaled_height = max(image.height, full_rect.height * image.width // full_rect.width)
    scaled = pygame.transform.smoothscale(backdrop, (image.width, scaled_height))
    image.blit(scaled, scaled.get_rect(center=image.get_rect().center), special_flags=pygame.BLEND_RGB_MULT)
    return image


class SportCard(Button):
    """A button that shows two animated characters in the venue of `sport`."""

    def __init__(self, rect: Rect, stack: ScreenStack, sport: SportDefinition, action: Callable[[], object]) -> None:
        super().__init__(rect, sport.title, action)
        self._stack, self._sport = stack, sport

    def draw_widget(self, surface: Surface, is_focused: bool) -> None:
        color = self._draw_background(surface, is_focused)
        image_rect = _get_image_rect(self.rect)
        surface.blit(_render_card_image(self._sport.name, image_rect.size), image_rect)
        self._draw_characters(surface, image_rect)
        style, width = _get_caption_style(self.rect), self.rect.width - PADDING
        title_position = image_rect.move(0, style.title_margin).midbottom
        title_rect = draw_text(surface, self.label, style.title_font_size, color, width=width, midtop=title_position)
        tagline_position = title_rect.move(0, style.tagline_margin).midbottom
        draw_text(surface, self._sport.tagline, style.tagline_font_size, color, width=width, midtop=tagline_position)

    def _draw_characters(self, surface: Surface, image_rect: Rect) -> None:
        sport, scale = self._sport.name, image_rect.height / _get_image_rect(FULL_CARD_RECT).height
        area = image_rect.move_to(width=round(CHARACTER_AREA_WIDTH * scale)).move_to(centerx=image_rect.centerx)
        for player, rect in enumerate(layout_row(area, PLAYER_COUNT, gap=-round(CHARACTER_OVERLAP * scale))):
            joints = get_player_preview_pose(sport, player, self._stack.time_s)
            turn_degrees = CHARACTER_TURN_DEGREES * (1 - 2 * player)
            draw_character(surface, rect, joints, player, sport, mood=Mood.FIERCE, turn_degrees=turn_degrees)


class SportSelectionScreen(Screen):
    """Opens the lobby or a demo of the chosen sport. It owns the `MatchConfig`, so the players persist across sports.

    Args:
        stack: The screen stack.
        human_count: Number of human players. With 0, a card starts a demo.
        model_overrides: Models by sport name, to use instead of shipped models and profiles.
    """

    title = "Choose a sport"

    def __init__(self, stack: ScreenStack, human_count: int, model_overrides: Mapping[str, Model]) -> None:
        super().__init__(stack)
        control: ControlKind = "sensor" if stack.is_sensor_expected else "keyboard"
        level = LEVELS[0] if human_count else DEMO_LEVEL
        if human_count == 1 and stack.pointer.player == 1:
            stack.swap_slots()  # the person who pressed "One player" becomes player 0
        players = [PlayerConfig(control if index < human_count else "computer", level) for index in range(PLAYER_COUNT)]
        sports = list_sports()
        self._config = MatchConfig(sports[0].name, players, model_overrides)
        for player in range(PLAYER_COUNT):
            self.on_slot_changed(player)
        cards = [
            SportCard(rect, stack, sport, partial(self._select_sport, sport.name))
            for rect, sport in zip(layout_cards(len(sports)), sports, strict=True)
        ]
        self.widgets = [*cards, self.make_back_button()]

    def on_slot_changed(self, player: int) -> None:
        """Set the playing hand to the one raised to join. Releasing a slot clears its profile and the win counts."""
        room, player_config = self.stack.room, self._config.players[player]
        if room and player_config.control == "sensor":
            player_config.hand = room.get_join_hand(player)
            if not room.has_joined(player):
                self._clear_profile(player)

    def create_identity_dialog(self, player: int) -> Screen | None:
        room, player_config = self.stack.room, self._config.players[player]
        if not (room and player_config.control == "sensor" and player_config.profile):
            return None
        return IdentityDialog(self.stack, room, player, player_config.profile, partial(self._change_player, player))

    def _clear_profile(self, player: int) -> None:
        self._config.players[player].profile = None
        self._config.reset_win_counts()

    def _change_player(self, player: int) -> None:
        """Return to the lobby with a guest in the slot. This ends any match, whose recording names the profile."""
        self._clear_profile(player)
        lobbies = (screen for screen in self.stack.screens if isinstance(screen, LobbyScreen))
        self.stack.pop_screen(down_to=next(lobbies, self))

    def _select_sport(self, sport: str) -> None:
        stack, config = self.stack, self._config
        config.sport = sport
        screen = LobbyScreen(stack, config) if config.human_players else DemoScreen(stack, config.create_loop(stack))
        stack.push_screen(screen)
