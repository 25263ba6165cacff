import csv
import json
import shutil
import wave
from pathlib import Path

import av
import numpy as np
import pytest

import rimshot
from rimshot.models.folder import SHIPPED, read_model
from rimshot.models.in_use import Models
from rimshot.speech.audio import RATE, decoded, samples_of, track_of
from rimshot.speech.laughter.detector import SoundDetector, network_logits
from rimshot.speech.pitch import tracker

SHOW = Path(__file__).parent / "fixtures/show.ogg"
SAMPLES = samples_of(SHOW)


def save(path, *channels):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, RATE, 0, "NONE", ""))
        file.writeframes(np.round(np.column_stack(channels) * 32767).astype("<i2").tobytes())
    return path


def outline(listening, shift=0):
    return [(pytest.approx(turn.start - shift, abs=0.1), turn.humorous) for turn in listening.turns]


@pytest.fixture(scope="module")
def heard():
    return rimshot.listen(SHOW, speaker="Sam")


def test_the_line_before_the_laugh_is_the_one_that_landed(heard):
    [laugh] = heard.laughs
    assert (laugh.start, laugh.end) == (pytest.approx(9.5, abs=0.4), pytest.approx(12.4, abs=0.4))
    assert [(round(turn.start), turn.speaker, turn.humorous) for turn in heard.turns] == [
        (1, "Sam", False),
        (6, "Sam", True),
        (14, "Sam", False),
    ]
    landed = heard.turns[1]
    assert "small kitchen" in landed.text.lower()
    assert 70 < landed.prosody.f0_min < landed.prosody.f0_mean < 130
    assert landed.prosody.tempo == pytest.approx(13 / landed.prosody.duration, abs=0.4)
    assert landed.response.length == pytest.approx(laugh.length)
    assert heard.laughs_per_minute == 3


def test_without_words_nothing_is_guessed():
    turn = rimshot.listen(SHOW, transcript=False).turns[0]
    assert (turn.speaker, turn.text, turn.prosody.tempo, turn.prosody.words, turn.prosody.pause_before) == (None,) * 5


@pytest.mark.parametrize(
    "channels", [(SAMPLES / 10,), (SAMPLES, -SAMPLES), (0 * SAMPLES, SAMPLES)], ids=["quiet", "inverted", "one side"]
)
def test_the_wiring_does_not_matter(heard, tmp_path, channels):
    assert outline(rimshot.listen(save(tmp_path / "a.wav", *channels), transcript=False)) == outline(heard)


def test_what_lies_far_away_does_not_matter(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.9, 0.9, 30 * RATE)
    near, far = (
        rimshot.listen(
            save(tmp_path / "a.wav", np.concatenate([*lead, np.zeros(20 * RATE), SAMPLES / 20])), transcript=False
        )
        for lead in ([], [noise])
    )
    assert [turn.prosody for turn in far.turns[-2:]] == [turn.prosody for turn in near.turns[-2:]]


def test_block_edges_do_not_matter():
    with decoded(SHOW) as audio:
        whole, cut = (
            audio.mix.frames(tracker.track_pitch, hop=tracker.HOP, margin=tracker.REACH, block=b) for b in (9999, 137)
        )
        np.testing.assert_allclose(cut, whole, atol=0.01)
    padded = (
        Models()
        .load(SoundDetector, "laughter")
        .chances_in(np.pad(np.tile(SAMPLES, 4), 10 * RATE, "symmetric"))[250:-250]
    )
    with track_of(np.tile(SAMPLES, 4)) as track:
        blocks = Models().load(SoundDetector, "laughter").chances(track)
    np.testing.assert_allclose(blocks, padded, atol=1e-3)


def test_a_part_keeps_the_files_times(heard):
    part = rimshot.listen(SHOW, start=5, end=13.5, transcript=False)
    assert (part.duration, outline(part)) == (8.5, outline(heard)[1:2])


def test_a_laugh_that_the_recording_cuts_off_still_counts():
    assert rimshot.listen(SHOW, end=10.2, transcript=False).turns[-1].humorous


def test_each_channel_can_be_a_speaker(tmp_path):
    left = np.where(np.arange(len(SAMPLES)) < 5 * RATE, SAMPLES, 0)
    path = save(tmp_path / "a.wav", left + 0.1 * SAMPLES, SAMPLES - 0.9 * left)
    turns = rimshot.listen(path, channel="each", speaker=["Ann", "Bo"], transcript=False).turns
    assert [turn.speaker for turn in turns] == ["Ann", "Bo", "Bo"]


def test_a_script_gives_speakers_and_exact_words(tmp_path):
    lines = [
        ("Ann", "Good evening, ev'rybody: thank you for coming!"),
        ("Bo", "I bought a new house with a VERY small kitchen."),
    ]
    (tmp_path / "act.txt").write_text("[A club]\n" + "".join(f"{speaker}: (waves) {text}\n" for speaker, text in lines))
    turns = rimshot.listen(SHOW, script=tmp_path / "act.txt").turns
    assert [(turn.speaker, turn.text) for turn in turns[:2]] == lines
    assert [(turn.humorous, turn.speaker) for turn in turns[1:]] == [(True, "Bo"), (False, None)]


