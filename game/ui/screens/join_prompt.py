"""Prompts for joining at the sensor, and selection of the slots that can be joined."""

from collections.abc import Iterable

from pygame import Rect, Surface

from game.frames import PLAYER_COUNT
from game.ui.input.gestures import HANGING_DEGREES, RAISED_DEGREES
from game.ui.input.key_bindings import JOIN_KEY
from game.ui.screen_stack import ScreenStack
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_gesture_dial, draw_paragraph
from game.ui.toolkit.text import FONT_SMALL, draw_text

DIAL_RADIUS = 80
POINTER_INSTRUCTION = "Lift a hand to point, and hold it over a button to press."


def format_join_instruction() -> str:
    """Return the instruction for joining, with the join key's name in the current keyboard layout."""
    return f"Raise one hand above your head to join, or press {JOIN_KEY.name}."


def enable_slots(stack: ScreenStack, players: Iterable[int]) -> None:
    """Let people join the slots of `players` only. If that is empty, enable all, so the hand pointer still works."""
    if stack.room:
        stack.room.enabled_slots = tuple(players) or tuple(range(PLAYER_COUNT))


def draw_join_dial(surface: Surface, center: tuple[int, int], stack: ScreenStack, radius: int = DIAL_RADIUS) -> None:
    """Draw the join gesture, with the highest join progress of any tracked body."""
    progress = max(stack.room.join_progress.values(), default=0.0) if stack.room else 0.0
    draw_gesture_dial(surface, center, radius, progress, HANGING_DEGREES, RAISED_DEGREES)


def draw_join_prompt(surface: Surface, rect: Rect, stack: ScreenStack) -> None:
    """Draw the join dial, an instruction and the status of each joined player, from the top of `rect`."""
    room = stack.room
    joined_players = [player for player in range(PLAYER_COUNT) if room and room.has_joined(player)]
    draw_join_dial(surface, (rect.centerx, rect.top + DIAL_RADIUS), stack)
    instruction = POINTER_INSTRUCTION if joined_players else format_join_instruction()
    bottom = draw_paragraph(surface, instruction, rect.move(0, 2 * DIAL_RADIUS + 24), centered=True)
    for line_index, player in enumerate(joined_players):
        advice = room and room.get_advice(player)
        status, color = f"Player {player + 1}: {advice or 'joined'}", palette.GOLD if advice else palette.GOOD
        position = rect.centerx, bottom + 20 + line_index * 32
        draw_text(surface, status, FONT_SMALL, color, width=rect.width, midtop=position)
