"""No spoken line vanishes or goes to another speaker, however a script is typed."""

import textwrap
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rimshot import RimshotError
from rimshot.dialogue.script import read_script, read_script_file
from rimshot.dialogue.transcripts import transcript_in

CAPITAL_NAMES = ["ANA", "JOSÉ", "McCOY", "ZOË", "MRS. VAN DER BERG", "COP #2", "O’NEIL", "ŁUKASZ", "ИВАН", "2ND GUARD"]
NAMES = [*CAPITAL_NAMES, "Ben", "ana", "Dr. de la Cruz", "old man", "Speaker 1", "SPEAKER_00", "Mary-Jo", "田中", "me"]
SPEECHES = [
    "Did you water my plants?",
    "NO.",
    "42.",
    "It costs <$5 or >$9, so press <Enter>.",
    "I am sad :-( about it.",
    "I am glad :-) about it.",
    "Well (and I mean this.",
    "Take [one of these.",
    "So 1) we run.",
    "Listen: we leave at 10:30.",
    "See https://example.org for more.",
    "Привет, как дела?",
    "I waited by the lift for a week and a half, and then somebody told me that it was a cupboard.",
]


def said(text):
    return [(cue.speaker, cue.text) for cue in transcript_in(text).cues]


def dialogues(names):
    return st.lists(st.tuples(st.sampled_from(names), st.sampled_from(SPEECHES)), min_size=1, max_size=8)


def subtitles(lines):
    return "\n".join(f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{line}\n" for n, line in enumerate(lines))


def typed_screenplay(dialogue):
    parts = ["INT. LIFT - DAY", "BANG\nThe doors close."]
    for number, (name, words) in enumerate(dialogue):
        speech = textwrap.indent(textwrap.fill(words, 35, break_long_words=False, break_on_hyphens=False), " " * 10)
        aside = f"{' ' * 16}(to the\n{' ' * 16}mirror)\n" if number % 2 else ""
        parts.append(f"{' ' * 22}{name} (V.O.)\n{aside}{speech}")
        if number % 3 == 0:
            parts += [f"{' ' * 60}{number + 2}.", "Nobody moves."]
    return "\n\n".join(parts)


def fountain(dialogue):
    speeches = "\n\nNobody moves.\n\n".join(f"{name}\n{words}" for name, words in dialogue)
    return f"Title: The Lift\nAuthor: A Writer\n\nINT. LIFT - DAY\n\n{speeches}\n\nCUT TO:\n"


def final_draft(dialogue):
    def paragraph(kind, text):
        return f'<Paragraph Type="{kind}"><Text>{escape(text[:3])}</Text><Text>{escape(text[3:])}</Text></Paragraph>'

    action = paragraph("Action", "Nobody moves.")
    body = action.join(paragraph("Character", name) + paragraph("Dialogue", words) for name, words in dialogue)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<FinalDraft><Content>{body}</Content></FinalDraft>'


def html_table(dialogue):
    rows = "".join(f"<tr><td>{escape(name)}</td><td>{escape(words)}</td></tr>" for name, words in dialogue)
    return f"<html><body><h1>Scene one</h1><table>{rows}</table>"


@settings(derandomize=True, max_examples=300)
@given(
    dialogues(NAMES),
    st.sampled_from([": ", ":", " : ", ":\t", ":\n", " (sadly): "]),
    st.sampled_from(["\n", "\r\n\r\n"]),
)
def test_a_labelled_line_keeps_its_words_and_its_speaker(dialogue, colon, line_end):
    # "Speaker 1:42." reads as a time.
    lines = [f"{name}{': ' if name[-1].isdigit() else colon}{words}" for name, words in dialogue]
    assert said(line_end.join(lines)) == dialogue
    assert [(line.speaker, line.text) for line in read_script(line_end.join(lines))] == dialogue


@settings(derandomize=True, max_examples=300)
@given(dialogues(CAPITAL_NAMES), st.sampled_from([typed_screenplay, fountain, final_draft, html_table]))
def test_a_screenplay_s_speech_keeps_its_words_and_its_speaker(dialogue, write):
    assert said(write(dialogue)) == dialogue


@settings(derandomize=True)
@given(
    dialogues(NAMES), st.sampled_from(["{}: {}", "[{}]: {}", "- {}: {}", "<v {}>{}", "<i>{}: {}</i>"]), st.booleans()
)
def test_a_subtitle_keeps_its_words_and_its_speaker(dialogue, form, all_in_one):
    lines = [form.format(name, words) for name, words in dialogue]
    assert said(subtitles(["\n".join(lines)] if all_in_one else lines)) == dialogue


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.text("()[]{}<>♪*_:-; a", max_size=6), min_size=6, max_size=6))
def test_no_stray_sign_reaches_another_speaker_s_line(signs):
    script = "Ana: One {}\nBen: Two {}\nAna: Three {}\nBen: Four {}\nAna: Five {}\nBen: Six {}".format(*signs)
    openings = [(speaker, text.split()[0]) for speaker, text in said(script)]
    assert openings == list(zip(["Ana", "Ben"] * 3, ["One", "Two", "Three", "Four", "Five", "Six"], strict=True))


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(
        st.sampled_from(["ANA", "Ben:", "\n", "\n\n", "   ", "\t", "(", ")", "INT. A", "hi.", *"@#*~^", "/*", "*/"])
    )
)
def test_any_text_can_be_read(pieces):
    assert said("".join([*pieces, "\n\nCy: Done."]))[-1][1].endswith("Done.")


