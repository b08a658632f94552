"""The 3D view of a match, the interface that a sport's presentation implements, and scene art for other screens."""

from game.ui.scene.character.model import Mood
from game.ui.scene.hud.post_match import draw_confetti
from game.ui.scene.presentation import SportPresentation, load_presentation
from game.ui.scene.staging import Staging
from game.ui.scene.static_art import draw_backdrop, draw_character, precompile_renderer
from game.ui.scene.view import MatchView

__all__ = [
    "MatchView",
    "Mood",
    "SportPresentation",
    "Staging",
    "draw_backdrop",
    "draw_character",
    "draw_confetti",
    "load_presentation",
    "precompile_renderer",
]
