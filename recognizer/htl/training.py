"""HTL training: learn templates on the source dataset, then adapt them to the target dataset."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np
from threadpoolctl import threadpool_limits

from recognizer.camera.virtual import film_clip
from recognizer.clip import Clip
from recognizer.htl.augmentation import generate_augmented_clips
from recognizer.htl.compounds import generate_compound_tracks
from recognizer.htl.config import CAMERA_CONFIG, GAME_CONFIG, PRESETS, HtlConfig
from recognizer.htl.model import HtlModel
from recognizer.htl.optimizer import train_readout
from recognizer.htl.prototypes import build_prototype_bank
from recognizer.htl.readout import MAX_KIND_COUNT, Readout
from recognizer.htl.replay_buffer import sample_replay_windows
from recognizer.htl.targets import build_training_set
from recognizer.htl.template_bank import TemplateBank
from recognizer.htl.transfer import select_threshold, transfer_templates
from recognizer.preprocessing.features import BODY_PARTS
from recognizer.preprocessing.tracks import Track, extract_tracks
from recognizer.progress import ProgressCallback
from recognizer.skeleton import FloatArray
from recognizer.training.dataset import are_actions_handed, has_labeled_example, validate_training_tracks
from recognizer.training.source_templates import are_actions_slow, learn_template


def train_model(
    method: str, target: Sequence[Clip], source: Sequence[Clip], actions: Sequence[str], progress: ProgressCallback
) -> HtlModel:
    """Train an HTL model. The result is deterministic.

    Args:
        method: A key of `PRESETS`. `htl` becomes `htl-camera` if `target` has a camera clip, and `htl-camera` films
            3D clips through a virtual camera.
        target: Labeled clips of the domain that the model will run in.
        source: Labeled clips of simple actions. An action without a source example gets its template from `target`.
        actions: The actions to detect.
        progress: Receives each stage's name and completed fraction.

    Raises:
        InputError: If an action has no tracked example in `target`, or no target clip scores it.
    """
    config, is_handed = PRESETS[method], are_actions_handed(actions)
    if config is GAME_CONFIG and any(clip.model_kind == "camera" for clip in target):
        config = CAMERA_CONFIG
    config, rng = config.specialize_for_actions(actions), np.random.default_rng(0)
    is_camera = config.feature_set.model_kind == "camera"

    def extract_all_tracks(clips: Iterable[Clip]) -> list[Track]:
        clips = (film_clip(clip, rng) for clip in clips) if is_camera else clips
        return [track for clip in clips for track in extract_tracks(clip, config.feature_set, is_handed)]

    with threadpool_limits(1):  # the summation order, and so the model, depends on the thread count
        source_tracks, target_tracks = extract_all_tracks(source), extract_all_tracks(target)
        validate_training_tracks(target_tracks, actions)
        if config.readout and are_actions_slow(target_tracks, actions):
            config = config.double_time_scale()
        template_tracks = {
            action: source_tracks if has_labeled_example(source_tracks, action) else target_tracks for action in actions
        }
        templates = []
        for index, action in enumerate(actions):
            progress("Learning key poses", index / len(actions))
            templates.append(learn_template(template_tracks[action], action))
        key_poses = np.stack(templates)
        tracks_by_action = dict.fromkeys(actions, target_tracks) if config.adapts_to_target else template_tracks
        if config.readout is None:
            kinds: tuple[tuple[str, ...], ...] = ((),) * len(actions)
            replay_windows: FloatArray = np.zeros(0)
            bank, readout = _fit_threshold_model(key_poses, tracks_by_action, target_tracks, config, progress)
        else:
            progress("Finding styles", 0)
            kinds = tuple(_select_kinds(target_tracks, action) for action in actions)
            _, peak_fragments = transfer_templates(key_poses, tracks_by_action, config.fragment_lengths[0], config)
            augmented_clips = generate_augmented_clips(target, actions, config.readout, is_camera, rng)
            augmented_tracks = extract_all_tracks(augmented_clips)
            bank = build_prototype_bank(peak_fragments, augmented_tracks, actions, config.strides, config.readout, rng)
            progress("Matching templates", 0)
            training_tracks = chain(augmented_tracks, generate_compound_tracks(augmented_tracks, actions, rng))
            training_set = build_training_set(training_tracks, bank, actions, kinds, rng)
            readout = train_readout(
                training_set, bank, actions, config.readout, rng, partial(progress, "Learning weights")
            )
            replay_windows = sample_replay_windows(augmented_tracks, bank, readout, actions, rng)
    return HtlModel(
        method=config.name,
        actions=tuple(actions),
        kinds=kinds,
        feature_set=config.feature_set,
        is_handed=is_handed,
        key_poses=key_poses,
        bank=bank,
        readout=readout,
        debounce=config.debounce,
        replay_windows=replay_windows,
    )


def _fit_threshold_model(
    key_poses: FloatArray,
    tracks_by_action: Mapping[str, Sequence[Track]],
    target_tracks: Sequence[Track],
    config: HtlConfig,
    progress: ProgressCallback,
) -> tuple[TemplateBank, Readout]:
    """Run the thesis's adaptation at each fragment length, and return the result with the best F1 on the target."""
    candidates = []
    for index, length in enumerate(config.fragment_lengths):
        progress("Choosing the fragment size", index / len(config.fragment_lengths))
        part_weights, peak_fragments = transfer_templates(key_poses, tracks_by_action, length, config)
        fragments_by_part = [peak_fragments[..., part, :] for part in range(len(BODY_PARTS))]
        bank = TemplateBank.from_parts(fragments_by_part, config.strides)
        f1, readout = select_threshold(bank, part_weights, target_tracks, list(tracks_by_action), config.debounce)
        candidates.append((f1, bank, readout))
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _select_kinds(tracks: Sequence[Track], action: str) -> tuple[str, ...]:
    """Return the `MAX_KIND_COUNT` most frequent kinds of `action` in name order, or none if it has fewer."""
    counts = Counter(label.kind for track in tracks for label in track.labels if label.action == action and label.kind)
    if len(counts) < MAX_KIND_COUNT:
        return ()
    return tuple(sorted(kind for kind, _ in counts.most_common(MAX_KIND_COUNT)))
