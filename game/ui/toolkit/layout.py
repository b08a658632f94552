"""Standard screen regions and rectangle layout, in canvas pixels."""

from pygame import Rect

CANVAS = Rect(0, 0, 1280, 720)  # screens draw at this size; the window scales the result
SAFE_AREA = CANVAS.inflate(-128, -64)  # visible on a TV with overscan
BODY = Rect(SAFE_AREA.left, 116, SAFE_AREA.width, 468)  # between the title and the footer
FOOTER = Rect(SAFE_AREA.left, 602, SAFE_AREA.width, 64)  # one row of buttons


def layout_column(first: Rect, count: int, gap: int = 14) -> list[Rect]:
    """Return `count` copies of `first`, stacked downwards `gap` pixels apart."""
    return [first.move(0, index * (first.height + gap)) for index in range(count)]


def layout_row(area: Rect, count: int, gap: int = 18) -> list[Rect]:
    """Split `area` into `count` rectangles of equal width, `gap` pixels apart. A negative `gap` overlaps them."""
    width = (area.width - gap * (count - 1)) // count
    return [Rect(area.left + index * (width + gap), area.top, width, area.height) for index in range(count)]