def test_the_users_laugh_marks_win(tmp_path):
    (tmp_path / "a.lab").write_text("1 4 Ann: Hello\n4.2 5 laugh\n6 9 Bo: Kitchen\n")
    listening = rimshot.listen(SHOW, turns=tmp_path / "a.lab")
    assert [(turn.text, turn.humorous) for turn in listening.turns] == [("Hello", True), ("Kitchen", False)]


@pytest.mark.parametrize(
    ("option", "content"), [("turns", "6 9 Łucja: Kitchen"), ("script", "Łucja: I bought a new house with a kitchen.")]
)
def test_the_encoding_serves_annotations_and_scripts(tmp_path, option, content):
    (tmp_path / "show.txt").write_text(content, "cp1250")
    listening = rimshot.listen(SHOW, start=5, end=13, encoding="cp1250", **{option: tmp_path})
    assert listening.turns[0].speaker == "Łucja"


def test_a_corrected_textgrid_comes_back_and_is_never_replaced(heard, tmp_path, monkeypatch):
    assert rimshot.listen(SHOW, speaker="Sam", output=tmp_path) == heard
    monkeypatch.delattr("rimshot.speech.transcript.Transcriber.words")
    grid = tmp_path / "show.TextGrid"
    assert rimshot.listen(SHOW, turns=grid) == heard
    grid.write_text(corrected := grid.read_text().replace("kitchen", "garden"))
    with pytest.raises(rimshot.RimshotError, match="was edited"):
        rimshot.listen(SHOW, output=tmp_path)
    rimshot.listen(SHOW, turns=tmp_path, output=tmp_path)
    assert grid.read_text() == corrected
    with (tmp_path / "turns.csv").open() as file:
        row = list(csv.DictReader(file))[1]
    assert (row["format_version"], row["speaker"], row["humorous"], "garden" in row["text"]) == ("1", "Sam", "1", True)
    for name in ("show.srt", "show.labels.txt"):
        assert outline(rimshot.listen(SHOW, turns=tmp_path / name)) == outline(heard)


def test_silence_gets_a_true_answer(tmp_path):
    listening = rimshot.listen(save(tmp_path / "a.wav", np.zeros(RATE)), output=tmp_path / "out")
    assert (listening.laughs, listening.turns, listening.notes) == ((), (), ("The recording is silent.",))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": 99}, "an earlier `start`"),
        ({"start": 5, "end": 2}, "comes after"),
        ({"channel": 2}, "no channel 2"),
        ({"track": 2}, "no audio track 2"),
        ({"track": 0}, "a number from 1"),
        ({"whisper": "huge"}, "no Whisper model"),
    ],
)
def test_a_bad_option_is_refused(options, cause):
    with pytest.raises(rimshot.RimshotError, match=cause):
        rimshot.listen(SHOW, **options)


def test_bad_files_lose_no_others(rimshot_command, tmp_path):
    with av.open(str(tmp_path / "mute.avi"), "w") as container:
        stream = container.add_stream("mpeg4", 1, width=16, height=16)
        container.mux([*stream.encode(av.VideoFrame(16, 16, "yuv420p")), *stream.encode(None)])
    (tmp_path / "cut.ogg").write_bytes(SHOW.read_bytes()[:30_000])
    (tmp_path / "list.ffconcat").write_text("ffconcat version 1.0\nfile cut.ogg\n")
    (tmp_path / "misfit.lab").write_text("1 60 Too long\n")
    shutil.copy(SHOW, tmp_path / "misfit.ogg")
    files = ["mute.avi", "list.ffconcat", "misfit.ogg", "missing.wav", "cut.ogg"]
    run = rimshot_command("listen", *files, "--turns", "misfit.lab", "--no-transcript", "--json", "-o", "out")
    results = [json.loads(line) for line in run.out.splitlines()]
    for result, cause in zip(results, ["no audio track", "not readable", "runs to 60.0 s", "not a file"], strict=False):
        assert cause in result["error"]
    assert (run.code, results[-1]["error"], 5 < results[-1]["duration"] < 19) == (2, None, True)
    assert (tmp_path / "out/cut.html").exists()


def test_the_network_in_numpy_is_the_one_trained_in_torch():
    import torch

    from rimshot.training.networks.weights import load_weights
    from rimshot.training.recipes.laughter.network import SoundNetwork

    weights = {name: w.astype(np.float32) for name, w in read_model(SHIPPED / "laughter").parts["network"].items()}
    network, features = SoundNetwork(), np.random.default_rng(0).standard_normal((101, 48)).astype(np.float32)
    load_weights(network, "net", weights)
    np.testing.assert_allclose(
        network_logits(weights, features), network(torch.tensor(features)[None])[0].detach(), atol=1e-3
    )


def test_real_laughs_track_peoples_ratings(data):
    assert rimshot.evaluate("laughter", data=data, part="dev").figures[0].value > 0.7


def test_a_real_annotation_that_outruns_its_audio_is_reported(data):
    folder = data / "speech/annotation_formats"
    with pytest.raises(rimshot.RimshotError, match=r"runs to 20\.6 s"):
        rimshot.listen(folder / "joke_1.mp3", turns=folder / "joke_1.eaf")


def test_real_containers_decode(data):
    listenings = rimshot.listen(sorted((data / "speech/format_samples").iterdir()), transcript=False)
    assert [(bool(entry.laughs), entry.error) for entry in listenings] == [(False, None)] + [(True, None)] * 4
