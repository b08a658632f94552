"""The recordings screen: plays back, reviews and deletes recorded matches."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from pygame import Rect, Surface

from game.annotation.review import ReviewSession
from game.recording.playback import Playback, open_playback
from game.recording.storage import delete_recording, get_recordings_directory, list_recordings
from game.sports import list_sports
from game.ui.screen_stack import ScreenStack
from game.ui.screens.confirm import ConfirmDialog
from game.ui.screens.paginated_list import PaginatedListScreen, split_row
from game.ui.screens.playback import PlaybackScreen, format_duration
from game.ui.screens.review import ReviewScreen
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_panel
from game.ui.toolkit.text import FONT_NORMAL, FONT_SMALL, draw_text, truncate_text
from game.ui.toolkit.widgets import PADDING, Button, Widget
from recognizer.errors import InputError
from recognizer.formats.recording.reader import read_recording_info

BUTTON_WIDTHS = (140, 140, 140)
MAX_NAME_WIDTH = 220
DIFFERENCE_NOTICE = "replay differs"


class _RecordingCaption(NamedTuple):
    """The two lines of a row: the players and score above the details, or the file name above its read error."""

    headline: str
    details: str
    is_readable: bool


class RecordingsScreen(PaginatedListScreen[Path]):
    """Lists the files in the recordings directory. An unreadable file can only be deleted.

    Each score is as played. The recordings on the page are recomputed a little in each frame, and a row is marked if
    its replay differs.
    """

    title = "Recordings"
    empty_text = "No recordings yet. While recording is on in Settings, every match that people play is kept here."

    def __init__(self, stack: ScreenStack) -> None:
        super().__init__(stack)
        self._captions: dict[Path, _RecordingCaption] = {}
        self._has_differences: dict[Path, bool] = {}  # of the recordings that have been recomputed
        self._pending_check: tuple[Path, Playback] | None = None

    def advance_time(self, elapsed_s: float) -> None:
        if self._pending_check:
            path, playback = self._pending_check
            playback.advance_time(0.0)
            if not playback.is_seeking:
                self._has_differences[path], self._pending_check = bool(playback.differences), None
        elif paths := [path for _, path in self._visible_rows if path not in self._has_differences]:
            self._start_check(paths[0])

    def list_items(self) -> list[Path]:
        return list_recordings()

    def make_row_widgets(self, row_rect: Rect, item: Path) -> list[Widget]:
        caption = self._captions[item] = _read_caption(item)
        _, watch_rect, review_rect, delete_rect = split_row(row_rect, BUTTON_WIDTHS)
        watch_button = Button(watch_rect, "Watch", partial(self._open_playback, item), f"Play {item.name} again")
        review_button = Button(
            review_rect, "Review", partial(self._open_review, item), "Correct what the game thought that you did"
        )
        delete_button = Button(
            delete_rect, "Delete", partial(self._confirm_deletion, item), f"Remove it from {get_recordings_directory()}"
        )
        watch_button.is_enabled = review_button.is_enabled = caption.is_readable
        return [watch_button, review_button, delete_button]

    def draw_row(self, surface: Surface, row_rect: Rect, item: Path) -> None:
        card_rect = split_row(row_rect, BUTTON_WIDTHS)[0]
        draw_panel(surface, card_rect, opacity=215)
        rect, caption = card_rect.inflate(-2 * PADDING, -26), self._captions[item]
        headline_width = rect.width
        if self._has_differences.get(item):
            notice_rect = draw_text(surface, DIFFERENCE_NOTICE, FONT_SMALL, palette.GOLD, topright=rect.topright)
            headline_width -= notice_rect.width + PADDING
        draw_text(surface, caption.headline, FONT_NORMAL, width=headline_width, topleft=rect.topleft)
        draw_text(surface, caption.details, FONT_SMALL, palette.MUTED, width=rect.width, bottomleft=rect.bottomleft)

    def _start_check(self, path: Path) -> None:
        try:
            playback = open_playback(path)
        except InputError:  # the caption or the Watch button reports it
            self._has_differences[path] = False
        else:
            playback.seek_to(playback.duration_s)
            self._pending_check = path, playback

    def _open_playback(self, path: Path) -> None:
        self.stack.push_screen(PlaybackScreen(self.stack, open_playback(path)))

    def _open_review(self, path: Path) -> None:
        self.stack.push_screen(ReviewScreen(self.stack, ReviewSession(path)))

    def _confirm_deletion(self, path: Path) -> None:
        caption = self._captions[path]
        detail = f"{caption.headline} ({caption.details}) and its corrections will be gone for good."
        self.stack.push_screen(
            ConfirmDialog(self.stack, "Delete this recording?", detail, "Delete", partial(self._delete_recording, path))
        )

    def _delete_recording(self, path: Path) -> None:
        delete_recording(path)
        self.reload_items()


def _read_caption(path: Path) -> _RecordingCaption:
    try:
        info = read_recording_info(path)
    except InputError as error:
        return _RecordingCaption(path.name, str(error).removeprefix(f"{path}: "), is_readable=False)
    header = info.header
    first_name, second_name = (truncate_text(player.name, FONT_NORMAL, MAX_NAME_WIDTH) for player in header.players)
    headline = f"{first_name}   {info.score[0]} – {info.score[1]}   {second_name}"
    details = [
        f"{header.started.day} {header.started:%b %Y, %H:%M}",
        _get_sport_title(header.sport),
        format_duration(info.duration_s),
        f"{info.size_bytes / 1e6:,.1f} MB",
        "with pictures" if info.has_images else "",
    ]
    return _RecordingCaption(headline, "  ·  ".join(filter(None, details)), is_readable=True)


def _get_sport_title(name: str) -> str:
    """Return the title of a registered sport, or derive one from `name`: a recording may be of any sport."""
    titles = {sport.name: sport.title for sport in list_sports()}
    return titles.get(name, name.replace("-", " ").capitalize())
