"""The JSON metadata of a clip: its labels and who performed it. docs/formats.md describes the keys."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, TypeAlias

import msgspec

from recognizer.clip import Clip, Label, ModelKind, OpenActionSet
from recognizer.errors import InputError
from recognizer.formats.structs import decode_struct, encode_struct
from recognizer.skeleton import Hand

FiniteSeconds: TypeAlias = Annotated[float, msgspec.Meta(ge=-sys.float_info.max, le=sys.float_info.max)]


class StoredLabel(msgspec.Struct, kw_only=True):
    """One item of `labels`. Its attributes are those of `Label`."""

    player: int = 0
    action: str
    peak_s: FiniteSeconds = msgspec.field(name="peak")
    end_s: FiniteSeconds | None = msgspec.field(name="end", default=None)
    onset_s: FiniteSeconds | None = msgspec.field(name="onset", default=None)
    offset_s: FiniteSeconds | None = msgspec.field(name="offset", default=None)
    kind: str | None = None
    by: str = "user"


class StoredAnnotations(msgspec.Struct):
    """The keys of a clip's metadata that a corrections file replaces."""

    labels: list[StoredLabel] = msgspec.field(default_factory=list)
    scored_actions: list[str] | None = msgspec.field(name="scored", default=None)  # if absent, every action
    ignored_spans: list[tuple[FiniteSeconds, FiniteSeconds]] = msgspec.field(name="ignore", default_factory=list)


class StoredSubject(msgspec.Struct):
    """The keys of a clip's metadata that describe its players."""

    subject: str | None = None
    group: str | None = None
    hands: str | list[str] = msgspec.field(name="hand", default="right")  # one for all players, or one each
    model_kind: ModelKind | None = None  # if absent, skeleton


_ANNOTATION_KEYS = StoredAnnotations.__struct_encode_fields__
_KNOWN_KEYS = StoredSubject.__struct_encode_fields__ + _ANNOTATION_KEYS


def apply_clip_metadata(clip: Clip, meta: Mapping[str, Any]) -> Clip:
    """Return `clip` with the stored metadata `meta`. Unknown keys become `Clip.extra`.

    Raises:
        InputError: If a field is invalid. The message names the field; the caller adds the file.
    """
    stored = decode_struct({**meta, "hand": meta.get("hand") or "right"}, StoredSubject, "`meta`")
    return replace(
        apply_annotations(clip, meta, "`meta`"),
        hands=_normalize_hands(stored.hands),
        subject=stored.subject,
        group=stored.group,
        model_kind=stored.model_kind or clip.model_kind,
        extra={key: value for key, value in meta.items() if key not in _KNOWN_KEYS},
    )


def encode_clip_metadata(clip: Clip) -> dict[str, Any]:
    """Return the JSON-serializable metadata of `clip`, without null values."""
    hands = clip.hands[: clip.player_count]
    stored = StoredSubject(clip.subject, clip.group, hands[0] if len(set(hands)) == 1 else list(hands))
    stored.model_kind = None if clip.model_kind == "skeleton" else clip.model_kind
    return _drop_null_values(clip.extra | encode_struct(stored) | encode_annotations(clip))


def apply_annotations(clip: Clip, document: Mapping[str, Any], description: str) -> Clip:
    """Return `clip` with the `labels`, `scored` and `ignore` of a JSON object, in which null is an empty list.

    Args:
        clip: The clip whose annotations are replaced.
        document: A clip's metadata or a corrections file.
        description: What `document` is, for the error message.

    Raises:
        InputError: If a field is invalid. The message names the field; the caller adds the file.
    """
    lists = {key: document[key] or [] for key in _ANNOTATION_KEYS if key in document}
    stored = decode_struct(lists, StoredAnnotations, description)
    labels = tuple(map(_decode_label, stored.labels))
    scored = frozenset(stored.scored_actions or ())
    if stored.scored_actions is None and isinstance(document.get("labels"), list):
        scored = OpenActionSet(label.action for label in labels)
    return replace(clip, labels=labels, scored=scored, ignore=tuple(stored.ignored_spans))


def encode_annotations(clip: Clip) -> dict[str, Any]:
    """Return the JSON-serializable `labels`, `ignore` and, unless it is fully labeled, `scored` of `clip`."""
    scored_actions = None if clip.is_fully_labeled else sorted(clip.scored)
    stored = StoredAnnotations(list(map(_encode_label, clip.labels)), scored_actions, list(clip.ignore))
    document = _drop_null_values(encode_struct(stored))
    return document | {"labels": list(map(_drop_null_values, document["labels"]))}


def _decode_label(stored: StoredLabel) -> Label:
    return Label(**msgspec.structs.asdict(stored))


def _encode_label(label: Label) -> StoredLabel:
    return StoredLabel(**{name: getattr(label, name) for name in StoredLabel.__struct_fields__})


def _normalize_hands(stored: str | list[str]) -> tuple[Hand, ...]:
    """Return the hands of both players, ignoring case and surrounding whitespace."""
    hands = [hand.strip().lower() for hand in ([stored] if isinstance(stored, str) else stored)]
    if not set(hands) <= {"left", "right"}:
        raise InputError(f"invalid `meta`: `hand` must be left or right, got {stored!r}")
    return tuple("left" if hand == "left" else "right" for hand in (hands[0], hands[-1]))


def _drop_null_values(document: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if value is not None}
