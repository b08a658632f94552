"""The players of a clip: their names, and which are puppets (listed under `puppets` in its metadata)."""

from dataclasses import replace

from recognizer.clip import Clip, ModelKind
from recognizer.events import Outcome
from recognizer.formats.validation import NoSkeletonError


def get_puppet_indices(clip: Clip) -> list[int]:
    """Return the indices of the players that are puppets."""
    stored = clip.extra.get("puppets")
    return [player for player in range(clip.player_count) if isinstance(stored, list) and player in stored]


def get_player_model_kinds(clip: Clip) -> list[ModelKind]:
    """Return the kind of each player's poses. A puppet is a skeleton even in a camera clip."""
    puppet_indices = get_puppet_indices(clip)
    return ["skeleton" if player in puppet_indices else clip.model_kind for player in range(clip.player_count)]


def get_player_names(clip: Clip) -> list[str]:
    """Return each player's name, from `names` or else `subject`; empty strings if neither has one per player."""
    for names in (clip.extra.get("names"), (clip.subject or "").split("+")):
        if isinstance(names, list) and len(names) == clip.player_count:
            return list(map(str, names))
    return [""] * clip.player_count


def remove_puppets(clip: Clip) -> Clip:
    """Return `clip` with only its human players.

    Raises:
        NoSkeletonError: If every player is a puppet.
    """
    puppet_indices = get_puppet_indices(clip)
    if len(puppet_indices) == clip.player_count:
        raise NoSkeletonError(clip.name, "has only puppets, which are never used as training data")
    return select_player(clip, 1 - puppet_indices[0]) if puppet_indices else clip


def select_player(clip: Clip, player: int) -> Clip:
    """Return a one-player clip with that player's action labels and no rule-derived interactions."""
    column = slice(player, player + 1)
    name = get_player_names(clip)[player]
    labels = tuple(replace(label, player=0) for label in clip.labels if label.player == player and label.by != "rule")
    return replace(
        clip,
        joints=clip.joints[:, column],
        states=None if clip.states is None else clip.states[:, column],
        labels=labels,
        scored=type(clip.scored)(clip.scored - (set(Outcome) - {label.action for label in labels})),
        hands=(clip.hands[player], clip.hands[player]),
        subject=name.replace("+", " ") or None,
        extra=clip.extra | {"names": [name], "puppets": [0] if player in get_puppet_indices(clip) else []},
        model_kind=get_player_model_kinds(clip)[player],
    )
