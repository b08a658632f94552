"""`counterpunch detect`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from game.commands.console import print_json
from game.commands.options import ModelOption, SportOption, add_read_options
from recognizer.events import Detections
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions


@add_read_options
def detect_events(
    paths: Annotated[list[Path], typer.Argument(help="Skeleton files or videos, or directories.", metavar="FILE...")],
    sport: SportOption,
    model_path: ModelOption = None,
    hand: Annotated[
        Literal["left", "right"] | None, typer.Option("--hand", help="The playing hand. Default: from the file.")
    ] = None,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Print the actions and interactions in skeleton files and videos, as JSON Lines."""
    from game.sports import get_sport, load_sport_model
    from game.sports.model_selection import select_clip_models
    from recognizer.formats import read_clips
    from recognizer.pipeline import detect

    definition, model = get_sport(sport), load_sport_model(sport, model_path) if model_path else None
    for path in paths:
        clips = read_clips(path, puppets=True, options=read_options)
        models_by_clip = {clip: select_clip_models(definition, clip, model, model_path) for clip in clips}
        for clip, models in models_by_clip.items():
            detections = detect(replace(clip, hands=(hand, hand)) if hand else clip, models, definition.rules)
            for record in serialize_detections(detections, float(clip.time_s[-1])):
                print_json({"file": clip.name, **record})


def serialize_detections(detections: Detections, clip_end_s: float) -> list[dict[str, Any]]:
    """Convert `detections` to the JSON records of `detect`, sorted by detection time.

    Args:
        detections: The recognizer's output for one clip.
        clip_end_s: The time of the clip's last frame, used as the end of any segment that is still open.
    """
    records: list[dict[str, Any]] = []
    for segment in detections.segments:
        start_s = round(segment.start_s, 3)
        end_s = round(clip_end_s if segment.end_s is None else segment.end_s, 3)
        times = {"time": start_s, "start": start_s, "end": end_s}
        records.append({"type": "action", "player": segment.player, "name": segment.action, **times})
    for interaction in detections.interactions:
        time_s = round(interaction.time_s, 3)
        records.append({"type": "interaction", "player": interaction.player, "name": interaction.name, "time": time_s})
    return sorted(records, key=lambda record: record["time"])
