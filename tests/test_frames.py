import json
from dataclasses import asdict, fields, replace
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import rimshot
from rimshot.stats import Evaluation, Figure
from rimshot.tables.frames import to_polars

SHOW = Path(__file__).parent / "fixtures/show.ogg"
MARKUP = '<img src=x onerror="alert(1)"> & $5 or $6'
KNOCK = "Knock knock. Who's there? Water. Water who? Water you doing tonight?"
FIGURES = (Figure("Recall (%)", "a", "x", 0.5, 0.25, 0.75, 1200), Figure("Recall (%)", MARKUP, "y", 1.0, 0.0, 1.0, 3))


def heard():
    return rimshot.listen([SHOW.with_name("missing.wav"), SHOW], transcript=False)


# The emptiest result of each kind, then a full one.
RESULTS = {
    "detect": lambda: rimshot.detect([None, "Will it find the meaning of life?"], "Speaker", explain=True, fast=True),
    "knock check": lambda: rimshot.check_knock_knock([None, KNOCK]),
    "pun check": lambda: rimshot.check_pun([None, "The baker quit because he didn't knead the money."]),
    "rewrite": lambda: rimshot.rewrite([None, "Mayor hires a lawyer"]),
    "rate": lambda: rimshot.rate("Mayor hires a lawyer", [None, "Mayor hires a hamster"]),
    "predict": lambda: rimshot.predict_laughs([None, "Ben: She brought her mother."]),
    "listen": heard,
    "turns": lambda: [(turns := heard()[1].turns)[0], replace(turns[1], speaker="Sam", text="Hi")],
    "knock tell": lambda: rimshot.tell_knock_knock("Olive") * 2,
    "pun tell": lambda: rimshot.tell_pun("brie", 2),
    "sounds-like": lambda: rimshot.sounds_like("ice cream", 2),
    "figures": lambda: FIGURES,
}
POLARS_CANNOT_GUESS = ("rewrite", "listen")


@pytest.mark.parametrize("kind", RESULTS)
def test_results_go_into_frames_with_nulls_first(kind):
    empty, full = RESULTS[kind]()
    results = [empty] * 150 + [full]
    plain = json.loads(json.dumps([*map(asdict, results)]))
    assert to_polars(results).to_dicts() == plain
    assert to_polars([empty]).schema == to_polars(iter([full])).schema
    frame = pd.DataFrame(results)
    assert list(frame) == [field.name for field in fields(full)]
    assert json.loads(frame.to_json(orient="records")) == plain
    if kind not in POLARS_CANNOT_GUESS:
        assert pl.DataFrame(results, infer_schema_length=None).to_dicts() == plain


def test_what_is_no_list_of_results_is_refused():
    assert to_polars([]).is_empty()
    with pytest.raises(TypeError, match="not Figure and str"):
        to_polars([FIGURES[0], "text"])


class Shown(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(result._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.texts.append(text.strip())


def test_a_listening_displays_with_its_text_as_text():
    failed, listening = heard()
    turns = tuple(replace(turn, speaker=MARKUP, text=MARKUP) for turn in listening.turns)
    shown = Shown(replace(listening, file=MARKUP, notes=(MARKUP,), turns=turns))
    assert ("img" in shown.tags, shown.tags.count("rect"), shown.texts.count(MARKUP)) == (False, 4, 5)
    assert f"{listening.turns[1].response.length:.1f} s" in shown.texts
    assert failed.error in Shown(failed).texts


def test_an_evaluation_displays_with_its_text_as_text():
    shown = Shown(Evaluation("text", MARKUP, FIGURES, (MARKUP,)))
    assert ("img" in shown.tags, shown.texts.count(MARKUP)) == (False, 3)
    assert shown.texts[:7] == ["Recall (%)", "x", "y", "n", "a", "50.0 (25.0 to 75.0)", "1,200"]