EXCHANGE = [("ANA", "Going up?"), ("BEN", "No, down."), ("ANA", "Oh.")]


@pytest.mark.parametrize(
    "script",
    [
        "ANA\tGoing up?\nBEN\tNo, down.\nANA\tOh.",
        "Character   Line\nANA         Going up?\nBEN         No,\n            down.\nANA         Oh.",
        "ANA. Going up?\n\nBEN. No, down.\n\nANA. Oh.",
        "ANA Going up?\nBEN (sadly) No, down.\nANA Oh.",
        "9.ANA: Going up?\n10.BEN: No, down.\n11.ANA: Oh.",
        "INT. LIFT\n\nIt stops.\n\nANA\n\n      Going up?\n\nBEN\n\n      No, down.\n\nANA\n\n      Oh.",
        "ANA: Going [up](https://example.org/lift)?\nBEN: No, down.\nANA: Oh.",
        "ANA - Going up?\nBEN - No, down.\nANA - Oh.",
        "[ANA] Going up?\n[BEN] No, down.\n[ANA] Oh.",
        "[00:01] ANA: Going up?\n00:02 BEN: No, down.\n3. ANA: Oh.",
        "ANA  0:01\nGoing up?\n\nBEN  0:02\nNo, down.\n\nANA  0:04\nOh.",
        "# The Lift\n**ANA:** Going up?\n## Later\n**BEN**: No, down.\n---\n*ANA:* Oh.",
        "The Lift\nby A Writer\n\nSCENE 1: A lift\n(They wait,\nand wait.)\nANA: Going up?\nBEN: No,\ndown.\nANA: Oh.",
        "ANA: ♪ Going up?\nBEN: No, down. ♪\n♪ lift music ♪\nANA: ♪ Oh. ♪",
        "ANA\nGoing up?\nBEN\nNo, down.\nANA\nOh.",
        "ANA\n\nGoing up?\n\nBEN\n\n(sadly)\n\nNo, down.\n\nANA\n\nOh.",
        "ANA.\nGoing up?\n\nBEN.\nNo, down.\n\nANA.\nOh.",
        "### ANA\nGoing up?\n\n### BEN\nNo, down.\n\n### ANA\nOh.",
        "INT. LIFT\n\nANA\nGoing up?\n\nBEN: No, down.\n\nANA\nOh.",
        "ANA: Going up?\n\nBEN\nNo, down.\n\nANA: Oh.",
        "          ANA\nGoing up?\n\n          BEN\n     (sadly)\nNo, down.\n\n          ANA\nOh.",
        "INT. LIFT\n\n      ANA                 BEN\n   Going up?           No,\n                       down.\n\n"
        "           ANA\n     Oh.",
        "1  INT. LIFT  1\n\n           ANA\n      Going up?      *\n\n           BEN\n      No,\n           (MORE)\n\n"
        "                (CONTINUED)\n\f                                             2.\n1  CONTINUED:  1\n\n"
        "           BEN (CONT'D)\n      down.\n\n           ANA\n      Oh.",
        ".LIFT\n\n= They meet.\n\n!BANG\nIt stops.\n\n@ANA\nGoing *up*? [[Louder.]]\n\n/* CAT\nMiaow. */\n\n"
        "BEN ^\nNo,\n  \ndown.\n\n> THE END <\n\nANA\n~Oh.",
    ],
)
def test_the_ways_to_type_a_script_read_alike(script):
    assert said(script) == EXCHANGE


