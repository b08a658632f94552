from itertools import combinations

import numpy as np
import pytest

from game.ui.sound.effects import SoundEffect, synthesize_effect
from game.ui.sound.synth import SAMPLE_RATE_HZ

BAND_EDGES_HZ = 20 * 2 ** np.arange(0, 10, 0.5)


def compute_band_energies(effect):
    """Return the fraction of the energy of `effect` in each half-octave band."""
    waveform = synthesize_effect(effect)
    power = np.abs(np.fft.rfft(waveform)) ** 2
    energies, _ = np.histogram(np.fft.rfftfreq(len(waveform), 1 / SAMPLE_RATE_HZ), BAND_EDGES_HZ, weights=power)
    return energies / power.sum()


@pytest.mark.parametrize("effect", SoundEffect)
def test_effect_is_audible_without_clipping_or_clicks(effect):
    amplitudes = np.abs(synthesize_effect(effect))
    assert 0.1 <= amplitudes.max() < 1
    assert max(amplitudes[0], amplitudes[-1]) < 0.01


@pytest.mark.parametrize(
    "effects",
    [
        (SoundEffect.PUNCH, SoundEffect.BLOCK, SoundEffect.DODGE, SoundEffect.BELL),
        (SoundEffect.PADDLE, SoundEffect.BOUNCE, SoundEffect.NET, SoundEffect.MISS),
    ],
)
def test_effects_of_one_sport_have_distinct_spectra(effects):
    for first, second in combinations(effects, 2):
        overlap = np.minimum(compute_band_energies(first), compute_band_energies(second)).sum()
        assert overlap < 0.5, (first, second)
