import pygame
import pytest
from matplotlib import font_manager

from game.ui.toolkit import fonts, palette
from game.ui.toolkit.text import draw_text, render_text, truncate_text


def test_draw_text_positions_line_at_anchor():
    surface = pygame.Surface((200, 100), pygame.SRCALPHA)
    rect = draw_text(surface, "Round 1", 24, midright=(190, 50))
    assert rect.midright == (190, 50)
    assert rect.contains(surface.get_bounding_rect())
    assert surface.get_bounding_rect().width > 0.9 * rect.width


def test_truncate_text_changes_only_text_that_is_too_wide():
    assert truncate_text("Ann", 30, 200) == "Ann"
    truncated = truncate_text("Bartholomew Featherstonehaugh", 30, 200)
    assert truncated.startswith("Barth")
    assert truncated.endswith("…")
    assert render_text(truncated, 30).width <= 200


@pytest.mark.parametrize("size", [12, 60])
@pytest.mark.parametrize(
    "text", ["", "a\0b", "two\nlines", "\u200b", "\u0301", "\u034f", "a\ufffc", "\ud800", "Zoë 😀"]
)
def test_render_text_renders_any_string_as_one_line(text, size):
    assert render_text(text, size, outline=palette.INK).height < 1.5 * size


def test_render_text_works_after_pygame_quit():
    expected_size = render_text("abc", 25).size
    pygame.quit()
    assert render_text("abc", 25, palette.GOLD).size == expected_size


@pytest.mark.parametrize("joiner", ["\u200c", "\u200d"])
def test_render_text_gives_joiners_no_width(joiner):
    assert render_text(f"ab{joiner}cd", 24).size == render_text("abcd", 24).size


def test_script_missing_from_the_default_font_is_shaped_in_a_system_font(monkeypatch):
    monkeypatch.setattr(pygame.font, "match_font", lambda name, bold: str(font_manager.findfont("DejaVu Sans")))
    monkeypatch.setattr(fonts, "_find_font_path", fonts._find_font_path.__wrapped__)
    joined, separated = (fonts.render_glyphs(f"Ann: ب{joiner}ب", 60, palette.TEXT) for joiner in ("", "\u200c"))
    assert joined.width < separated.width - 10
    assert joined.height == fonts.get_font(60).get_height()
