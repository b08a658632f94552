"""Key bindings and key names in keyboard layouts other than US QWERTY."""

import os
import shutil
import subprocess
import sys

import pygame
import pytest
from pygame import Event

from game.ui.input.keyboard_layout import get_physical_key
from tests.game.ui.test_window import TIMEOUT_S, start_process

KEY_NAMES_SCRIPT = """
import pygame
from game.ui.input.keyboard_layout import format_key_names
pygame.display.init()
print(format_key_names("<a><d><w><j><,>"))
"""


@pytest.mark.parametrize(
    ("key", "scancode", "expected_key"),
    [
        (ord("ф"), pygame.KSCAN_A, pygame.K_a),
        (pygame.K_a, pygame.KSCAN_Q, pygame.K_q),
        (pygame.K_COMMA, pygame.KSCAN_M, pygame.K_m),
        (pygame.K_ESCAPE, pygame.KSCAN_CAPSLOCK, pygame.K_ESCAPE),
    ],
)
def test_get_physical_key_ignores_layout_of_character_keys_only(key, scancode, expected_key):
    assert get_physical_key(Event(pygame.KEYDOWN, key=key, scancode=scancode)) == expected_key


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("setxkbmap")), reason="requires Xvfb and setxkbmap")
@pytest.mark.parametrize(("layout", "expected_names"), [("us", "ADWJ,"), ("fr", "QDZJ;"), ("ru", "ФВЦОБ")])
def test_key_names_follow_x11_layout(layout, expected_names):
    with start_process("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp") as server:
        display = f":{server.stdout.readline().strip()}"
        environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11", "PYTHONUTF8": "1"}
        subprocess.run(["setxkbmap", layout], env=environment, check=True, timeout=TIMEOUT_S)
        output = subprocess.check_output([sys.executable, "-c", KEY_NAMES_SCRIPT], env=environment, timeout=TIMEOUT_S)
    assert output.decode().split()[-1] == expected_names
