from dataclasses import replace

import msgspec
import pytest

from game.sports import get_sport, list_sports
from game.sports.boxing.tuning import BoxingTuning
from game.sports.tuning import TuningTable, add_tuning_keys, read_tuning
from recognizer.errors import InputError


class ExampleRoundTuning(TuningTable):
    length_s: float = 60.0
    rest_s: float = 9.0
    count: int = 3


class ExampleTuning(TuningTable):
    rounds: ExampleRoundTuning = ExampleRoundTuning()


MIGRATED_SPORT = replace(
    get_sport("boxing"),
    default_tuning=ExampleTuning(),
    tuning_migrations=(add_tuning_keys({"rounds": {"rest_s": 0.0}}), add_tuning_keys({"rounds": {"count": 1}})),
)


@pytest.mark.parametrize(
    ("version", "stored_rounds", "expected"),
    [
        (1, {"length_s": 30}, (30, 0, 1)),
        (2, {"length_s": 30, "rest_s": 5}, (30, 5, 1)),
        (3, {"length_s": 30, "rest_s": 5, "count": 7}, (30, 5, 7)),
    ],
)
def test_key_added_after_a_recording_takes_its_legacy_value_and_not_the_default(version, stored_rounds, expected):
    assert MIGRATED_SPORT.decode_recorded_tuning({"rounds": stored_rounds}, version).rounds == ExampleRoundTuning(
        *expected
    )


def test_key_added_without_a_migration_is_an_error_even_if_it_has_a_default():
    with pytest.raises(msgspec.ValidationError, match=r"missing required field `rest_s` - at `\$\.rounds`"):
        replace(MIGRATED_SPORT, tuning_migrations=()).decode_recorded_tuning({"rounds": {"length_s": 30}}, 1)


def test_tuning_of_a_later_version_is_rejected():
    with pytest.raises(msgspec.ValidationError, match=r"version 4 is newer than 3\. Upgrade"):
        MIGRATED_SPORT.decode_recorded_tuning({}, 4)


@pytest.mark.parametrize("sport", list_sports(), ids=lambda sport: sport.name)
def test_encoded_tuning_decodes_to_an_equal_value(sport):
    stored = msgspec.json.decode(msgspec.json.encode(sport.default_tuning))
    assert sport.decode_recorded_tuning(stored, sport.tuning_version) == sport.default_tuning


def test_stored_key_overrides_its_renamed_field_and_missing_keys_take_defaults():
    boxing = get_sport("boxing")
    tuning = boxing.decode_tuning({"rounds": {"rest_heals": 0.9}})
    assert tuning.rounds.rest_health_gain == 0.9
    assert tuning.stamina == boxing.default_tuning.stamina


@pytest.mark.parametrize(
    ("stored", "pattern"),
    [
        ({"rounds": {"rest_health_gain": 0.9}}, r"unknown field `rest_health_gain`.*\$\.rounds"),
        ({"rounds": {"rest_s": 0}}, r"\$\.rounds\.rest_s"),
        ({"rounds": {"length_s": 1e9}}, r"\$\.rounds\.length_s"),
        ({"punch": {"by_power": [1]}}, r"\$\.punch\.by_power"),
        ({"stamina": 3}, r"\$\.stamina"),
    ],
)
def test_invalid_stored_tuning_error_names_the_field(stored, pattern):
    with pytest.raises(msgspec.ValidationError, match=pattern):
        get_sport("boxing").decode_tuning(stored)


def test_invalid_tuning_file_error_names_the_file_and_field(tmp_path):
    (path := tmp_path / "boxing.toml").write_text('[rounds]\ncount = "three"\n')
    with pytest.raises(InputError, match=r"boxing\.toml: .*\$\.rounds\.count"):
        read_tuning(path, BoxingTuning)
