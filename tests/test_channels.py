import wave
from pathlib import Path

import numpy as np
import pytest

import rimshot
from rimshot.speech.audio import RATE, samples_of

SHOW = samples_of(Path(__file__).parent / "fixtures/show.ogg")
LINE = SHOW[RATE // 2 : 5 * RATE]
NAMES = ["Ann", "Bo", "Cy"]


def speakers_heard(tmp_path, order, gains, bleed, voices=(0, 0, 0), delay=0):
    """Speakers take turns in `order`. The microphones' `gains`, their `bleed` and the `voices` are in dB.

    Bleed comes `delay` samples late.
    """
    count = len(gains)
    sources = np.array([np.concatenate([LINE * (who == own) for who in order]) for own in range(count)])
    mixing = np.where(np.eye(count), 0, bleed) + np.array(gains)[:, None] + np.array(voices[:count])
    direct = 10 ** (mixing / 20) * np.eye(count)
    channels = direct @ sources + (10 ** (mixing / 20) - direct) @ np.roll(sources, delay, axis=1)
    channels += np.random.default_rng(0).normal(0, 1e-4, sources.shape)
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


@pytest.mark.parametrize(
    ("who", "gains", "bleed"), [(1, (0, -20), -10), (0, (-20, 0), -18), (0, (0, -20), -12), (1, (0, 0), -4)]
)
def test_a_lone_voice_goes_to_the_microphone_that_it_reaches_first(tmp_path, who, gains, bleed):
    assert speakers_heard(tmp_path, [who, who], gains, bleed, delay=50) == [NAMES[who]] * 2


def test_a_wireless_microphone_keeps_its_lone_speaker_though_it_is_late(tmp_path):
    assert speakers_heard(tmp_path, [0, 0], (0, 0), -18, delay=-50) == ["Ann", "Ann"]
