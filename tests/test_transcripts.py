import pytest
from hypothesis import given
from hypothesis import strategies as st

from rimshot import RimshotError
from rimshot.dialogue.transcripts import read_transcript
from rimshot.training.datasets import sitcoms
from rimshot.turns.corpus import read_turns

SITCOM = """\
# ADA
1.000
I fixed the lift.
2.000
2.100
It only goes
down now.
4.000
4.500
**LOL**
5.000
Mind the step.
6.000
# BEN
6.100
BEN: (sighs) 1999
7.000
20.000
**LOL**
"""


@pytest.fixture
def cues_of(tmp_path):
    def read(text, name="show.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return [(cue.speaker, cue.text, cue.laughed) for cue in read_transcript(tmp_path / name)]

    return read


def test_a_sitcom_is_known_by_its_content_and_a_late_laugh_is_no_answer(cues_of):
    assert cues_of(SITCOM) == [
        ("ADA", "I fixed the lift.", False),
        ("ADA", "It only goes down now.", True),
        ("ADA", "Mind the step.", False),
        ("BEN", "1999", False),
    ]


@pytest.mark.parametrize(
    ("text", "cause"), [("", "empty"), (SITCOM[:30], "middle"), (SITCOM.replace("5.000", "five"), "line 11")]
)
def test_a_damaged_sitcom_is_refused(cues_of, text, cause):
    with pytest.raises(RimshotError, match=cause):
        cues_of(text)


def test_turns_are_cut_at_laughs_only_on_request(tmp_path):
    (path := tmp_path / "show.merged").write_text(SITCOM)
    cut, whole = (read_turns(path, cut_at_laughs=choice) for choice in (True, False))
    assert [(len(turn.text.split()), turn.humorous) for turn in cut] == [(9, True), (3, False), (1, False)]
    assert [(len(turn.text.split()), turn.humorous) for turn in whole] == [(12, True), (1, False)]
    assert not any(turn.prosody for turn in cut)


def test_a_mark_inside_a_subtitle_does_not_cut_it(cues_of):
    lines = ["Ada: One [laughter] two.", "Line 1 (Laughter)", "Line 2", "[audience laughs]", "Line 3", "[laughter] Go"]
    text = "".join(f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{line}\n\n" for n, line in enumerate(lines))
    assert cues_of(text, "show.srt") == [
        ("Ada", "One two.", True),
        (None, "Line 1", True),
        (None, "Line 2", True),
        (None, "Line 3", True),
        (None, "Go", False),
    ]


def test_a_mark_inside_a_timed_label_does_not_cut_it(cues_of):
    labels = "0\t3\tAda: One [laughter] two three\n3\t4\tBen: Four\n4.2\t5\tlaughter\n6\t7\tAda: Five\n"
    assert cues_of(labels) == [("Ada", "One two three", True), ("Ben", "Four", True), ("Ada", "Five", False)]


def test_a_script_loses_its_directions(cues_of):
    script = "[A lift]\nAda: (laughing) Going up?\nBen: No (Laughter), down.\nSorry.\n\n(Laughter)\n\nTruly.\nAda: Oh."
    assert cues_of(script) == [
        ("Ada", "Going up?", False),
        ("Ben", "No, down.", True),
        ("Ben", "Sorry.", True),
        ("Ben", "Truly.", False),
        ("Ada", "Oh.", False),
    ]


def test_a_talk_is_read_by_sentence(cues_of):
    talk = "I&#39;ve met Dr.\nWho -- \n\n(Laughter)\n\n-- twice. We heard\nlaughter\nonce. (Applause) &quot;Go.&quot;\n"
    assert cues_of(talk) == [
        (None, "I've met Dr. Who twice.", True),
        (None, "We heard laughter once.", False),
        (None, '"Go."', False),
    ]


@given(st.lists(st.tuples(st.sampled_from(["So", "it", "went.", "No!", "well,", "Mr."]), st.booleans()), min_size=1))
def test_laughs_never_move_a_boundary(tmp_path_factory, words):
    texts = []
    for mark in ("", "\n\n(Laughter)\n\n", " [laughter]"):
        path = tmp_path_factory.getbasetemp() / "talk.txt"
        path.write_text(" ".join(word + mark * laughed for word, laughed in words))
        cues = read_transcript(path)
        texts.append([cue.text for cue in cues])
        assert any(cue.laughed for cue in cues) == (bool(mark) and any(laughed for _, laughed in words))
    assert texts[0] == texts[1] == texts[2]


def test_the_parts_share_out_the_episodes(data):
    parts = [sitcoms.episodes(data, "friends", part) for part in ("train", "dev", "test")]
    assert all(parts)
    assert sorted(path for part in parts for path in part) == sitcoms.episodes(data, "friends")
    assert not any("Laughter)" in cue.text for cue in read_transcript(sitcoms.talks(data)[0]))
