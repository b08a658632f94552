"""Routing of key events to keyboard puppets."""

import pygame
from pygame import Event

from game.loop import MatchLoop
from game.sources.puppets.keyboard import KeyboardPuppet
from game.ui.input.key_bindings import make_key_bindings
from game.ui.input.keyboard_layout import get_physical_key


class KeyboardInput:
    """Operates the keyboard puppets of one match loop."""

    def __init__(self, loop: MatchLoop) -> None:
        self._puppets = {
            player: puppet for player, puppet in loop.puppets.items() if isinstance(puppet, KeyboardPuppet)
        }
        self._bindings = make_key_bindings(loop.match.setup.sport, list(self._puppets))

    def handle_event(self, event: Event) -> bool:
        """Press or release the control bound to a key event, and return whether `event` was consumed."""
        if event.type not in (pygame.KEYDOWN, pygame.KEYUP) or get_physical_key(event) not in self._bindings:
            return False
        player, control_name = self._bindings[get_physical_key(event)]
        if event.type == pygame.KEYDOWN:
            self._puppets[player].press_control(control_name)
        else:
            self._puppets[player].release_control(control_name)
        return True

    def release_controls(self) -> None:
        """Release every control. Call this before another screen starts to receive the KEYUP events."""
        for player, control_name in self._bindings.values():
            self._puppets[player].release_control(control_name)
