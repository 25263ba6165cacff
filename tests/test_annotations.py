import pytest
from praatio import textgrid
from pympi import Eaf

from rimshot.dialogue.annotations import read_annotation, spans_in
from rimshot.dialogue.events import Span, Utterance
from rimshot.errors import RimshotError

SAME = {
    "wavesurfer.lab": "0 1 sil\n1 2.5 Zoë: Guess what?\n2.5 4 <Laughter>\n",
    "htk.lab": "0 10000000 sil\n10000000 25000000 Zoë: Guess what?\n25000000 40000000 laugh\n",
    "esps.lab": "signal a\nnfields 1\n#\n 1.0 121 H#\n 2.5 121 Zoë: Guess what?\n 4.0 121 laughter\n",
    "audacity.txt": "1,0\t2,5\tZoë: Guess what?\n\\\t100\t200\n2,5\t4,0\tLaughter\n",
    "elan.txt": "lines\tZoë\t1.0\t2.5\t1.5\tGuess what?\nlaughter\t\t2.5\t4.0\t1.5\t\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,500\n<i>Zoë: Guess\nwhat?</i>\n\n"
    "2\n00:00:02,500 --> 00:00:04,000\n(audience laughs)\n",
    "a.vtt": "WEBVTT\n\nNOTE x\n\n00:01.000 --> 00:02.500\n<v Zoë>Guess what?</v>\n\n"
    "id\n00:02.500 --> 00:04.000\n[LAUGHTER]\n",
    "a.csv": "Start;End;Speaker;Text\n1;2,5;Zoë;Guess what?\n0:02.5;4;;[laughter]\n",
}


@pytest.mark.parametrize("name", SAME)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")])
def test_every_text_format_says_the_same(tmp_path, name, encoding, line_end):
    (tmp_path / name).write_text(SAME[name], encoding, newline=line_end)
    annotation = read_annotation(tmp_path / name)
    assert (annotation.utterances, annotation.laughs) == ([Utterance(1, 2.5, "Zoë", "Guess what?")], [Span(2.5, 4)])


def test_a_laugh_marked_in_a_caption_has_a_place_but_no_length(tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:00,000 --> 00:00:04,000\n- Joke. [laughter]\n- No more fun, now.\n")
    annotation = read_annotation(tmp_path / "a.srt")
    assert [u.text for u in annotation.utterances] == ["Joke.", "No more fun, now."]
    assert annotation.laughs == [Span(annotation.utterances[0].end, annotation.utterances[0].end)]


def test_elan_gives_participants_and_unlabelled_laughs(tmp_path):
    document = Eaf()
    for tier, speaker, start, label in (("a", "Ann", 0, "Hi"), ("b", "Bo", 1000, "Bye"), ("Laughter", None, 2000, "")):
        document.add_tier(tier, part=speaker)
        document.add_annotation(tier, start, start + 1000, label)
    document.to_file(str(tmp_path / "a.eaf"))
    annotation = read_annotation(tmp_path / "a.eaf")
    assert annotation.utterances == [Utterance(0, 1, "Ann", "Hi"), Utterance(1, 2, "Bo", "Bye")]
    assert annotation.laughs == [Span(2, 3)]


def test_tiers_that_could_each_hold_the_turns_must_be_chosen(tmp_path):
    grid, path = textgrid.Textgrid(), tmp_path / "a.TextGrid"
    for start, name in enumerate(("Ann", "Bo", "remarks")):
        grid.addTier(textgrid.IntervalTier(name, [(start, start + 1, "Hello")], 0, 3))
    grid.save(str(path), "short_textgrid", True)
    with pytest.raises(RimshotError, match=r"several tiers .*\(Ann, Bo, remarks\)"):
        read_annotation(path)
    assert [u.speaker for u in read_annotation(path, tiers=["ann", "Bo"]).utterances] == ["Ann", "Bo"]


def test_rttm_of_several_recordings_gives_the_named_one(tmp_path):
    (tmp_path / "a.rttm").write_text(
        "".join(f"SPEAKER {f} 1 {n} 2 <NA> <NA> s{n} <NA> <NA>\n" for n, f in enumerate("xy"))
    )
    assert read_annotation(tmp_path / "a.rttm", recording="y").utterances == [Utterance(1, 3, "s1")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("just some notes\n", "no annotation that Rimshot reads"),
        ("1 2 a\noops\n", "line 2, is not a timed label"),
        ("5 2 a\n", "from 5 to 2 s"),
        ("<ANNOTATION_DOCUMENT><TIER", "damaged annotation"),
    ],
)
def test_a_bad_annotation_names_its_fault(tmp_path, content, cause):
    (tmp_path / "a.txt").write_text(content)
    with pytest.raises(RimshotError, match=cause):
        read_annotation(tmp_path / "a.txt")


def test_files_as_real_tools_saved_them(data):
    paths = [path for path in (data / "speech/annotation_formats").iterdir() if path.suffix != ".mp3"]
    read = {path.name: read_annotation(path) for path in paths}
    assert all(map(spans_in, read.values()))
    assert read["standup_ru_elan.eaf"] == read["standup_ru_elan.txt"]
    assert len(read["standup_en_elan.eaf"].laughs) == 31
    assert read["audacity_labels_de.txt"] == read["audacity_labels_en.txt"]
    assert read["htk_100ns.lab"].utterances[0] == Utterance(0.3125, 0.3525, None, "m")
    assert [u.text for u in read["youtube_dl.vtt"].utterances] == ["yeah", "what", "this will happen is I'm telling"]
