"""Stroke animation for both puppets. They draw the paddle back early, so that the stroke itself is quick."""

from game.sources.puppets.animator import Animator


def choose_stroke(ball_offset_m: float) -> str:
    """Return the stroke for a ball that arrives `ball_offset_m` to the forehand side."""
    return "forehand" if ball_offset_m >= 0 else "backhand"


def compute_windup_s(animator: Animator, stroke: str) -> float:
    """Return the wind-up time that `stroke` still needs; 0 if the paddle is already drawn back."""
    return min(animator.compute_settling_time_s(f"{stroke}_ready"), animator.moves[stroke].windup_s)


def start_stroke(animator: Animator, stroke: str, tempo: float = 1.0) -> float:
    """Start `stroke` with the shortest wind-up, and return its contact time on the animator's clock."""
    return animator.start_move(stroke, compute_windup_s(animator, stroke), tempo)
