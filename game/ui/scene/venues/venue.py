"""The static scenery of a sport."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from game.ui.scene.render.primitives import CapsuleArray, concatenate_capsules
from game.ui.scene.render.quads import TexturedQuad, make_horizontal_quad, make_wall_quads
from game.ui.scene.venues.stands import Stands
from game.ui.scene.venues.textures import GAME_TITLE, apply_spotlight, make_billboard_texture, make_solid_texture
from game.ui.toolkit import palette
from game.ui.toolkit.palette import Color
from recognizer.skeleton import FloatArray


@dataclass(frozen=True, eq=False, kw_only=True)
class Venue:
    """Scenery in two layers, with the crowd drawn between them. Only the foreground can occlude characters.

    Attributes:
        fog_color: Fills the background, and is the color that dim spectators fade to.
        seat_positions: World positions `[spectators, 3]`; at least one.
        crowd_brightness: Brightness of the lowest row, in [0, 1].
        background_quads: Drawn in order.
        foreground_quads: Drawn in order.
        background_capsules: Drawn after `background_quads`.
        foreground_capsules: Drawn after `foreground_quads`.
    """

    fog_color: Color
    seat_positions: FloatArray
    crowd_brightness: float
    background_quads: Sequence[TexturedQuad]
    foreground_quads: Sequence[TexturedQuad]
    background_capsules: CapsuleArray = field(default_factory=lambda: concatenate_capsules([]))
    foreground_capsules: CapsuleArray = field(default_factory=lambda: concatenate_capsules([]))


def create_default_venue() -> Venue:
    """Build an empty square floor with billboards and stands, for a sport that defines no venue."""
    floor_size_m = 9.0
    stands = Stands(floor_size_m + 1.4, floor_size_m + 1.4, first_row_y=0.45, row_count=3)
    billboards = make_billboard_texture([(GAME_TITLE, palette.MUTED, palette.BARRIER)] * 4, (448, 144))
    floor = apply_spotlight(make_solid_texture(palette.PANEL_LIGHT, (512, 512)), 2.0, 0.8)
    return Venue(
        fog_color=palette.PANEL,
        seat_positions=stands.generate_seat_positions(),
        crowd_brightness=0.55,
        background_quads=stands.make_tier_quads(palette.PANEL),
        foreground_quads=[
            *make_wall_quads(billboards, floor_size_m, floor_size_m, -0.02, 0.7),
            make_horizontal_quad(floor, floor_size_m, floor_size_m, 0.0),
        ],
    )
