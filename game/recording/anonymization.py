"""Replace the names in clips with pseudonyms that are stable for one user and meaningless to everyone else."""

import hmac
import re
import secrets
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from game.paths import get_data_directory
from recognizer.clip import Clip
from recognizer.errors import make_file_error
from recognizer.events import Action, Outcome
from recognizer.formats.atomic import open_atomic
from recognizer.formats.locking import lock_file
from recognizer.formats.players import get_player_names, get_puppet_indices
from recognizer.formats.text import read_limited_bytes

KEY_FILE_NAME = "pseudonyms.key"
KEY_BYTES = 32
PSEUDONYM_PATTERN = re.compile(r"person-[0-9a-f]{16}")
LABEL_ORIGINS = frozenset({"dataset", "model", "rule", "user"})  # any other `by` may be a name
TEXT_METADATA_KEYS = ("sport", "sensor")  # with `puppets`, the keys of `Clip.extra` that are kept


def anonymize_clips(clips: Sequence[Clip]) -> list[Clip]:
    """Return `clips` without file names or people's names.

    A pseudonym is a hash of the name under a secret key in the data directory. A person therefore keeps one pseudonym
    across this user's exports, which cross-validation requires, and no list of names can reverse it.

    Raises:
        InputError: If the key cannot be read or created.
    """
    anonymizer = _Anonymizer(_load_key(), {name for clip in clips for name in _iter_names(clip)})
    return [anonymizer.anonymize_clip(clip, f"take{number}") for number, clip in enumerate(clips, 1)]


def _load_key() -> bytes:
    path = get_data_directory() / KEY_FILE_NAME
    with lock_file(path):
        if not path.exists():
            with open_atomic(path) as file:
                file.write(secrets.token_bytes(KEY_BYTES))
    if len(key := read_limited_bytes(path, KEY_BYTES)) != KEY_BYTES:
        raise make_file_error(path, "is truncated. Restore it, or delete it to give everyone a new pseudonym.")
    return key


def _iter_names(clip: Clip) -> Iterator[str]:
    yield from f"{clip.subject or ''}+{clip.group or ''}".split("+")
    yield from get_player_names(clip)
    yield from (label.by for label in clip.labels if label.by not in LABEL_ORIGINS)


class _Anonymizer:
    def __init__(self, key: bytes, names: set[str]) -> None:
        self._key = key
        # A subject such as `1` or `a` identifies nobody, and would match parts of action names.
        words = {unicodedata.normalize("NFC", name.strip()) for name in names if sum(map(str.isalpha, name)) > 1}
        alternatives = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
        self._name_pattern = re.compile(rf"(?<![^\W_])(?:{alternatives})(?![^\W_])", re.IGNORECASE)

    def anonymize_clip(self, clip: Clip, name: str) -> Clip:
        labels = tuple(
            replace(
                label,
                action=self._anonymize_text(label.action),
                kind=label.kind and self._anonymize_text(label.kind),
                by=label.by if label.by in LABEL_ORIGINS else "user",
            )
            for label in clip.labels
        )
        texts = {key: value for key in TEXT_METADATA_KEYS if isinstance(value := clip.extra.get(key), str)}
        puppets = {"puppets": get_puppet_indices(clip)} if "puppets" in clip.extra else {}
        return replace(
            clip,
            name=name,
            labels=labels,
            scored=type(clip.scored)(map(self._anonymize_text, clip.scored)),
            subject=self._anonymize_ids(clip.subject or "+".join(filter(None, get_player_names(clip)))),
            group=self._anonymize_ids(clip.group),
            extra={key: self._anonymize_text(text) for key, text in texts.items()} | puppets,
        )

    def _anonymize_ids(self, joined_ids: str | None) -> str | None:
        return "+".join(map(self._make_pseudonym, joined_ids.split("+"))) if joined_ids else None

    def _anonymize_text(self, text: str) -> str:
        if text in (*Action, *Outcome):
            return text
        return self._name_pattern.sub(lambda name: self._make_pseudonym(name[0]), unicodedata.normalize("NFC", text))

    def _make_pseudonym(self, name: str) -> str:
        if PSEUDONYM_PATTERN.fullmatch(name):
            return name
        canonical_name = unicodedata.normalize("NFC", name.strip().casefold()).encode(errors="surrogatepass")
        return f"person-{hmac.digest(self._key, canonical_name, 'sha256').hex()[:16]}"
