from game.signature import CAPTURE_S, COUNTDOWN_S, SignatureDetector
from game.ui.screens.signature import SignatureScreen
from tests.game.ui.driver import make_standing_pose


def raise_and_lower_arms(game, person):
    for degrees in (*range(10, 160, 10), *range(160, 0, -10)):
        person.pose = make_standing_pose(degrees, degrees)
        game.advance_time(1 / 30)
    person.pose = make_standing_pose()


def test_signature_is_detected_immediately_after_one_capture(start_game, get_screen_text):
    game = start_game(has_sensor=True)
    person = game.join_person(0.0)
    game.stack.push_screen(SignatureScreen(game.stack, "Zoë"))
    game.advance_time(0.1)
    game.click_widgets("Start")
    assert "Stand still" in get_screen_text(game)
    game.advance_time(COUNTDOWN_S + 0.5)
    raise_and_lower_arms(game, person)
    game.advance_time(CAPTURE_S)
    assert "Try it now" in get_screen_text(game)
    assert SignatureDetector("Zoë").has_signature
    raise_and_lower_arms(game, person)
    game.advance_time(0.3)
    assert "after you win" in get_screen_text(game)
