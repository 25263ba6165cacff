import csv
import json
import re
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rimshot
from rimshot.dialogue.script import Line
from rimshot.models.folder import SHIPPED, read_model
from rimshot.models.in_use import Models
from rimshot.predict.predictor import Predictor
from rimshot.predict.segments import KEPT_TOKENS, segments_of
from rimshot.training.datasets import sitcoms
from rimshot.training.networks.scorer import Scorer

SCENE = [
    "Ana: Did you pay the electricity bill?",
    "Ben: I looked at it.",
    "Ana: And?",
    "Ben: And I think we both know where we stand now. In the dark.",
    "Ana: I'll call them after lunch.",
    "Ben: Tell them I said hello. No, wait. Tell them I died.",
]


def scores(lines):
    return [line.score for line in lines]


def subtitles(lines, linger=()):
    cues = (
        f"{n + 1}\n00:00:{9 * n:02},000 --> 00:00:{9 * n + (8 if n in linger else 2):02},000\n{line}\n"
        for n, line in enumerate(lines)
    )
    return "\n".join(cues)


def test_punchlines_outscore_their_set_ups():
    found = rimshot.predict_laughs(SCENE)
    assert [line.speaker for line in found] == ["Ana", "Ben"] * 3
    assert min(found[3].score, found[5].score) > max(found[0].score, found[2].score, found[4].score)
    assert found[5].likely


def test_a_line_is_read_with_earlier_lines_and_never_later_ones():
    whole = scores(rimshot.predict_laughs(SCENE))
    assert scores(rimshot.predict_laughs(SCENE[:4])) == whole[:4]
    assert scores(rimshot.predict_laughs(SCENE[3:4])) != whole[3:4]


def test_laugh_marks_and_times_are_not_seen(tmp_path):
    marked = [f"{line} [laughter]" if number % 2 == 0 else line for number, line in enumerate(SCENE)]
    files = {
        "plain.txt": "\n".join(SCENE),
        "marked.txt": "[A kitchen.]\r\n" + "\r\n(Laughter)\r\n".join(SCENE),
        "plain.srt": subtitles(SCENE),
        "lingering.srt": subtitles(marked, linger={0, 2, 4}),
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
        assert scores(rimshot.predict_laughs(tmp_path / name)) == scores(rimshot.predict_laughs(SCENE)), name


def test_the_seams_of_subtitles_are_not_seen():
    assert segments_of([Line("BEN", "-Tell them... ...I died.")]) == segments_of([Line("Ben", "Tell them I died.")])


def test_a_talk_is_judged_by_the_sentence(tmp_path):
    (talk := tmp_path / "talk.txt").write_text("Thank you. I flew here\nthis morning. (Laughter) My arms are fine.")
    assert [line.text for line in rimshot.predict_laughs(talk)] == [
        "Thank you.",
        "I flew here this morning.",
        "My arms are fine.",
    ]


def test_a_screenplay_markdown_and_a_string_read_as_the_plain_script(tmp_path):
    speeches = [line.split(": ") for line in SCENE]
    screenplay = "INT. KITCHEN - DAY\n\nAna enters.\n\n" + "\n\n".join(
        f"      {name.upper()} (V.O.)\n   (sitting\n   down)\n  {text}" for name, text in speeches
    )
    (tmp_path / "film.txt").write_text(f"{screenplay}\n\nCUT TO:\n")
    markdown = "\n".join(f"**{name}:** {text}" for name, text in speeches)
    for script in (tmp_path / "film.txt", screenplay, markdown):
        assert scores(rimshot.predict_laughs(script)) == scores(rimshot.predict_laughs(SCENE))


def test_a_stray_bracket_swallows_no_speech():
    talk = "1 2 3 testing. I was sad :( so I sang ♪ a song. I <3 it, and 5 > 4.\n\nno stop here\n\nand 1) none here"
    said = " ".join(line.text for line in rimshot.predict_laughs(talk))
    assert re.findall(r"\w+", said) == re.findall(r"\w+", talk)
    assert len(rimshot.predict_laughs(talk)) == 5


def test_a_file_with_no_speech_is_refused(rimshot_command, tmp_path):
    for name, text in {"mime.txt": "(Ana enters.)\n[Pause]", "none.vtt": "WEBVTT\n"}.items():
        (tmp_path / name).write_text(text)
        assert f"{name} has no spoken lines" in rimshot_command("predict", name).err


def test_a_string_is_a_script_unless_it_looks_like_a_file_s_name():
    assert rimshot.predict_laughs("Ana: How was it?") == rimshot.predict_laughs(["Ana: How was it?"])
    assert [line.text for line in rimshot.predict_laughs("It was fine. I left.")] == ["It was fine.", "I left."]
    for name in ("pilot.txt", "my new pilot, draft two.fdx", "drafts/pilot", r"C:\pilot", "Act 1: Lift.docx", "a.sbv"):
        with pytest.raises(rimshot.RimshotError, match="is not a file"):
            rimshot.predict_laughs(name)


def test_subtitles_in_a_string_read_as_their_file(tmp_path):
    (tmp_path / "scene.srt").write_text(subtitles(SCENE))
    assert rimshot.predict_laughs(subtitles(SCENE)) == rimshot.predict_laughs(tmp_path / "scene.srt")


def test_given_lines_are_split_as_a_script_s_are():
    found = rimshot.predict_laughs(["MRS. VAN DER BERG: Up?", "ana:♪ Down ♪", "Listen: <$5 or >$9"])
    expected = [("MRS. VAN DER BERG", "Up?"), ("ana", "Down"), (None, "Listen: <$5 or >$9")]
    assert [(line.speaker, line.text) for line in found] == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.txt", "Zoë: Olé."), ("a.srt", subtitles(["Zoë: Olé."])), ("a.csv", "speaker,text\nZoë,Olé.")],
)
def test_a_chosen_encoding_is_used(rimshot_command, tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="cp850")
    (line,) = rimshot.predict_laughs(tmp_path / name, encoding="cp850")
    assert (line.speaker, line.text) == ("Zoë", "Olé.")
    assert "Zoë: Olé." in rimshot_command("predict", name, "--encoding", "cp850").out


