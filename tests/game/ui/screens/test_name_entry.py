import pygame
import pytest

from game.names import MAX_NAME_LENGTH
from game.ui.screens.name_entry import NameEntryScreen
from recognizer.errors import InputError


@pytest.fixture
def accepted_names():
    return []


@pytest.fixture
def game(start_game, accepted_names):
    game = start_game()
    game.stack.push_screen(NameEntryScreen(game.stack, accepted_names.append))
    return game


def test_on_screen_keyboard_enters_name(game, accepted_names):
    game.click_widgets("Done", "Space", "J", "O", "X", "Erase", "Space", "B", "Space", "Done")
    assert accepted_names == ["Jo B"]


def test_text_input_accepts_unicode_up_to_max_length(game, accepted_names):
    game.send_event(pygame.TEXTINPUT, text="Zoë 李")
    game.press_keys(pygame.K_SPACE, pygame.K_RETURN)
    game.send_event(pygame.TEXTINPUT, text="x" * 100)
    game.press_keys(pygame.K_BACKSPACE, pygame.K_RETURN)
    assert accepted_names == ["Zoë 李", "Zoë 李".ljust(MAX_NAME_LENGTH - 1, "x")]


def test_rejected_name_stays_editable(game, get_screen_text):
    def reject_name(name):
        raise InputError(f"{name} is taken.")

    game.stack.replace_screen(NameEntryScreen(game.stack, reject_name))
    game.click_widgets("A", "Done")
    assert "A is taken." in get_screen_text(game) and game.screen.name == "A"
