"""Scripted puppets, for tests, menus and tutorials."""

from collections import deque
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from game.sources.puppets.animator import Animator
from game.sources.puppets.motions import load_animation_set
from recognizer.errors import InputError
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, FloatArray, Hand

STEP_TARGETS_M = {"step_left": -0.35, "step_back": 0.0, "step_right": 0.35}


def list_script_moves(motions_file: Path) -> tuple[str, ...]:
    """Return the names of the moves and postures in `motions_file`, and of the steps."""
    postures, moves = load_animation_set(motions_file, "right")
    return (*moves, *postures, *STEP_TARGETS_M)


def perform_script(
    motions_file: Path,
    script: Iterable[tuple[float, str]],
    duration_s: float,
    hand: Hand = "right",
    player: int = 0,
) -> FloatArray:
    """Animate a puppet through `script`.

    Args:
        motions_file: The sport's postures and moves.
        script: The start time in seconds and the name of each move. A posture lasts until the next posture.
        duration_s: The length of the animation.
        hand: The playing hand.
        player: Selects the side of the room.

    Returns:
        Joints `[frames, 25, 3]` in metres, at 30 Hz.

    Raises:
        InputError: If `script` names an unknown move.
    """
    pending = deque(sorted(script))
    known_moves = list_script_moves(motions_file)
    for _, name in pending:
        if name not in known_moves:
            raise InputError(f"script has the unknown move {name!r}; {motions_file.name} has {', '.join(known_moves)}")
    animator = Animator(motions_file, hand)
    joints = np.empty((round(duration_s * RATE_HZ), JOINT_COUNT, 3), np.float32)
    for frame_index in range(len(joints)):
        while pending and pending[0][0] * RATE_HZ < frame_index:
            _start_script_move(animator, pending.popleft()[1])
        joints[frame_index] = animator.advance_frame(player)
    return joints


def _start_script_move(animator: Animator, name: str) -> None:
    if name in STEP_TARGETS_M:
        animator.step_to(STEP_TARGETS_M[name])
    elif name in animator.postures:
        animator.posture = name
    else:
        animator.start_move(name)
