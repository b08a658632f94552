"""Puppets: skeletons animated by keys, a script or the computer, which pass through the recognizer as people do."""

from typing import NamedTuple, TypeAlias

Script: TypeAlias = tuple[tuple[float, str], ...]  # the start time in seconds and the name of each move


class Control(NamedTuple):
    """One input of a keyboard puppet.

    Attributes:
        name: What `KeyboardPuppet.press_control` takes.
        title: The label beside its key on screen.
        held: True if it acts for as long as its key is down; False if a press starts a move.
    """

    name: str
    title: str
    held: bool = False
