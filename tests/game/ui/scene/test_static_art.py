import numpy as np
import pygame
import pytest

from game.sports import get_sport, list_sport_names
from game.ui.scene import draw_backdrop, draw_character
from recognizer.skeleton import JOINT_COUNT, Joint

PORTRAIT_RECT = pygame.Rect(40, 20, 220, 340)


def measure_character_bounds(joints, player, sport):
    surface = pygame.Surface((300, 400), pygame.SRCALPHA)
    draw_character(surface, PORTRAIT_RECT, joints, player, sport)
    return surface.get_bounding_rect(200)


def test_character_is_drawn_mirrored():
    joints = np.array(get_sport("boxing").perform_script((), 0.1)[0])
    joints[[Joint.ElbowRight, Joint.WristRight]] = joints[Joint.ShoulderRight] + np.outer((0.3, 0.6), (1, 0, 0))
    bounds = measure_character_bounds(joints, 0, "boxing")
    assert bounds.right - PORTRAIT_RECT.centerx > 1.5 * (PORTRAIT_RECT.centerx - bounds.left)


@pytest.mark.parametrize("sport", list_sport_names())
def test_untracked_character_fits_its_rect(sport):
    bounds = measure_character_bounds(np.full((JOINT_COUNT, 3), np.nan), 1, sport)
    assert PORTRAIT_RECT.inflate(-4, -4).contains(bounds)
    assert bounds.height > 0.65 * PORTRAIT_RECT.height


@pytest.mark.parametrize("sport", list_sport_names())
def test_backdrop_is_dark_and_not_uniform(sport):
    surface = pygame.Surface((321, 181))
    draw_backdrop(surface, sport)
    pixels = pygame.surfarray.array3d(surface)
    assert pixels.max() < 128
    assert pixels.std() > 8