def test_a_cue_needs_no_capitals_where_its_place_shows_it():
    script = "INT. LIFT\n\nANA\nUp?\n\nBen\nDown.\n\nAna waits.\n\n@old man\nSideways."
    assert said(script) == [("ANA", "Up?"), ("Ben", "Down."), ("old man", "Sideways.")]


def test_a_paragraph_that_may_be_speech_is_kept_without_a_speaker():
    script = "ANA\nUp?\n\nOr down.\n\nBEN\nDown."
    assert said(script) == [("ANA", "Up?"), (None, "Or down."), ("BEN", "Down.")]
    assert transcript_in(f"INT. LIFT\n\n{script}").unspoken == 2


def test_words_before_a_colon_are_not_always_a_name():
    script = "Ana: I have one\nworry: you.\nHere's the thing: no.\nLook: no.\nAt 10:30 we go.\nBen: ...\nAna: Sorry :("
    assert said(script) == [
        *[
            ("Ana", text)
            for text in ("I have one worry: you.", "Here's the thing: no.", "Look: no.", "At 10:30 we go.")
        ],
        ("Ben", "..."),
        ("Ana", "Sorry :("),
    ]


def test_long_wrapped_speeches_keep_their_speakers():
    dialogue = [(name, " ".join([SPEECHES[-1]] * 9)) for name in ("Ana", "Ben", "Ana")]
    found = said("\n\n".join(textwrap.fill(f"{name}: {words}", 70) for name, words in dialogue))
    assert found == dialogue


def test_a_talk_s_headings_are_no_speakers():
    talk = "INTRODUCTION\n\nI flew here.\n\nIt was far.\n\n# Arms\nThey are fine.\n\nThank you."
    assert said(talk) == [
        (None, text) for text in ("INTRODUCTION", "I flew here.", "It was far.", "They are fine.", "Thank you.")
    ]


@pytest.mark.parametrize("label", ["[SPEAKER_00]:", "[SPEAKER_00]", "(SPEAKER_00)", "SPEAKER_00:", ">> SPEAKER_00:"])
def test_a_diariser_s_label_is_a_speaker(label):
    assert said(subtitles([f"{label} Hi", "[door slams] Who is it?"])) == [("SPEAKER_00", "Hi"), (None, "Who is it?")]


def test_subtitles_lose_no_line():
    text = subtitles(["Ana: Up,\n\nplease.", "x <b and c> y &lt; z", "1999"])
    expected = [("Ana", "Up, please."), (None, "x <b and c> y < z"), (None, "1999")]
    assert said(text) == said(text.replace("\n", "\r\r\n")) == expected
    assert said("0:00:01.000,0:00:02.000\nAna: Up.\n\n0:00:02.000,0:00:03.000\n12\n") == [("Ana", "Up."), (None, "12")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("WEBVTT\n\nNOTE nothing yet\n", "no spoken lines"), (subtitles("ab").replace("01,000 -", "01:,0 -"), "line 6")],
)
def test_subtitles_that_cannot_be_read_are_refused(text, cause):
    with pytest.raises(RimshotError, match=cause):
        said(text)


