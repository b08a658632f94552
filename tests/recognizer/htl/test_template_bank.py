import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recognizer.htl.template_bank import TemplateBank
from recognizer.preprocessing.features import BODY_PARTS, FEATURE_WIDTH
from recognizer.preprocessing.tracks import Track

STRIDES, LENGTH = (1, 3), 4
PARTS = np.array([0, 0, 1, 4])


@given(st.integers(0, 99), st.sets(st.sampled_from([0, 1, 2, 3, 6, 9])), st.integers(1, 25))
def test_streamed_inputs_match_window_inputs_and_end_with_the_lagged_features(seed, lags, tick_count):
    rng = np.random.default_rng(seed)
    fragments = rng.standard_normal((len(PARTS), len(STRIDES), LENGTH, FEATURE_WIDTH), np.float32)
    bank = TemplateBank(fragments, PARTS, STRIDES, tuple(sorted(lags)))
    features = rng.standard_normal((tick_count, len(BODY_PARTS), FEATURE_WIDTH), np.float32)
    track = Track(np.arange(tick_count) / 30, features, (), frozenset(), ())
    inputs = bank.compute_inputs(features)
    windows = track.get_windows(np.arange(tick_count), LENGTH, STRIDES)
    np.testing.assert_allclose(inputs, bank.compute_window_inputs(windows), rtol=1e-4)
    for tick, row in enumerate(inputs):
        expected = [value for lag in sorted(lags) for part in (0, 1, 4) for value in features[max(tick - lag, 0), part]]
        assert row[bank.distance_count :].tolist() == expected
