from game.sports.table_tennis.cues import MissCue, StrokeCue
from game.sports.table_tennis.state import TableTennisStage, get_facing_sign
from recognizer.skeleton import RATE_HZ
from tests.game.sports.harness import SportHarness

MOVE_ACTIONS = {"smash": "serve", "forehand_chop": "forehand", "backhand_chop": "backhand"}


class TableTennisHarness(SportHarness):
    def __init__(self, **options):
        super().__init__("table-tennis", **options)

    def start_stroke(self, player, move="forehand", tempo=1.0):
        return self.start_move(player, move, MOVE_ACTIONS.get(move, move), tempo=tempo)

    def toss_ball(self, player):
        self.animators[player].start_move("toss")
        self.advance_time(0.6)

    def serve_ball(self, move="forehand"):
        self.wait_until(lambda: self.state.stage is TableTennisStage.SERVE)
        self.toss_ball(self.state.server)
        self.advance_time(self.start_stroke(self.state.server, move) + 1 / RATE_HZ)

    def serve_to(self, right_m=0.0):
        self.serve_ball()
        self.set_arrival_offset(right_m)
        return self

    def return_ball(self, move="forehand", lateness_s=0.0, tempo=1.0):
        """Time a stroke against the incoming ball, and return the resulting `StrokeCue` or `MissCue`."""
        player, cue_count = self.state.receiver, len(self.get_cues(StrokeCue, MissCue))
        animation = self.animators[player].moves[move]
        start_s = self.state.arrival_s + lateness_s - animation.windup_s - animation.contact_s / tempo
        self.advance_time(start_s - self.time_s)
        self.start_stroke(player, move, tempo)
        self.wait_until(lambda: len(self.get_cues(StrokeCue, MissCue)) > cue_count)
        return self.get_cues(StrokeCue, MissCue)[cue_count]

    def set_arrival_offset(self, right_m):
        """Make the incoming ball arrive `right_m` to the receiver's right."""
        _, y, z = self.state.arrival
        self.state.arrival = right_m * get_facing_sign(self.state.receiver), y, z
