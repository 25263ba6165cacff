from pathlib import Path
from random import Random

import pytest
from praatio import textgrid

import rimshot
from rimshot.dialogue.annotations import read_annotation
from rimshot.dialogue.events import Annotation, Span, Utterance, spans_in
from rimshot.dialogue.textgrid import textgrid_tiers
from rimshot.errors import RimshotError
from rimshot.files.formats import format_of, format_of_text
from rimshot.files.source import open_source

SAME = {
    "wavesurfer.lab": "0 1 sil\n1 2.5 Zoë: Guess what?\n2.5 4 <Laughter>\n",
    "htk.lab": "0 10000000 sil\n10000000 25000000 Zoë: Guess what?\n25000000 40000000 laugh\n",
    "esps.lab": "signal a\nnfields 1\n#\n 1.0 121 H#\n 2.5 121 Zoë: Guess what?\n 4.0 121 laughter\n",
    "audacity.txt": "1,0\t2,5\tZoë: Guess what?\n\\\t100\t200\n2,5\t4,0\tLaughter\n",
    "elan.txt": "lines\tZoë\t1.0\t2.5\t1.5\tGuess what?\nlaughter\t\t2.5\t4.0\t1.5\t\n",
    "elan ms.txt": "lines\tZoë\t1000\t2500\tGuess what?\nlaughter\t\t2500\t4000\t\n",
    "elan.csv": "lines;Zoë;1,0;2,5;1,5;Guess what?\nlaughter;;2,5;4,0;1,5;\n",
    "quoted.txt": '"1.0"\t"2.5"\t"Zoë: Guess what?"\n"2.5"\t"4.0"\t"laughter"\n',
    "headed.csv": "Tier,Participant,Begin Time,End Time,Annotation\nlines,Zoë,1,2.5,Guess what?\nLaughs,,2.5,4,\n",
    "whisper.tsv": "start\tend\ttext\n1000\t2500\tZoë: Guess what?\n2500\t4000\t[laughter]\n",
    "lengths.csv": "start,duration,speaker,text\n1,1.5,Zoë,Guess what?\n,,,\n2.5,1.5,,[laughter]\n",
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
        ("1\t2\ta\n#REF!\t3\tb\n", "line 2, is not a timed label"),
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
    files = {path.name: read_annotation(path) for path in paths}
    assert all(map(spans_in, files.values()))
    assert files["standup_ru_elan.eaf"] == files["standup_ru_elan.txt"]
    assert len(files["standup_en_elan.eaf"].laughs) == 31
    assert files["audacity_labels_de.txt"] == files["audacity_labels_en.txt"]
    assert files["htk_100ns.lab"].utterances[0] == Utterance(0.3125, 0.3525, None, "m")
    assert [u.text for u in files["youtube_dl.vtt"].utterances] == ["yeah", "what", "this will happen is I'm telling"]


def read(tmp_path, content, name="a.txt", **options):
    (tmp_path / name).write_text(content, "utf-8")
    return read_annotation(tmp_path / name, **options)


@pytest.mark.parametrize(
    "content",
    [
        "0 10000000 sil -12.25\n10000000 25000000 hello -310.5\n25000000 40000000 laughter -99.5\n",
        "10000000 25000000 hello -310.5 HELLO -4.0\n25000000 40000000 laughter\n",
        "10000000 25000000 hello 12\n25000000 40000000 laughter 0\n",
        "1.0 2.5 hello -3.1e2\n2.5 4.0 laughter 0.93\n",
    ],
)
def test_scores_are_no_part_of_a_label(tmp_path, content):
    annotation = read(tmp_path, content)
    assert (annotation.utterances, annotation.laughs) == ([Utterance(1, 2.5, None, "hello")], [Span(2.5, 4)])


def test_a_number_in_the_words_is_no_score(tmp_path):
    assert read(tmp_path, "1.0\t2.0\tRoute 66\n").utterances[0].text == "Route 66"
    assert read(tmp_path, "1.0\t2.0\tOnly 4.99\n2.0\t3.0\tThat much?\n").utterances[0].text == "Only 4.99"


def test_rttm_gives_laughs_and_sounds(tmp_path):
    annotation = read(
        tmp_path,
        ";; made by hand\n"
        "SPKR-INFO show 1 <NA> <NA> <NA> unknown Ann <NA> <NA>\n"
        "SPEAKER show 1 1.0 2.0 <NA> <NA> Ann <NA> <NA>\n"
        "NON-LEX show 1 2.0 0.25 <NA> breath Ann <NA> <NA>\n"
        "NON-LEX show 1 3.0 1.5 <NA> laugh Bo <NA> <NA>\n"
        "NON-LEX other 1 7.0 1.5 <NA> laugh Bo <NA> <NA>\n"
        "NON-SPEECH show 1 5.0 1.0 <NA> music <NA> <NA> <NA>\n",
        recording="nights/Show.wav",
    )
    assert annotation == Annotation([Utterance(1, 3, "Ann")], [Span(3, 4.5)], None, [Span(5, 6)])


def test_rttm_of_words_alone_gives_turns(tmp_path):
    words = "LEXEME show 1 1.0 0.5 Good lex Ann <NA>\nLEXEME show 1 1.5 0.5 evening lex Ann <NA>\n"
    assert read(tmp_path, words).utterances == [Utterance(1, 2, "Ann", "Good evening")]


def test_a_table_of_several_recordings_tells_namesakes_apart(tmp_path):
    table = "file,start,end,text\nmon/set.wav,1,2,One\ntue/set.wav,3,4,Two\nwed.wav,5,6,Three\n"
    for recording, text in (("shows/tue/set.wav", "Two"), ("wed", "Three"), ("wed.mp4", "Three")):
        assert [u.text for u in read(tmp_path, table, "a.csv", recording=recording).utterances] == [text]
    with pytest.raises(RimshotError, match=r"both mon/set\.wav and tue/set\.wav"):
        read(tmp_path, table, "a.csv", recording="set.wav")


AWKWARD = ['item [2]: "x"', "intervals [3]: 1 2", 'He said ""no""\ntwice! xmin = 4', '"IntervalTier"']


def praat_text(form, labels):
    """As Praat writes it, with the first label starting one sample in."""
    rows = [("6.25e-05" if at == 0 else at, at + 1, label.replace('"', '""')) for at, label in enumerate(labels)]
    if form == "chronological":
        head = '"Praat chronological TextGrid text file"\n0 9   ! Time domain.\n1   ! Number of tiers.\n'
        return head + '"IntervalTier" "turns" 0 9\n' + "".join(f'\n! turns:\n1 {a} {b}\n  "{t}"\n' for a, b, t in rows)
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
    if form == "short":
        head += f'0\n9\n<exists>\n1\n"IntervalTier"\n"turns"\n0\n9\n{len(rows)}\n'
        return head + "".join(f'{a}\n{b}\n"{t}"\n' for a, b, t in rows)
    head += "xmin = 0 \nxmax = 9 \ntiers? <exists> \nsize = 1 \nitem []: \n    item [1]:\n"
    head += f'class = "IntervalTier" \nname = "turns" \nxmin = 0 \nxmax = 9 \nintervals: size = {len(rows)} \n'
    return head + "".join(f'intervals [{b}]:\nxmin = {a} \nxmax = {b} \ntext = "{t}" \n' for a, b, t in rows)


@pytest.mark.parametrize("form", ["long", "short", "chronological"])
def test_a_textgrid_may_hold_any_time_and_any_label(tmp_path, form):
    [tier] = textgrid_tiers(praat_text(form, AWKWARD))
    assert [label for _, label in tier.labels] == AWKWARD
    assert read(tmp_path, praat_text(form, ["Hi"])).utterances == [Utterance(6.25e-05, 1, None, "Hi")]


@pytest.mark.parametrize("form", ["long", "short"])
def test_any_label_comes_back_from_a_textgrid(form):
    random = Random(0)
    labels = ["a" + "".join(random.choices('"" \n![]=1.x', k=12)) + "z" for _ in range(300)]
    assert [label for _, label in textgrid_tiers(praat_text(form, labels))[0].labels] == labels


def test_a_textgrid_that_is_cut_off_is_refused(tmp_path):
    text = praat_text("long", ["One", "Two"])
    with pytest.raises(RimshotError, match="cut off"):
        read(tmp_path, text[: text.index("intervals [2]")])


def test_points_on_a_laughter_tier_are_marks(tmp_path):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.PointTier("laughs", [(2, "x")], 0, 3))
    grid.addTier(textgrid.PointTier("tones", [(1, "H*")], 0, 3))
    grid.save(str(tmp_path / "a.TextGrid"), "long_textgrid", True)
    assert read_annotation(tmp_path / "a.TextGrid") == Annotation(laughs=[Span(2, 2)])


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("1.000000\t2.500000\tHi\n", "spans"),
        ("0 10000000 sil\n10000000 25000000 hi\n", "spans"),
        ("lines\tAnn\t1.0\t2.5\tHi\nlines\tAnn\t3.0\t4.5\tBye\n", "elan export"),
        ("lines\t\t00:00:01.000\t1.0\t00:00:02.500\t2.5\tHi\n", "elan export"),
        ("1\t0\tIs it waterproof?\n2\t1\tWill it blend?\n", "text"),
        ("1\t250\tIs it waterproof?\n2\t310\tWill it blend?\n", "text"),
        ("kettle\t4.5\t19.99\tBoils\ntoaster\t3.5\t24.99\tBurns\n", "text"),
        ("1 2 3 go!\nWhy did the chicken cross the road?\n", "text"),
        ("1. 2 cups of flour\n2. 3 eggs\n", "text"),
        ("SPEAKER 1 2 of us came.\nSPEAKER 2 3 left.\n", "text"),
        ("What is an ooTextFile?\n", "text"),
        ("<p>ELAN writes <ANNOTATION_DOCUMENT> first.</p>\n", "text"),
        ("Notes\n#\n1 2 buckle my shoe\n", "text"),
    ],
)
def test_only_annotations_have_their_marks(text, format):
    assert format_of_text(text) == format


