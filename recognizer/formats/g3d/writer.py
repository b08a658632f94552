"""Write clips as G3D takes."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from recognizer.clip import Clip
from recognizer.errors import make_file_error
from recognizer.formats.g3d import layout
from recognizer.formats.g3d.documents import format_action_points_xml, format_frame_xml
from recognizer.formats.g3d.sidecar import write_sidecar
from recognizer.formats.recording.schema import COLOR_IMAGE, RecordedImage
from recognizer.skeleton import TrackingState

PLAYER_INDEX_BITS = 3  # the low bits of each depth pixel; the remaining bits are millimetres
MAX_DEPTH_MM = 2 ** (16 - PLAYER_INDEX_BITS) - 1


def export_takes(
    clips: Sequence[Clip], images: Sequence[Iterable[RecordedImage]], staging_directory: Path, output_directory: Path
) -> None:
    """Implement `FormatWriter.write_directory`: one `KinectOutput<N>` subdirectory per clip.

    A single clip is written without the subdirectory if `output_directory` itself has such a name.
    """
    take_number = layout.parse_take_number(output_directory)
    if len(clips) == 1 and take_number is not None:
        write_take(clips[0], staging_directory, take_number, images[0])
        return
    for number, (clip, clip_images) in enumerate(zip(clips, images, strict=True), 1):
        write_take(clip, staging_directory / f"KinectOutput{number}", number, clip_images)


def write_take(clip: Clip, take: Path, take_number: int, images: Iterable[RecordedImage] = ()) -> None:
    """Write the frames, action points, sidecar and images of one take.

    Args:
        clip: The clip to write.
        take: The take's directory, which must not contain any of these files yet.
        take_number: The `N` of `ActionPoints<N>.xml`.
        images: Images whose `frame_index` refers to `clip`.

    Raises:
        InputError: If `clip` has more than `layout.MAX_FRAME_COUNT` frames.
        OSError: If a file cannot be written.
    """
    if len(clip.time_s) > layout.MAX_FRAME_COUNT:
        cause = f"has {len(clip.time_s)} frames, more than the limit of {layout.MAX_FRAME_COUNT} for a G3D take"
        raise make_file_error(clip.name, cause)
    frame_directory = take / "Skeleton"
    frame_directory.mkdir(parents=True)
    sidecar = write_sidecar(clip, take / layout.SIDECAR_NAME)
    states = np.full(clip.joints.shape[:3], TrackingState.TRACKED) if clip.states is None else clip.states
    for index, frame_number in enumerate(sidecar.frame_numbers):
        text = format_frame_xml(clip.joints[index], states[index])
        (frame_directory / f"Skeleton {frame_number}.xml").write_text(text, encoding="utf-8")
    points = (sidecar.make_action_point(label) for label in clip.labels if label.by != "rule")
    (take / f"ActionPoints{take_number}.xml").write_text(format_action_points_xml(points), encoding="utf-8")
    for image in images:
        _write_image(image, take, int(sidecar.frame_numbers[image.frame_index]))


def _write_image(image: RecordedImage, take: Path, frame_number: int) -> None:
    directory = take / image.kind.capitalize()
    directory.mkdir(exist_ok=True)
    pixels = image.pixels
    if image.kind != COLOR_IMAGE:
        pixels = np.where(pixels > MAX_DEPTH_MM, 0, pixels << PLAYER_INDEX_BITS)
    Image.fromarray(pixels).save(directory / f"{directory.name} {frame_number}.png", compress_level=1)
