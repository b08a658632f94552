"""Puppet clips of calibration moves."""

from game import testing

REPETITION_PERIOD_S = 1.3
SCRIPTS_BY_ACTION = {
    "punch_left": [(0.1, "jab_left")],
    "punch_right": [(0.1, "jab_right")],
    "defend": [(0.1, "guard"), (0.7, "stance")],
    "duck": [(0.1, "duck"), (0.6, "stance")],
    "forehand": [(0.1, "forehand")],
    "backhand": [(0.1, "backhand")],
    "serve": [(0.1, "smash")],
    None: [],
}


def make_repetition_clip(sport, action, hand="right", repetition_count=12):
    """Return a clip of a puppet that performs `action` every `REPETITION_PERIOD_S`, or stands still if it is None."""
    script = [
        (index * REPETITION_PERIOD_S + start_s, move)
        for index in range(repetition_count)
        for start_s, move in SCRIPTS_BY_ACTION[action]
    ]
    return testing.puppet(sport, script, repetition_count * REPETITION_PERIOD_S, hand)