def test_a_script_for_listening_may_be_any_file(tmp_path):
    texts = {"a.fdx": final_draft(EXCHANGE), "a.srt": subtitles(": ".join(line) for line in EXCHANGE)}
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-16")
        assert [(line.speaker, line.text) for line in read_script_file(tmp_path / name, "utf-16")] == EXCHANGE


@pytest.mark.parametrize(
    "name", ["No. 2", '"Big" Jim', "007", "Ana & Ben", "d'Artagnan", "Prof. Dr. Müller", "Will", "Q"]
)
def test_an_odd_name_is_a_speaker(name):
    assert said(f"Ana: Up?\n{name}:Down.") == [("Ana", "Up?"), (name, "Down.")]
    assert said(f"INT. LIFT\n\nANA\nUp?\n\n{name.upper()}\nDown.") == [("ANA", "Up?"), (name.upper(), "Down.")]


def test_a_chat_without_capitals_or_stops_keeps_its_speakers():
    assert said("ana: are you in\nben: no, out") == [("ana", "are you in"), ("ben", "no, out")]


def test_action_among_labelled_lines_is_nobody_s():
    assert said("Ana: Up?\n\nBen walks in.\n\nBen: No.") == [("Ana", "Up?"), (None, "Ben walks in."), ("Ben", "No.")]


@pytest.mark.parametrize(
    "turn",
    [
        "{name} 0:0{second}\n{words}\n",
        "{name} 12:0{second}\n{words}",
        "[{name}] 14:02:0{second}\n{words}\n",
        "00:00:0{second} {name}\n{words}",
        "00:00:0{second}\n{name}: {words}",
        "{name}: 00:0{second} {words}",
        "{name} 00:0{second}: {words}",
        "00:00:0{second}:05 - 00:00:0{second}:20\n{name}\n{words}\n",
        "0:0:{second}.0 --> 0:0:{second}.900\n{name}\n{words}",
    ],
)
def test_a_transcript_s_times_are_not_its_words(turn):
    exchange = [("Ana Ruiz", "Going up?"), ("Speaker 2", "At 10:30, yes."), ("Ana Ruiz", "Oh.")]
    turns = [turn.format(name=name, second=second, words=words) for second, (name, words) in enumerate(exchange)]
    assert said("\n".join(turns)) == exchange


@pytest.mark.parametrize("between", ["\n", " "])
def test_a_talk_s_times_are_not_its_words(between):
    talk = f"0:00{between}I flew here\n0:03{between}by myself.\n0:07{between}Thank you."
    assert said(talk) == [(None, "I flew here by myself."), (None, "Thank you.")]


def test_times_of_day_are_spoken():
    diary = ["9:00 I wake up.", "9:15 I regret it.", "9:30 Lunch."]
    assert said("\n".join(diary)) == [(None, line) for line in diary]
    assert said("Ana: 10:30 is fine.\nBen: 11:30 is too.") == [("Ana", "10:30 is fine."), ("Ben", "11:30 is too.")]


@pytest.mark.parametrize("separator", [": ", "\n"])
@pytest.mark.parametrize(
    ("front", "rows"),
    [
        ("THE LIFT\nA short sketch by Jo Writer", 2),
        ("The Lift\n\nCAST:\nANA - forty, tired\nBEN - her brother", 4),
        ("Characters\n\nANA, a nurse.\n\nBEN (30), her brother.", 3),
        ("CHARACTERS\n\nAna: a nurse\n\nBen: her brother\n\nScene 1", 4),
        ("Podcast: Lifts\nEpisode: 12\nHost: Ana Ruiz\nGuests: Ben Ode, Jo Li", 4),
    ],
)
def test_front_matter_is_counted_and_not_spoken(front, rows, separator):
    script = "\n\n".join([front, *(separator.join(line) for line in EXCHANGE)])
    assert said(script) == EXCHANGE
    assert transcript_in(script).unspoken == rows


