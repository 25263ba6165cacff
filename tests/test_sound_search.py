from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rimshot
from rimshot.language.ngrams import START, STOP
from rimshot.language.phones import FIRST_SYMBOL, PHONES, from_arpabet, to_arpabet
from rimshot.language.search import Lexicon, edit_table, symbols_of
from rimshot.training.recipes.phone_costs import articulatory_costs, learn_costs

COSTS = articulatory_costs()
sounds = st.text(
    [chr(FIRST_SYMBOL + PHONES.index(p)) for p in ("T", "D", "S", "N", "IH1", "IY1")], min_size=1, max_size=6
)


@cache
def distance(meant, said):
    """Edit distance by its definition."""
    a, b = symbols_of(meant[-1:]), symbols_of(said[-1:])
    options = [distance(meant[:-1], said) + COSTS.drop[a[0]]] if meant else []
    options += [distance(meant, said[:-1]) + COSTS.add[b[0]]] if said else []
    options += [distance(meant[:-1], said[:-1]) + COSTS.substitute[a[0], b[0]]] if meant and said else []
    return min(options, default=0.0)


@given(st.lists(sounds, min_size=1, max_size=12), sounds)
def test_the_trie_search_is_edit_distance(entries, said):
    matches = Lexicon(entries).search(said, COSTS, starts=range(len(said)))
    found = dict(zip(zip(matches.entry, matches.start, matches.end, strict=True), matches.cost, strict=True))
    for (entry, start, end), cost in found.items():
        assert cost == pytest.approx(distance(entries[entry], said[start:end]), abs=1e-3)
    for entry, meant in enumerate(entries):
        assert edit_table(meant, said, COSTS)[-1, -1] == pytest.approx(distance(meant, said), abs=1e-3)
        assert (entry, 0, len(said)) in found or distance(meant, said) > COSTS.reward * len(said)


def test_costs_learn_the_swaps_that_they_are_shown():
    meant, said = from_arpabet("R AE1 B IH0 T"), from_arpabet("W AE1 B IH0 T")
    learned = learn_costs([(meant, said)] * 50)
    assert edit_table(meant, said, learned)[-1, -1] < 1 < edit_table(said, meant, learned)[-1, -1]


def test_a_spelling_that_the_dictionary_lacks_is_sounded_out(english):
    pronouncer = english.pronouncer
    assert "blemp" not in pronouncer.dictionary
    assert to_arpabet(pronouncer.say(["blemp"])) == "B L EH1 M P"
    assert pronouncer.say(["b4"]) == pronouncer.say(["b", "four"])


def test_both_language_models_are_distributions_that_prefer_grammar(english):
    language = english
    i, am, are = language.numbered(["i", "am", "are"])
    everything = np.arange(1, len(language.words))
    by_ngrams = language.ngrams.log_probability(np.array([START]), np.array([i]), everything)
    by_network = language.sentence_model.next_scores(language.sentence_model.read([i]), everything)[0]
    for logs, tolerance in ((by_ngrams, 0.01), (by_network, 0.5)):
        assert np.exp(logs).sum() == pytest.approx(1, abs=tolerance)
        assert logs[am - 1] > logs[are - 1] + 2
        assert logs[am - 1] > logs[STOP - 1]


@pytest.mark.parametrize(
    ("phrase", "alike"), [("lettuce", "let us"), ("FLOUR!", "flower"), ("a nice man", "an ice man")]
)
def test_sounds_like_finds_the_plain_cases(phrase, alike):
    found = rimshot.sounds_like(phrase)
    assert alike in [entry.text for entry in found]
    assert [entry.similarity for entry in found] == sorted((entry.similarity for entry in found), reverse=True)


def test_letters_know_only_spelling():
    assert rimshot.sounds_like("phor", 1, method="letters") == [rimshot.SoundAlike("for", 1.0)]
    assert rimshot.sounds_like("eight", 1)[0].text == "ate" != rimshot.sounds_like("eight", 1, method="letters")[0].text


@pytest.mark.parametrize("phrase", ["", "???", "привет", "a very long phrase " * 1000])
def test_what_cannot_be_searched_is_refused(phrase):
    with pytest.raises(rimshot.RimshotError, match="Give a word or a few"):
        rimshot.sounds_like(phrase)
