import json
import re

import pytest

import rimshot
from rimshot.language.word_filter import WordFilter
from rimshot.language.words import spoken_words


def test_a_name_gives_different_jokes_that_the_checker_gets():
    jokes = rimshot.tell_knock_knock("anita", n=3)
    assert len({joke.punchline for joke in jokes}) == 3
    assert all(joke.name == "Anita" and joke.punchline.startswith("Anita") for joke in jokes)
    assert rimshot.check_knock_knock(jokes[0].text).is_joke


def test_a_topic_gives_names_on_it():
    names = {joke.name.lower().removesuffix("s") for joke in rimshot.tell_knock_knock(topic="fruit", n=5)}
    assert len(names) == 5
    assert len(names & set("apple berry cherry grape lemon lime melon olive orange peach pear plum kiwi".split())) >= 2  # noqa: SIM905


def test_the_seed_decides():
    first, again, other = (rimshot.tell_knock_knock(n=2, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_blocked_words_appear_nowhere(rimshot_command, tmp_path):
    [usual] = rimshot.tell_knock_knock("Lettuce")
    word = spoken_words(usual.punchline)[-1]
    (tmp_path / "block.txt").write_text(f"{word.upper()}\nanita\n")
    out = rimshot_command("knock", "tell", "Lettuce", "-n", 5, "--block", "block.txt", "--json").out
    assert out
    assert all(word not in spoken_words(json.loads(line)["text"]) for line in out.splitlines())
    assert rimshot.tell_knock_knock("Anita", block=["olive, anita"]) == []


def test_a_corpus_supplies_the_last_line_but_not_an_unfit_one():
    corpus = ["The quay was wet. Let us mend the nets before dawn.", "Let us drink all the whisky."]
    jokes = rimshot.tell_knock_knock("Lettuce", n=5, corpus=corpus)
    assert [joke.punchline for joke in jokes] == ["Lettuce mend the nets before dawn!"]


@pytest.mark.parametrize(
    "name", ["Vodka", "Murder", "Idiots", "Shitty", "S-h-i-t", "Fuckface", "Hitler", "Killers", "Hated"]
)
def test_an_unfit_name_gives_no_joke(name):
    assert rimshot.tell_knock_knock(name) == []


def test_a_name_without_a_joke_gets_nearby_ones(rimshot_command):
    run = rimshot_command("knock", "tell", "Krzysztofowicz")
    nearby = re.search(r"give one: (.*)\.", run.err)[1].split(", ")
    assert (run.out, len(nearby)) == ("", 3)
    assert all(rimshot.tell_knock_knock(name) for name in nearby)


@pytest.mark.parametrize("options", [{"name": ""}, {"name": "sh1t"}, {"name": "a" * 500}, {"topic": "xqzt"}, {"n": 0}])
def test_a_bad_request_is_refused(options):
    with pytest.raises(rimshot.RimshotError):
        rimshot.tell_knock_knock(**options)


@pytest.mark.parametrize("word", ["butter", "spices", "gravy", "peer", "class", "assess", "therapist", "cucumber"])
def test_innocent_words_pass(word, english):
    assert WordFilter(english).objection_to_name([word]) is None


def test_the_word_check_knows_a_public_profanity_list(data, english):
    entries = json.loads((data / "headlines/profanity/en.json").read_text())
    terms = [spoken_words(entry["match"].split("|")[0].replace("*", "")) for entry in entries]
    # Its words that a joke could use. The rest are rare slang, and phrases of innocent words.
    usable = [term for term in terms if len(term) == 1 and term[0] in english.numbers]
    assert len(usable) > 40
    assert {term[0] for term in usable if not WordFilter(english).objection(term)} <= {"domination", "snatch", "skeet"}


@pytest.mark.parametrize(
    ("text", "kind"), [("pass the butter", None), ("he stabbed it", "violence"), ("shut up now", "insult")]
)
def test_the_word_filter_knows_forms_and_phrases(text, kind, english):
    assert WordFilter(english).objection(text.split()) == kind