def test_opening_lines_are_not_taken_for_front_matter():
    for lines in [("Host", "Welcome back"), ("Guest", "Thanks")], [("CAST", "Surprise!"), ("ANA", "Oh.")]:
        assert said("\n\n".join(": ".join(line) for line in lines)) == lines
    assert said("CAST:\nSurprise!\n\nANA: Oh.") == [("CAST", "Surprise!"), ("ANA", "Oh.")]


@pytest.mark.parametrize(
    "direction", ["Exit BEN.", "Enter Ben, wet.", "*Ben walks in*", "4. FX: A BELL", "CURTAIN", "End of sketch."]
)
def test_a_direction_without_brackets_is_not_the_last_speaker_s(direction):
    script = f"Episode 12\n\nANA: Going up?\n{direction}\nBEN: No, down.\nANA: Oh."
    assert said(script) == EXCHANGE
    assert transcript_in(script).unspoken == 2


@pytest.mark.parametrize("separator", [": ", ". ", " ", "\n"])
def test_an_accent_may_follow_its_letter(separator):
    lines = [("ZOE\u0308", "Going up?"), ("JOSE\u0301", "No, down."), ("ZOE\u0308", "Oh.")]
    assert said("\n\n".join(separator.join(line) for line in lines)) == lines


def test_a_word_that_is_wrapped_at_its_hyphen_stays_whole():
    script = "Ana: It is an old and long-\nstanding problem, so I-\nben: Stop."
    assert said(script) == [("Ana", "It is an old and long-standing problem, so I-"), ("ben", "Stop.")]
    assert said("Ana: They come in both high-\nand low-fat.") == [("Ana", "They come in both high- and low-fat.")]


def test_a_talk_s_bullets_are_lines_of_their_own():
    assert [text for _, text in said("My rules\n• Never run\n\uf0b7 Never hide")] == [
        "My rules",
        "Never run",
        "Never hide",
    ]


def test_a_sentence_keeps_its_speaker_in_the_next_subtitle():
    text = subtitles(["ANA: I waited", "for a week.", "Who did?", "BEN: I was", "- no"])
    assert [speaker for speaker, _ in said(text)] == ["ANA", "ANA", None, "BEN", None]


def test_what_does_not_show_in_a_subtitle_hides_no_speaker():
    text = subtitles(["\u200eAna\xa0Ruiz: Up?\0", "\u202a\x1b[32mBen: Down.\x1b[0m\u202c"])
    assert said(text) == [("Ana Ruiz", "Up?"), ("Ben", "Down.")]


def test_a_play_s_names_need_no_capitals_before_a_full_stop():
    lines = [("Hobbs", "Tea."), ("Mrs. Moss", "No. Gin."), ("Hobbs", "Now?"), ("Mrs. Moss", "Now."), ("Cook", "Oh.")]
    assert said("\n".join(". ".join(line) for line in lines)) == lines
    chat = "Yeah. I did.\nRight. Go on.\nYeah. That was all.\nRight. Thanks."
    assert {speaker for speaker, _ in said(chat)} == {None}


def test_a_title_belongs_to_a_name_in_capitals():
    lines = [("MRS. VAN DER BERG", "Going up?"), ("BEN", "NO."), ("MRS. VAN DER BERG", "Oh.")]
    assert said("\n".join(" ".join(line) for line in lines)) == lines


def test_a_spoken_time_among_a_transcript_s_times_is_kept():
    rows = ["0:01 We", "0:02 all", "0:03 leave", "0:04 at", "10:30 sharp", "0:05 today."]
    assert said("\n".join(rows)) == [(None, "We all leave at 10:30 sharp today.")]
