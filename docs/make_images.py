"""Generate docs/images from matches between computer players: `python docs/make_images.py`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import TypeAlias

import pygame
from PIL import Image

from game.demo import create_demo_loop
from game.simulation import Cue
from game.sports.boxing.cues import KnockdownCue, KnockoutCue, PunchCue
from game.sports.boxing.punch import Punch, PunchKind, PunchResult, PunchTarget
from game.sports.table_tennis.cues import BounceCue, ShotStyle, StrokeCue
from game.ui.scene import MatchView
from game.ui.sound import SoundMixer
from recognizer.events import Action

OUTPUT_DIRECTORY = Path(__file__).parent / "images"
IMAGE_SIZE = 1280, 720
FRAME_S = 1 / 60
ANIMATION_SIZE = 640, 360
ANIMATION_STRIDE = 3  # rendered frames per animation frame
MAX_ANIMATION_BYTES = 2_000_000
SPLIT_SCREEN, SIDE_VIEW = (0, 1), ()  # values of `viewers`

CuePredicate: TypeAlias = Callable[[Sequence[Cue]], bool]  # receives a match's cues up to and including a candidate


def render_frames(
    sport: str, viewers: Sequence[int], predicate: CuePredicate, offset_s: float, is_overlay_visible: bool = False
) -> Iterator[Image.Image]:
    """Yield frames without end, starting near the first cue of any demo match that satisfies `predicate`.

    Args:
        sport: The name of a registered sport.
        viewers: As for `MatchView`.
        predicate: Selects the cue. Seeds are tried in order from 0.
        offset_s: Time of the first frame relative to the cue; may be negative.
        is_overlay_visible: Whether to draw the debug overlay.
    """
    seed, cue_time_s = next((seed, time_s) for seed in count() for time_s in _find_cue_times(sport, seed, predicate))
    loop, surface = create_demo_loop(sport, seed), pygame.Surface(IMAGE_SIZE)
    view = MatchView(loop.match, viewers, SoundMixer(0.0))
    view.is_overlay_visible = is_overlay_visible
    for frame_count in count(1):
        loop.advance_time(FRAME_S)
        view.advance_time(FRAME_S)
        if frame_count * FRAME_S >= cue_time_s + offset_s:
            view.draw_frame(surface)
            yield Image.frombytes("RGB", IMAGE_SIZE, pygame.image.tobytes(surface, "RGB"))


def _find_cue_times(sport: str, seed: int, predicate: CuePredicate) -> list[float]:
    cues = create_demo_loop(sport, seed).run_to_end().sport.cues
    return [cue.time_s for index, cue in enumerate(cues) if predicate(cues[: index + 1])]


def is_isolated_hit(cues: Sequence[Cue]) -> bool:
    """Match a right straight to the head, well into the match, with no other punch's marker on screen."""
    match cues[-1]:
        case PunchCue(
            result=PunchResult.HIT,
            punch=Punch(hand="right", kind=PunchKind.STRAIGHT, target=PunchTarget.HEAD, is_counter=False),
        ):
            return len(cues) > 14 and cues[-1].time_s > cues[-2].time_s + 0.6
    return False


def is_block(cues: Sequence[Cue]) -> bool:
    """Match a blocked punch, well into the match."""
    return len(cues) > 20 and isinstance(cues[-1], PunchCue) and cues[-1].result is PunchResult.BLOCK


def is_immediate_knockout(cues: Sequence[Cue]) -> bool:
    """Match a knockout by an isolated punch, without a count."""
    return _ends_with_types(cues, [KnockdownCue, KnockoutCue]) and cues[-3].time_s > cues[-4].time_s + 0.5


def is_rally_topspin(cues: Sequence[Cue]) -> bool:
    """Match a forehand topspin that is at least the fourth stroke of a rally, well into the match."""
    match cues[-1]:
        case StrokeCue(stroke=Action.FOREHAND, style=ShotStyle.TOPSPIN):
            return len(cues) > 60 and _ends_with_types(cues, [StrokeCue, BounceCue] * 3 + [StrokeCue])
    return False


def _ends_with_types(cues: Sequence[Cue], cue_types: list[type[Cue]]) -> bool:
    return [type(cue) for cue in cues[-len(cue_types) :]] == cue_types


def save_animation(path: Path, *scenes: tuple[Iterator[Image.Image], float]) -> None:
    """Save `scenes`, each a frame iterator and a duration in seconds, as one animated image.

    Raises:
        SystemExit: If the file exceeds `MAX_ANIMATION_BYTES`.
    """
    first_image, *other_images = (
        image.resize(ANIMATION_SIZE, Image.Resampling.LANCZOS)
        for frames, duration_s in scenes
        for image in islice(frames, 0, round(duration_s / FRAME_S), ANIMATION_STRIDE)
    )
    frame_ms = round(1000 * FRAME_S * ANIMATION_STRIDE)
    first_image.save(path, save_all=True, append_images=other_images, duration=frame_ms, quality=40, method=4)
    if (byte_count := path.stat().st_size) > MAX_ANIMATION_BYTES:
        raise SystemExit(
            f"{path}: size is {byte_count} bytes, but the limit is {MAX_ANIMATION_BYTES}. Shorten a scene."
        )


def main() -> None:
    """Write the still images and the animation to `OUTPUT_DIRECTORY`."""
    stills = {
        "boxing": render_frames("boxing", SPLIT_SCREEN, is_isolated_hit, 0.07),
        "knockout": render_frames("boxing", SIDE_VIEW, is_immediate_knockout, 4.02),
        "overlay": render_frames("boxing", SIDE_VIEW, is_block, 0.07, is_overlay_visible=True),
        "table-tennis": render_frames("table-tennis", SPLIT_SCREEN, is_rally_topspin, 0.07),
        "hall": render_frames("table-tennis", SIDE_VIEW, is_rally_topspin, 0.12),
    }
    for name, frames in stills.items():
        next(frames).save(OUTPUT_DIRECTORY / f"{name}.jpg", quality=88, subsampling=0)
    save_animation(
        OUTPUT_DIRECTORY / "play.webp",
        (render_frames("boxing", SPLIT_SCREEN, is_isolated_hit, -1.2), 2.2),
        (render_frames("table-tennis", SPLIT_SCREEN, is_rally_topspin, -2.0), 2.5),
        (render_frames("boxing", SIDE_VIEW, is_immediate_knockout, 3.5), 1.8),
    )


if __name__ == "__main__":
    main()
