import wave
from pathlib import Path

import numpy as np
import pytest

import rimshot
from rimshot.speech.audio import RATE, samples_of

SHOW = samples_of(Path(__file__).parent / "fixtures/show.ogg")
LINE = SHOW[RATE // 2 : 5 * RATE]
NAMES = ["Ann", "Bo", "Cy"]


def speakers_heard(tmp_path, order, gains, bleed, voices=(0, 0, 0)):
    """Speakers take turns in `order`. The microphones' `gains`, their `bleed` and the `voices` are in dB."""
    count = len(gains)
    sources = np.array([np.concatenate([LINE * (who == own) for who in order]) for own in range(count)])
    mixing = np.where(np.eye(count), 0, bleed) + np.array(gains)[:, None] + np.array(voices[:count])
    channels = 10 ** (mixing / 20) @ sources + np.random.default_rng(0).normal(0, 1e-4, sources.shape)
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((count, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.round(channels.T * 32767).astype("<i2").tobytes())
    turns = rimshot.listen(tmp_path / "a.wav", channel="each", speaker=NAMES[:count], transcript=False).turns
    return [turn.speaker for turn in turns]


@pytest.mark.parametrize(
    ("order", "gains", "bleed"),
    [
        ([0, 1, 0, 1], (0, -20), -12),
        ([0, 1, 0, 1], (-20, 0), -20),
        ([0, 1, 0, 1], (0, -30), -6),
        ([0, 1, 0, 1], (0, -20), -90),
        ([0, 0, 0, 0, 0, 0, 1, 0], (0, -20), -12),
        ([0, 1, 2, 1], (0, -20, -8), -12),
        ([0, 1, 0, 1], (0, -20, 0), -12),
        ([1, 1], (0, 0), -15),
        ([0, 0], (0, 0), -90),
    ],
)
def test_each_turn_goes_to_its_speaker_whatever_the_gains(tmp_path, order, gains, bleed):
    assert speakers_heard(tmp_path, order, gains, bleed) == [NAMES[who] for who in order]


def test_a_soft_speaker_is_not_taken_for_bleed(tmp_path):
    assert speakers_heard(tmp_path, [0, 1, 0], (0, 0), -15, voices=(0, -20)) == ["Ann", "Bo", "Ann"]
