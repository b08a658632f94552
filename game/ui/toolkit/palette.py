"""RGB color constants."""

from typing import TypeAlias

Color: TypeAlias = tuple[int, int, int]

# Text and panels
BLACK = (0, 0, 0)
WHITE = (255, 255, 255)
INK = (10, 13, 26)  # darkest background; also text on light backgrounds
PANEL = (22, 28, 50)
PANEL_LIGHT = (46, 56, 90)
MUTED = (158, 169, 198)
TEXT = (244, 246, 252)
GOLD = (255, 200, 64)  # focus and warnings
GOOD = (84, 220, 146)
BAD = (255, 104, 92)
COOL = (104, 214, 255)

# Players
RED = (226, 54, 58)
BLUE = (44, 120, 240)
PLAYER_COLORS = (RED, BLUE)
PLAYER_TEXT_COLORS = ((255, 158, 150), (150, 198, 255))  # player names on dark backgrounds

# Characters
SKINS = ((228, 174, 136), (176, 116, 78), (222, 162, 116), (122, 80, 56))
HAIRS = ((112, 58, 30), (62, 44, 50), (214, 170, 84), (170, 170, 178))
WOOD = (222, 180, 122)
_SHARED = {"eye": WHITE, "iris": (30, 22, 26), "mouth": (104, 30, 38), "trim": TEXT, "gold": GOLD, "wood": WOOD}
CHARACTERS = (
    {**_SHARED, "skin": SKINS[0], "nose": (226, 158, 124), "hair": HAIRS[0], "kit": (214, 48, 54)}
    | {"glove": (244, 44, 44), "satin": (236, 236, 244), "shorts": (44, 40, 54)},
    {**_SHARED, "skin": SKINS[1], "nose": (170, 106, 72), "hair": HAIRS[1], "kit": (40, 108, 226)}
    | {"glove": (36, 128, 255), "satin": (236, 236, 244), "shorts": (44, 40, 54)},
)

# Venues
SHADOW = (8, 10, 28)
SHIRTS = (RED, BLUE, GOLD, TEXT, (60, 170, 120), (150, 90, 200), (240, 130, 60), (70, 80, 110))
LAMP = (255, 244, 214)
SKY = (130, 186, 240)
BARRIER = (18, 34, 76)
BALL = (255, 168, 44)


def mix_colors(start: Color, end: Color, fraction: float) -> Color:
    """Interpolate linearly from `start` (`fraction` 0) to `end` (`fraction` 1)."""
    red, green, blue = (round(low + (high - low) * fraction) for low, high in zip(start, end, strict=True))
    return red, green, blue
