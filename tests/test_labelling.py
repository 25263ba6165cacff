import pytest
from hypothesis import given
from hypothesis import strategies as st

from rimshot.dialogue.events import Span, Utterance, Word, merged, seconds_within
from rimshot.dialogue.labelling import MULTI, label_turns
from rimshot.dialogue.script import Line, time_script

LINE = Utterance(0, 2, "Ross", "You got a job?")


def summary(*arguments):
    return [
        (*[getattr(t.utterance, f) for f in ("start", "end", "speaker", "text")], bool(t.laugh))
        for t in label_turns(*arguments)
    ]


@pytest.mark.parametrize(
    ("laugh", "sounds", "is_humorous"),
    [(2.0, [], True), (3.0, [], True), (3.1, [], False), (2.8, [Span(2.1, 2.7)], False), (2.5, [Span(2.5, 6)], True)],
    ids=["at once", "after a second", "after a longer silence", "after a doorbell", "with applause"],
)
def test_a_laugh_labels_only_the_turn_that_it_follows(laugh, sounds, is_humorous):
    assert summary([LINE], [Span(laugh, laugh + 2)], sounds) == [(0, 2, "Ross", LINE.text, is_humorous)]


def test_a_laugh_inside_a_turn_cuts_it_and_shares_out_its_words():
    turn = Utterance(0, 6, "Rachel", "one two six ten")
    assert summary([turn], [Span(2, 4)]) == [(0, 2, "Rachel", "one two", True), (4, 6, "Rachel", "six ten", False)]


def test_a_subtitle_that_outlasts_its_laugh_makes_no_second_turn():
    turn = Utterance(0, 5, None, "one two six ten")
    assert summary([turn], [Span(2, 4)], [], [Span(0, 1.9)]) == [(0, 2, None, turn.text, True)]


def test_overlapping_speakers_are_multi():
    turns = summary([Utterance(0, 4, "A", "aa bb"), Utterance(2, 6, "B", "cc dd")], [])
    assert turns == [(0, 2, "A", "aa", False), (2, 4, MULTI, "bb cc", False), (4, 6, "B", "dd", False)]


spans = st.lists(
    st.tuples(st.integers(0, 300), st.integers(1, 60)).map(lambda t: Span(t[0] / 10, sum(t) / 10)), max_size=8
)


@given(spans, spans)
def test_no_laugh_leaks_into_a_turn_or_labels_two(speech, laughs):
    utterances = [Utterance(span.start, span.end, "AB"[at % 2], "some words to say") for at, span in enumerate(speech)]
    turns = label_turns(utterances, laughs)
    assert all(seconds_within(merged(laughs), t.utterance.start, t.utterance.end) < 1e-9 for t in turns)
    following = [turn.laugh for turn in turns if turn.laugh]
    assert len(following) == len(set(following))


def test_a_script_gives_exact_words_skips_cut_lines_and_keeps_ad_libs():
    script = [
        Line("Ann", "We're out of quinoa again!"),
        Line("Bo", "This whole line was cut today."),
        Line("Ann", "So buy some more rice."),
    ]
    said = "we're out of keen what again so buy some more rice hang on my phone is ringing"
    timed = time_script(script, [Word(word, at) for at, word in enumerate(said.split())])
    assert [(line.speaker, " ".join(word.text for word in line.words)) for line in timed] == [
        ("Ann", script[0].text),
        ("Ann", script[2].text),
        (None, "hang on my phone is ringing"),
    ]
    assert time_script(script, [Word(word, at) for at, word in enumerate(["nothing", "like", "it"])]) is None
