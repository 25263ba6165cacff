from random import Random

from hypothesis import given
from hypothesis import strategies as st

from rimshot.language.words import BREAK, passages, plain, words_of
from rimshot.training.recipes.detector.misspelling import misspell

sentences = st.lists(st.sampled_from(["it", "fits", "who's", BREAK]), max_size=300).map(lambda w: words_of(" ".join(w)))


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_plain_text_is_already_plain(text):
    assert plain(plain(text)) == plain(text)


@given(sentences, st.integers(3, 64))
def test_passages_are_bounded_and_lose_no_word(words, longest):
    parts = passages(words, longest)
    assert max(map(len, parts)) <= longest
    assert [w for part in parts for w in part if w != BREAK] == [w for w in words if w != BREAK]


def test_misspelling_is_seeded_and_changes_words():
    words = words_of("Does the replacement filter come with the machine or should I order something")
    assert misspell(words, Random(1), rate=0.8) == misspell(words, Random(1), rate=0.8) != words
    assert misspell(words, Random(1), rate=0) == words
