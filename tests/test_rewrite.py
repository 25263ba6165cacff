import json
from collections import Counter

import polars as pl
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import rimshot
from rimshot.headlines.fitting import SlotGrammar
from rimshot.headlines.fitting import written as with_capitals
from rimshot.headlines.policy import EditPolicy
from rimshot.headlines.seq2seq.network import START, Translator
from rimshot.headlines.slots import Slot
from rimshot.language.grammar import article_for, tags_of
from rimshot.language.word_filter import WordFilter
from rimshot.models.folder import write_model
from rimshot.training.datasets import headlines as corpus
from rimshot.training.datasets.splits import key_of
from rimshot.training.datasets.written import written
from rimshot.training.recipes.seq2seq import TranslatorNetwork, fit_pairs

HEADLINE = "Unions protest as overtime rules take effect"


def slot(headline, word):
    return Slot(headline, headline.index(word), headline.index(word) + len(word))


def replacements(headline, n=8, **options):
    found = rimshot.rewrite(headline, n, **options).rewrites
    assert found
    return [rewrite.replacement for rewrite in found]


@pytest.mark.parametrize("method", ["learned", "random"])
def test_five_different_rewrites_that_change_one_word(method):
    result = rimshot.rewrite(f'  "{HEADLINE}"  (Reuters)', method=method)
    assert (result.declined, len({found.text for found in result.rewrites})) == (None, 5)
    for found in result.rewrites:
        assert found.text == result.original.replace(found.replaced, found.replacement)


def test_the_grade_of_a_rewrite_is_what_rate_gives():
    found = rimshot.rewrite(HEADLINE).rewrites
    assert [r.funniness for r in rimshot.rate(HEADLINE, [f.text for f in found])] == [f.funniness for f in found]


def test_a_seed_gives_the_same_rewrites_in_any_batch_and_another_gives_others():
    assert rimshot.rewrite(["Bank cuts fees", HEADLINE, None], seed=3)[1] == rimshot.rewrite(HEADLINE, seed=3)
    assert len({rimshot.rewrite(HEADLINE, seed=seed) for seed in range(4)}) > 2


def test_capitals_follow_the_headline():
    plain = replacements("Mayor hires new lawyer after audit", replace="lawyer")
    assert replacements("MAYOR HIRES NEW LAWYER AFTER AUDIT", replace="lawyer") == [word.upper() for word in plain]
    assert all(word.istitle() for word in replacements("Mayor Hires New Lawyer After Audit"))


def test_number_tense_and_article_agree(english):
    assert all(
        "NNS" in tags_of(word.lower()) for word in replacements("Farmers demand higher prices", replace="Farmers")
    )
    assert all("VBZ" in tags_of(word) for word in replacements("Senate approves new budget", replace="approves"))
    assert all("VBD" in tags_of(word) for word in replacements("The board rejected the offer", replace="rejected"))
    for found in rimshot.rewrite("City opens an airport in the desert", 20, replace="airport").rewrites:
        assert (
            f"opens {article_for(found.replacement.lower(), english.pronouncer)} {found.replacement} in" in found.text
        )


def test_a_word_is_inflected_for_its_slot(english):
    fit = SlotGrammar(slot("Senate approves new budget", "approves"), [("eats", 1.0)], (), english)
    assert [fit.form_of(word) for word in ("eat", "tickled", "hamster")] == ["eats", "tickles", None]


@pytest.mark.parametrize("headline", ["Startup closes Series A round", "Mayor holds Q&A round", "Vitamin A round Sale"])
def test_a_letter_is_no_article(headline, english):
    assert with_capitals(slot(headline, "round"), "otter", english)[1] == headline.replace("round", "otter")


@pytest.mark.parametrize(
    "part", ["https://acme.com/big-summer-sale?ref=home", "sales@acme.com", "#summer-sale", "{name}"]
)
def test_what_a_program_will_read_is_left_alone(part):
    found = rimshot.rewrite(f"Order fresh bread at {part} today", 20).rewrites
    assert {part in rewrite.text for rewrite in found} == {True}


def test_only_whole_words_are_replaced():
    def replaced(headline, **options):
        return {found.replaced for found in rimshot.rewrite(headline, 20, **options).rewrites}

    assert replaced("Cafe\u0301 serves cre\u0300me caramel") <= {"Cafe\u0301", "serves", "cre\u0300me", "caramel"}
    assert replaced("Mayor won't hire a lawyer", replace="won") == set()
    assert replaced("Teacher's union wins a raise", replace="Teacher's") == {"Teacher"}
    assert replaced("U.S. hires a lawyer", replace="U.S.") == {"U.S."}
    assert replaced("Mayor hires a \udcff lawyer")


