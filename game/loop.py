"""The one match loop, which the window, headless replay and the tests all step."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, Protocol

from game.frames import Frame
from game.match import Command, Match
from game.simulation import SportT
from game.sources.base import FrameSource, Puppet
from recognizer.preprocessing.floor import compute_leveling_matrix, is_floor_plausible
from recognizer.skeleton import FloatArray, TrackingState

HEADLESS_STEP_S = 1.0


class MatchListener(Protocol):
    """Receives a match's inputs after the match has processed them. The recorder is one."""

    def record_frame(self, frame: Frame) -> None:
        """Receive a frame, with the puppets' joints filled in."""
        ...

    def record_command(self, command: Command) -> None:
        """Receive a command."""
        ...

    def close(self) -> None:
        """Finish any pending output. It may be called more than once."""
        ...


class MatchLoop(Generic[SportT]):
    """Polls a source, fills in the puppets' joints, and advances a match.

    Args:
        match: The match to advance.
        source: Supplies the frames, and so the clock.
        puppets: The animated players, by player index.
        commands: Recorded commands to apply again, keyed by the number of frames that precede them.

    Attributes:
        listeners: Append to this before the first frame or command.
    """

    def __init__(
        self,
        match: Match[SportT],
        source: FrameSource,
        puppets: Mapping[int, Puppet[SportT]] | None = None,
        commands: Mapping[int, Sequence[Command]] | None = None,
    ) -> None:
        self.match = match
        self.source = source
        self.puppets = puppets or {}
        self.listeners: list[MatchListener] = []
        self._commands = commands or {}
        self._frame_count = 0
        self._floor: FloatArray | None = None

    @property
    def finished(self) -> bool:
        """Whether the match has finished or the source is exhausted."""
        return self.match.finished or self.source.finished

    def advance_time(self, elapsed_s: float) -> None:
        """Process the frames that the source produced in the last `elapsed_s` seconds."""
        self.process_frames(self.source.poll_frames(elapsed_s))

    def process_frames(self, frames: Iterable[Frame]) -> None:
        """Process `frames` in order, stopping if the match finishes."""
        for frame in frames:
            if self.match.finished:
                return
            for command in self._commands.get(self._frame_count, ()):
                self.apply_command(command)
            full_frame = self._insert_puppets(frame) if self.puppets else frame
            self.match.process_frame(full_frame)
            self._frame_count += 1
            for listener in self.listeners:
                listener.record_frame(full_frame)

    def apply_command(self, command: Command) -> None:
        """Apply `command` to the match and notify the listeners."""
        self.match.apply_command(command)
        for listener in self.listeners:
            listener.record_command(command)

    def run_to_end(self) -> Match[SportT]:
        """Process frames as fast as the source supplies them, close the loop, and return the match."""
        while not self.finished:
            self.advance_time(HEADLESS_STEP_S)
        self.close()
        return self.match

    def close(self) -> None:
        """Close the listeners, which completes any recording."""
        for listener in self.listeners:
            listener.close()

    def _insert_puppets(self, frame: Frame) -> Frame:
        joints = frame.joints.copy()
        states = None if frame.states is None else frame.states.copy()
        if frame.floor is not None and is_floor_plausible(frame.floor):
            self._floor = frame.floor
        for player, puppet in self.puppets.items():
            pose = puppet.generate_pose(self.match, player)
            # The recognizer levels both players by the latest floor plane, so a puppet needs the sensor's tilt too.
            joints[player] = pose if self._floor is None else pose @ compute_leveling_matrix(self._floor)
            if states is not None:
                states[player] = TrackingState.TRACKED
        return frame._replace(joints=joints, states=states, floor=self._floor)