def test_the_command_counts_what_nobody_says(rimshot_command, tmp_path):
    (tmp_path / "film.fountain").write_text("INT. LIFT\n\nAna waits.\n\nANA\nUp?")
    run = rimshot_command("predict", "film.fountain")
    assert run.out.endswith("ANA: Up?\n")
    assert run.err.endswith("left out: 2.\n")


def test_a_table_keeps_its_columns_and_its_empty_rows(rimshot_command, tmp_path):
    rows = [["007", *line.split(": ")] for line in SCENE] + [["008", "Ana", ""]]
    with (tmp_path / "lines.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["id", "Character", "Line"], *rows])
    assert rimshot_command("predict", "lines.csv", "-o", "out.jsonl").code == 0
    written = [*map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())]
    assert [row["score"] for row in written] == [*scores(rimshot.predict_laughs(SCENE)), None]
    assert (written[0]["id"], written[-1]["error"]) == ("007", "text is empty")


def test_a_table_in_a_text_file_is_known_by_its_header(tmp_path):
    (tmp_path / "lines.txt").write_text("start\tend\tspeaker\ttext\n0\t1.5\tAna\tUp?\n2\t3\tBen\tNo.\n")
    assert rimshot.predict_laughs(tmp_path / "lines.txt") == rimshot.predict_laughs(["Ana: Up?", "Ben: No."])


def test_a_table_may_come_through_a_pipe(rimshot_command, tmp_path, monkeypatch):
    (tmp_path / "in").write_text('speaker,text,page\nAna,"Up, please.",1\nBen,Down.,2\n')
    with (tmp_path / "in").open() as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        assert rimshot_command("predict", "-", "-o", tmp_path / "out.csv").code == 0
    header, first, _ = (tmp_path / "out.csv").read_text().splitlines()
    assert header.startswith("speaker,text,page,")
    assert first.startswith('Ana,"Up, please.",1,')


def test_the_command_marks_likely_lines(rimshot_command, tmp_path):
    (tmp_path / "scene.txt").write_text("\n".join(SCENE))
    lines = rimshot_command("predict", "scene.txt").out.splitlines()
    assert [line.startswith("laugh") for line in lines] == [line.likely for line in rimshot.predict_laughs(SCENE)]
    assert "does not exist" in rimshot_command("predict", "missing.txt").err


@given(st.lists(st.none() | st.text(), max_size=4))
def test_any_lines_get_one_result_each(lines):
    found = rimshot.predict_laughs(lines)
    assert len(found) == len(lines)
    assert all((line.error is None) == (line.score is not None and 0 <= line.score <= 1) for line in found)


def test_the_int8_scorer_follows_torch():
    model, lines = read_model(SHIPPED / "predict"), [Line(*line.split(": ")) for line in SCENE]
    scorer = Scorer(model.card["base"]["name"], 0, start=model.parts)
    expected = scorer.scores(scorer.encoder.tokenize.many(segments_of(lines), KEPT_TOKENS))
    np.testing.assert_allclose(Models().load(Predictor, "predict").logits(lines), expected, atol=0.5)


def test_own_turns_teach_the_delivery(rimshot_command, tmp_path, base_folder):
    random, rows = Random(0), [["file", "text", "humorous", "f0_max"]]
    for number in range(160):
        laughed = random.random() < 0.5
        rows.append(
            [f"night{number // 16}", random.choice(SCENE)[5:], int(laughed), random.gauss(200 + 90 * laughed, 20)]
        )
    with (tmp_path / "turns.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    machine = ("--cache", tmp_path / "cache", "--base", base_folder)
    run = rimshot_command("train", "predict", "-i", "turns.csv", "-o", "mine", *machine)
    assert (run.code, run.err) == (0, "")
    by_auc = [f["value"] for f in read_model(tmp_path / "mine").card["figures"] if f["column"] == "AUC"]
    assert max(by_auc[:2]) < 0.8 < 0.95 < by_auc[2]
    found = rimshot.predict_laughs(tmp_path / "turns.csv", model=tmp_path / "mine")
    assert np.mean([line.likely == row[2] for line, row in zip(found, rows[1:], strict=True)]) > 0.9
    assert None not in scores(rimshot.predict_laughs(SCENE, model=tmp_path / "mine"))


def test_a_corpus_without_laughs_cannot_train(tmp_path):
    (tmp_path / "scene.txt").write_text("\n".join(SCENE * 10))
    with pytest.raises(rimshot.RimshotError, match="got 0 and 60"):
        rimshot.train("predict", tmp_path / "model", table=tmp_path / "scene.txt")


def test_an_unseen_show_is_predicted_well_above_chance(data):
    figures = rimshot.evaluate("predict", table=sitcoms.episodes(data, "seinfeld")).figures
    assert next(figure for figure in figures if figure.column == "AUC").low > 0.68