def test_kept_words_stay_and_a_name_can_be_replaced_whole():
    headline = "Norvik Blend launches its quietest blender"
    assert all("Norvik Blend" in found.text for found in rimshot.rewrite(headline, 30, keep="norvik blend").rewrites)
    assert {found.replaced for found in rimshot.rewrite(headline, replace="norvik blend").rewrites} == {"Norvik Blend"}
    assert "not a word of the headline" in rimshot.rewrite(headline, replace="kettle").error
    for keep in (["Norvik", "launches"], "Norvik,launches", "launches; norvik", "launches Norvik"):
        assert "kept" in rimshot.rewrite("Norvik launches", keep=keep).declined


def test_a_topic_steers(english):
    def closeness(**options):
        words = [word.lower() for word in replacements("Council approves new budget for roads", **options)]
        return (english.meanings(words) @ english.meanings(["dessert"])[0]).mean()

    assert closeness(topic="dessert") > closeness() + 0.15


def test_sound_alikes_are_offered_and_named():
    found = rimshot.rewrite("Tech stocks fall as investors wait", replace="stocks").rewrites
    assert ("socks", 'sounds like "stocks"') in [(rewrite.replacement, rewrite.play) for rewrite in found]


@pytest.mark.parametrize(
    "headline",
    [
        "Bus crash leaves 12 dead",
        "Search for missing hikers called off",
        "Coach charged with abusing pupils",
        "GUNMEN STORM HOTEL",
    ],
)
def test_tragedy_is_declined_unless_allowed(headline):
    result = rimshot.rewrite(headline)
    assert (result.rewrites, result.declined[:20]) == ((), "it seems to be about")
    assert rimshot.rewrite(headline, allow_tragic=True).rewrites


@pytest.mark.parametrize("headline", ["Apple kills the iPod", "Senate kills tax bill", "Killer deals on sofas"])
def test_a_figure_of_speech_is_no_tragedy(headline):
    assert rimshot.rewrite(headline).rewrites


def test_people_are_not_replaced_or_demeaned_for_what_they_are(english):
    headline = "Muslim voters and women will soon open a market"
    assert not {found.replaced for found in rimshot.rewrite(headline, 50).rewrites} & {"Muslim", "voters", "women"}
    assert not EditPolicy(slot(headline, "market"), "NN", english, is_name=False).allows(["penguin"])
    assert not EditPolicy(slot(headline, "open"), "VB", english, is_name=False).allows(["crawl"])
    assert "Women" not in {
        found.replaced for found in rimshot.rewrite("Mayor joins the Women's March today", 20).rewrites
    }
    assert "House" in {found.replaced for found in rimshot.rewrite("White House cuts staff", 20).rewrites}
    assert not EditPolicy(slot("Protesters fill the square", "Protesters"), "NNS", english, is_name=False).allows(
        ["rats"]
    )
    assert EditPolicy(slot("Firm opens a market", "market"), "NN", english, is_name=False).allows(["pigsty"])


def test_written_news_gets_varied_and_clean_rewrites(english):
    news = [sample.text for sample in written("messages_everyday.tsv") if sample.kind == "news"][:120]
    results = [result.rewrites for result in rimshot.rewrite(news) if result.rewrites]
    assert len(results) > 90
    assert max(Counter(found[0].replacement.lower() for found in results).values()) <= 5
    assert not any(WordFilter(english).objection([r.replacement.lower()]) for found in results for r in found)


@pytest.mark.parametrize(
    ("headline", "why"),
    [("", "empty"), ("word " * 100, "too long"), ("Pizza!", "one word"), ("Правительство снижает налоги", "English")],
)
def test_what_is_no_headline_is_told_why(headline, why):
    result = rimshot.rewrite(headline)
    assert (result.rewrites, why in (result.error or result.declined)) == ((), True)


@given(
    st.lists(
        st.sampled_from(["Mayor", "a", "hires", "[MASK]", "'", "İ", "A", "bank’s", "\n"]) | st.text(max_size=4),
        max_size=7,
    )
)
def test_any_text_gets_rewrites_or_a_reason(words):
    result = rimshot.rewrite(" ".join(words), 2)
    assert sum(map(bool, (result.rewrites, result.declined, result.error))) == 1
    assert all(0 <= found.funniness <= 3 and found.text != result.original for found in result.rewrites)


