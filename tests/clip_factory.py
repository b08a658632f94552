"""Synthetic labeled clips for testing the code paths that train. They are not evidence of accuracy."""

from dataclasses import replace

import numpy as np

from game.testing import puppet
from recognizer.clip import Label
from recognizer.training.transforms import add_jitter

PEAK_DELAY_S = 0.17  # from the start of a puppet's punch


def make_boxer_clip(subject, moves=("jab_left", "jab_right") * 3, action_names=None):
    """Return a one-player clip with one move every 2 s.

    `action_names` maps a move to its label, overriding the default `punch_<side>`. `subject` seeds the sensor noise.
    """
    script = [(1.5 + 2 * index, move) for index, move in enumerate(moves)]
    clip = puppet("boxing", script, 2 * len(moves) + 1)
    actions = [(action_names or {}).get(move, f"punch_{move.split('_')[-1]}") for move in moves]
    labels = tuple(
        Label(0, action, start_s + PEAK_DELAY_S, "model") for (start_s, _), action in zip(script, actions, strict=True)
    )
    clip = add_jitter(clip, 0.003, np.random.default_rng(list(subject.encode())))
    return replace(
        clip, labels=labels, scored=frozenset({"punch_left", "punch_right", *actions}), subject=subject, name=subject
    )
