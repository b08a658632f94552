"""Tiered seating on all four sides of a venue."""

from typing import NamedTuple

import numpy as np

from game.ui.scene.render.quads import TexturedQuad, make_wall_quads
from game.ui.scene.venues.textures import make_gradient_texture
from game.ui.toolkit import palette
from game.ui.toolkit.palette import Color
from recognizer.skeleton import FloatArray

ROW_DEPTH_M = 0.8
ROW_RISE_M = 0.46
SEAT_WIDTH_M = 0.6
SEAT_JITTER_M = 0.06
EMPTY_SEAT_FRACTION = 0.05


class Stands(NamedTuple):
    """Concentric rectangular rows of seats, centered on the y axis.

    Attributes:
        width_m: Extent of the first row along x.
        length_m: Extent of the first row along z.
        first_row_y: Height of the first row's seats in metres.
        row_count: Number of rows.
    """

    width_m: float
    length_m: float
    first_row_y: float
    row_count: int

    def get_row_dimensions(self, row: float) -> tuple[float, float, float]:
        """Return the width, length and height in metres of `row`, which may be fractional or beyond the last."""
        growth_m = 2 * row * ROW_DEPTH_M
        return self.width_m + growth_m, self.length_m + growth_m, self.first_row_y + row * ROW_RISE_M

    def make_tier_quads(self, color: Color) -> list[TexturedQuad]:
        """Create the risers behind the rows, ordered back to front."""
        shaded = palette.mix_colors(color, palette.BLACK, 0.6)
        texture = make_gradient_texture([color, shaded, shaded])
        quads = []
        for row in reversed(range(self.row_count)):
            width_m, length_m, y = self.get_row_dimensions(row + 0.4)
            quads += make_wall_quads(texture, width_m, length_m, y - 1.2, y + 0.3)
        return quads

    def generate_seat_positions(self) -> FloatArray:
        """Return the world positions `[spectators, 3]` of the occupied seats. The result is deterministic."""
        rng, seats = np.random.default_rng(0), []
        for row in range(self.row_count):
            width_m, length_m, y = self.get_row_dimensions(row)
            for sign in (-1, 1):
                seats += [(x, y, sign * length_m / 2) for x in np.arange(-width_m / 2, width_m / 2, SEAT_WIDTH_M)]
                seats += [(sign * width_m / 2, y, z) for z in np.arange(-length_m / 2, length_m / 2, SEAT_WIDTH_M)]
        occupied = np.array(seats)[rng.random(len(seats)) > EMPTY_SEAT_FRACTION]
        return occupied + rng.uniform(-SEAT_JITTER_M, SEAT_JITTER_M, occupied.shape)
