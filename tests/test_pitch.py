import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rimshot
from rimshot.speech.audio import RATE
from rimshot.speech.pitch.tracker import loudness, track_pitch

TIMES = np.arange(RATE) / RATE


def voice(f0):
    phase = 2 * np.pi * np.cumsum(np.broadcast_to(f0, RATE)) / RATE
    return sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 9)).astype(np.float32) / 4


@given(st.floats(60, 680), st.sampled_from([1, 1e-3]))
def test_any_voice_from_a_growl_to_a_shriek_is_tracked_at_any_level(f0, gain):
    np.testing.assert_allclose(track_pitch(voice(f0) * gain)[5:-5], f0, rtol=0.02)


def test_a_glide_is_followed_in_time():
    np.testing.assert_allclose(track_pitch(voice(100 + 200 * TIMES))[5:-5], (101 + 2 * np.arange(100))[5:-5], rtol=0.02)


def test_noise_and_silence_have_no_pitch():
    assert np.mean(track_pitch(np.random.default_rng(0).standard_normal(RATE).astype(np.float32)) > 0) < 0.05
    assert not track_pitch(np.zeros(RATE, np.float32)).any()


def test_the_limits_hold():
    assert track_pitch(voice(400), ceiling=300).max() <= 300


def test_loudness_is_rms_in_decibels():
    assert loudness(0.1 * np.sin(2 * np.pi * 200 * TIMES).astype(np.float32))[50] == pytest.approx(67.3, abs=0.1)


def test_it_beats_snack_on_the_dev_sentences(data):
    errors = {
        f.column: f.value for f in rimshot.evaluate("pitch", data=data, part="dev").figures if f.row.startswith("Wrong")
    }
    assert errors["Rimshot"] < 0.042 < errors["Snack"]