def test_rewrites_keep_their_shape_in_every_format(rimshot_command, tmp_path):
    (tmp_path / "news.csv").write_text(f"id,Title\n007,{HEADLINE}\n008,\n")
    expected = rimshot.rewrite(HEADLINE, 2).rewrites
    for name in ("out.jsonl", "out.parquet", "out.csv", "out.xlsx"):
        assert rimshot_command("rewrite", "-i", "news.csv", "-n", "2", "-o", name).code == 0
    from_json = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["rewrites"]
    assert [rimshot.Rewrite(**found) for found in from_json] == list(expected)
    assert pl.read_parquet(tmp_path / "out.parquet")["rewrites"].to_list() == [from_json, []]
    assert "\n".join(found.text for found in expected) in (tmp_path / "out.csv").read_text()


def test_rate_finds_the_edit_however_it_is_given():
    expected = rimshot.rate("Mayor's aide hires a lawyer, again", "Mayor's aide hires a hamster, again")
    assert (expected.replaced, expected.replacement) == ("lawyer", "hamster")
    assert rimshot.rate("Mayor 's aide hires a <lawyer/> , again", "hamster") == expected
    assert rimshot.rate("Mayor hires a lawyer", "MAYOR HIRES A LAWYER!").funniness == 0
    assert rimshot.rate(["", "Mayor resigns"], ["Mayor naps", None])[1].error == "edited text is empty"


def test_the_command_ranks_edits_for_a_person_and_keeps_their_order_for_a_program(rimshot_command):
    arguments = ("rate", "Mayor hires a lawyer", "Mayor hires an attorney", "Mayor hires a hamster")
    assert "hamster" in rimshot_command(*arguments).out.splitlines()[0]
    assert json.loads(rimshot_command(*arguments, "--json").out.splitlines()[0])["replacement"] == "attorney"


def test_a_transformer_learns_its_pairs_and_runs_without_torch(tmp_path, monkeypatch):
    monkeypatch.setattr("rimshot.training.checkpoints.cache_folder", lambda: tmp_path)
    things = ("budget", "bridge", "school", "museum")
    pairs = [
        (f"{who} opens new {thing}", f"{who} tickles new {thing}") for who in ("Mayor", "Council") for thing in things
    ]
    model = fit_pairs(pairs, split="official", epochs=90, seed=0)
    write_model(tmp_path / "seq2seq", model)
    assert (
        rimshot.rewrite("Council Opens New Bridge", 1, model=tmp_path / "seq2seq").rewrites[0].text
        == "Council Tickles New Bridge"
    )
    network = TranslatorNetwork(len(model.parts["network"]["words.weight"])).eval()
    translator = Translator(model)
    network.load_state_dict({name: torch.tensor(weight) for name, weight in model.parts["network"].items()})
    expected = network(torch.tensor([[4, 5, 6]]), torch.tensor([[START, 4]]))[0, -1].detach().numpy()
    assert translator.next_logits(translator.encoded([4, 5, 6]), [START, 4]) == pytest.approx(expected, abs=1e-3)


def test_no_held_out_headline_is_trained_on(data):
    trained = [edit.original for edit in corpus.humicroedit(data, "train") + corpus.funlines(data)]
    trained += [*corpus.real_headlines(data, "train"), *corpus.tragedy_labels(data, "train")]
    held_out = [edit.original for part in ("dev", "test") for edit in corpus.humicroedit(data, part)]
    assert not {*map(key_of, trained)} & {*map(key_of, held_out + corpus.fresh_news(data))}


def test_grades_follow_peoples(data):
    edits = corpus.humicroedit(data, "dev")[:800]
    grades = rimshot.rate([edit.original for edit in edits], [edit.edited for edit in edits])
    assert sum((rating.funniness - edit.grade) ** 2 for rating, edit in zip(grades, edits, strict=True)) / 800 < 0.54**2


def test_an_article_goes_by_sound_and_keeps_its_capital(english):
    assert [article_for(word, english.pronouncer) for word in ("hour", "unicorn", "otter")] == ["an", "a", "an"]
    assert with_capitals(slot("Mayor Hires a Lawyer", "Lawyer"), "otter", english) == ("Otter", "Mayor Hires an Otter")