def test_real_files_have_their_marks(data):
    for path in (data / "speech/annotation_formats").iterdir():
        if path.suffix != ".mp3":
            with open_source(path) as source:
                assert format_of(source) == format_of(source, is_annotation=True) != "text", path.name


def test_the_turn_table_of_a_run_is_an_annotation(tmp_path):
    show = Path(__file__).parent / "fixtures/show.ogg"
    (tmp_path / "a.lab").write_text("1 4 Ann: Hello there\n6 9 Bo: A kitchen\n")
    first = rimshot.listen(show, turns=tmp_path / "a.lab", output=tmp_path / "out")
    assert rimshot.listen(show, turns=tmp_path / "out/turns.csv") == first


@pytest.mark.parametrize(
    ("content", "duration", "end"),
    [
        ("start,end\n0,300\n300,600\n", 900, 600),
        ("start,end\n0,300\n300,600\n", 2, 0.6),
        ("start,end\n0,300\n300,600\n", 500, 600),
        ("start,end\n0,30\n30,75\n", None, 75),
        ("start,end\n500,580\n580,700\n", 40, 0.7),
        ("start_ms,end_ms\n5,40\n", 60, 0.04),
        ("Start (ms),End (ms)\n500.5,4000.0\n", None, 4),
        ("start_sec,end_sec\n0,300\n", None, 300),
        ("start,duration_ms\n1.5,500\n", None, 2),
        ("0 300 First act\n", 900, 300),
        ("acts\t0\t300\tFirst\n", 900, 300),
        ("lines\t0.5\t3.5\tHi\nlines\t9.0\t3.0\tHo\n", None, 12),
    ],
)
def test_the_unit_comes_from_the_heading_or_the_recording(tmp_path, content, duration, end):
    name = "a.csv" if "," in content else "a.txt"
    assert read(tmp_path, content, name, duration=duration).utterances[-1].end == end


@pytest.mark.parametrize(("content", "duration"), [("0 300 Hi\n", None), ("8013 1440127 In samples\n", 40)])
def test_a_unit_that_cannot_be_told_is_not_guessed(tmp_path, content, duration):
    with pytest.raises(RimshotError, match="their unit cannot be told"):
        read(tmp_path, content, duration=duration)
