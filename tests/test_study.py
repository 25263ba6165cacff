import json
import re
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

import rimshot
from rimshot.speech.exports import write_turn_table
from rimshot.speech.results import Listening, Prosody, Turn
from rimshot.studies import classical, effects, recognition
from rimshot.studies.study_data import StudyData
from rimshot.training.datasets import sitcoms
from rimshot.turns.corpus import read_turns

GENDERS = {"ada": "female", "cy": "female", "ben": "male", "dev": "male", "extra": "male"}
WEKA = Path("/usr/share/java/weka.jar")


def turns(count=600, seed=0, lift=0.0):
    """Turns in which humor raises peak pitch by `lift` standard deviations and changes nothing else."""
    random = np.random.default_rng(seed)
    speaker = random.choice(["Ada", "Ben", "Cy", "Dev", "Extra", "All"], count, p=[0.3, 0.25, 0.2, 0.2, 0.03, 0.02])
    humorous = random.random(count) < 0.4
    return pd.DataFrame(
        {
            "file": np.arange(count) * 12 // count,
            "speaker": speaker,
            "text": [
                " ".join(random.choice(["it's", "a", "lift", "no", "up"], n)) for n in random.integers(1, 9, count)
            ],
            "humorous": humorous,
            "f0_max": 200 + 80 * np.isin(speaker, ["Ada", "Cy"]) + 20 * (random.normal(size=count) + lift * humorous),
            "duration": random.gamma(3, size=count),
        }
    )


def sample_of(frame):
    return StudyData.of(read_turns(frame), GENDERS, 0.05)


def effects_of(frame):
    return {(effect.feature, effect.control): effect for effect in effects.effects(sample_of(frame))}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    page = tmp_path_factory.mktemp("study") / "report.html"
    frame = turns(lift=1.5).replace({"Dev": "=D<b>&_'v"})
    return rimshot.study(frame, speakers=GENDERS | {"=D<b>&_'v": "M"}, output=page), page


def test_a_planted_effect_is_found_and_nothing_else(planted):
    study, _ = planted
    assert [finding for finding in study.findings if finding.startswith("Humorous")] == [study.findings[0]]
    assert "higher peak pitch" in study.findings[0]
    strict = {row.features: row for row in study.accuracy if (row.protocol, row.group) == ("strict", "all")}
    assert [*strict][2:] == [*recognition.GROUPS]
    assert strict["prosody"].low > 0.05 > strict["lexical"].gain
    assert "(1)Max-F0 <" in study.tree
    assert study.learning_curve[-1].accuracy > study.learning_curve[0].accuracy


def test_guests_and_choruses_stay_out_of_the_genders(planted):
    study, _ = planted
    pooled = {row.name: row.turns for row in study.speakers if not row.gender}
    assert {*pooled} == {"GUEST", "MULTI"}
    assert sum(row.turns for row in study.genders) == study.turn_count - sum(pooled.values())


def test_the_report_is_offline_and_keeps_text_as_text(planted):
    study, page = planted
    text, folder = page.read_text("utf-8"), page.with_suffix(".tables")
    assert not re.search(r"https?:|<script|=D<b>|\bnan\b", text)
    assert text.count("<svg") == 3
    assert "299.8" in text  # the paper's peak pitch
    assert "'=D<b>&_'v" in (folder / "speakers.csv").read_text()
    assert r"=D\textless{}b\textgreater{}\&\_'v" in (folder / "tables.tex").read_text("utf-8")
    pd.testing.assert_frame_equal(pd.read_csv(folder / "means.csv").iloc[:, :-1], study.table("means"))
    assert study._repr_html_().startswith("<iframe sandbox")


@pytest.mark.skipif(not (WEKA.exists() and shutil.which("java")), reason="needs Debian's weka")
def test_weka_grows_the_same_tree_from_the_arff(planted):
    study, page = planted
    features = page.with_suffix(".tables") / "features.arff"
    command = ["java", "-cp", WEKA, "weka.classifiers.trees.ADTree", "-no-cv", "-t", features]
    assert study.tree in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_papers_tests_are_scipys_and_statsmodels():
    sample = sample_of(turns(lift=0.4))
    frame = sample.frame
    expected = stats.ttest_ind(frame.f0_max[frame.humorous], frame.f0_max[~frame.humorous])
    first = classical.means(sample)[0]
    assert (first.t, first.p) == pytest.approx((expected.statistic, expected.pvalue))
    terms = [term for term in classical.anova(sample) if term.feature == "f0_max"]
    for factor in ("gender", "speaker"):
        table = anova_lm(ols(f"f0_max ~ humorous * {factor}", frame[frame[factor] != ""]).fit(), typ=2)
        own = [term for term in terms if term.factor == factor]
        assert [term.f for term in own] == pytest.approx(table.F[:3].tolist())
        assert own[0].low < own[0].partial_eta_squared < own[0].high


def test_an_empty_cell_costs_the_interaction_a_degree_of_freedom():
    frame = turns()
    frame.loc[frame.speaker == "Ada", "humorous"] = False
    terms = [term for term in classical.anova(sample_of(frame)) if (term.factor, term.feature) == ("speaker", "f0_max")]
    assert [term.df for term in terms] == [1, 5, 4]


def test_with_shuffled_labels_nothing_is_found():
    frame = turns(lift=1.5)
    study = rimshot.study(frame.assign(humorous=np.random.default_rng(1).permutation(frame.humorous)), speakers=GENDERS)
    assert all(re.search("No difference|no effect|No group beats", finding) for finding in study.findings)
    assert all(-0.08 < row.gain < 0.02 for row in study.accuracy if row.group == "all")


def test_a_funny_speaker_with_a_high_voice_is_no_effect_of_humor():
    frame = turns()
    frame["humorous"] = np.random.default_rng(1).random(600) < np.where(frame.speaker == "Ada", 0.8, 0.2)
    assert classical.means(sample_of(frame))[0].p < 1e-6
    assert effects_of(frame)["f0_max", "none"].p > 0.05


def test_a_voice_raised_over_the_last_laugh_is_no_effect_of_humor():
    frame = turns(1500)
    frame["humorous"] = np.cumsum(np.random.default_rng(0).random(1500) < 0.25) % 2 == 1
    frame["f0_max"] += 30 * frame.humorous.shift(fill_value=False)
    found = effects_of(frame)
    assert found["f0_max", "none"].p < 1e-6
    assert found["f0_max", "adjusted"].p > 0.05


def test_turns_that_laughs_cut_short_are_no_effect_of_humor(tmp_path):
    random, lines = np.random.default_rng(0), []
    for number in range(600):
        lines += [
            f"{'AB'[number % 2]}: " + "la " * random.integers(2, 6) + "(Laughter)" * (random.random() < 0.5)
            for _ in range(4)
        ]
    (script := tmp_path / "script.txt").write_text("\n".join(lines))
    found = effects_of(script)
    assert found["words", "none"].p < 0.01
    assert found["words", "whole turns"].p > 0.05


def test_a_corpus_of_one_clip_a_turn_is_compared_across_clips():
    found = effects_of(turns(lift=1).assign(file=range(600)))
    assert found["f0_max", "adjusted"].p < 1e-6
    assert ("words", "whole turns") not in found


def test_what_gives_the_label_away_is_never_a_feature():
    frame = turns()
    leaky = frame.assign(laugh_length=frame.humorous * 2.0, pause_after=frame.humorous * 3.0, end=frame.humorous)
    assert read_turns(leaky) == read_turns(frame)
    names = recognition.FeatureMatrix.of(sample_of(frame), "all", is_strict=True).names
    assert names == ["Max-F0", '"a"', '"it\'s"', '"lift"', '"no"', '"up"', "Speaker"]


def test_strict_folds_keep_a_recording_on_one_side():
    frame = sample_of(turns()).frame
    folds = recognition.folds_of(frame, 0, is_strict=True)
    assert sorted(np.concatenate([test for _, test in folds])) == [*range(600)]
    assert all({*frame.recording[train]}.isdisjoint(frame.recording[test]) for train, test in folds)


@pytest.mark.parametrize(
    ("frame", "note"),
    [
        (turns(1), "nothing can be compared"),
        (turns(20), "Nothing can be concluded from 20 turns"),
        (turns(120).assign(humorous=True), "Every turn is humorous"),
        (turns(120).assign(speaker="Ada", file="one"), "one speaker"),
        (turns(120).assign(f0_max=0.1), "peak pitch, whose value never changes"),
        (turns(120).eval("humorous = speaker == 'Ada'"), "too few turns can be compared"),
        (turns(120)[["humorous"]], "no text"),
    ],
)
def test_too_little_gets_a_report_that_says_so(tmp_path, frame, note):
    study = rimshot.study(frame, speakers=GENDERS, output=tmp_path / "out", iterations=2)
    json.dumps(asdict(study), allow_nan=False)
    page = (tmp_path / "out/study.html").read_text("utf-8")
    assert note in page
    assert not re.search(r"\b(nan|inf|None)\b", page)


def test_listen_reads_the_same_from_python_a_folder_and_a_frame(tmp_path):
    heard = [Turn(at, at + 1, "Ada", "Up?", at == 1, Prosody(*[None, *[at + 0.5] * 16]), None) for at in range(3)]
    listening = Listening("show.wav", turns=tuple(heard))
    write_turn_table(tmp_path / "turns.csv", [listening])
    (tmp_path / "show.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nAda: Up?\n")
    frames = pd.read_csv(tmp_path / "turns.csv")[::-1], pl.read_csv(tmp_path / "turns.csv")
    assert read_turns(listening) == read_turns(tmp_path) == read_turns(frames[0]) == read_turns(frames[1])


def test_the_command_takes_other_columns_and_drops_a_copy(rimshot_command):
    for name in ("a.csv", "b.csv"):
        turns(20).drop(columns="file").rename(columns={"humorous": "y", "f0_max": "Max-F0"}).to_csv(name)
    result = json.loads(rimshot_command("study", ".", "--label-column", "y", "--json").out)
    assert (result["turn_count"], result["means"][0]["feature"]) == (20, "f0_max")
    assert "b.csv" in result["notes"][-1]


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("text,score\nHi,1\n", [], "no label column"),
        ("text,humorous\nHi,maybe\n", [], "row 1, has the label 'maybe'"),
        ("humorous,tempo\n1,fast\n", [], "'fast' for tempo"),
        ("humorous,format_version\n1,2\n", [], "format '2'"),
        ("text,humorous\n", [], "no turns"),
        ("speaker,humorous\nAda,1\n", ["--speakers", "in.csv"], "one speaker and one gender column"),
        ("speaker,humorous,sex\nAda,1,f\nADA,0,m\n", [], "two genders"),
        ("text,humorous\nHi,1\n", ["-o", "in.csv"], "does not name a report"),
        ("text,humorous\nHi,1\n", ["--iterations", "0"], "iterations"),
    ],
)
def test_a_mistake_is_named(rimshot_command, table, options, cause):
    Path("in.csv").write_text(table)
    result = rimshot_command("study", "in.csv", *options)
    assert (result.code, cause in result.err, Path("in.csv").read_text()) == (2, True, table), result.err


def test_a_report_never_replaces_an_input(tmp_path):
    (genders := tmp_path / "report.tables/speakers.csv").parent.mkdir()
    genders.write_text("speaker,gender\nAda,f\n")
    with pytest.raises(rimshot.RimshotError, match="is an input"):
        rimshot.study(turns(20), speakers=genders, output=tmp_path / "report.html")


def test_tables_that_name_the_same_file_hold_different_recordings(tmp_path):
    frames = [turns(4, seed).assign(file="set.m4a", start=range(4)) for seed in range(2)]
    for name, frame in zip("abc", [*frames, frames[0]], strict=True):
        frame.to_csv(tmp_path / f"{name}.csv")
    assert [turn.recording for turn in read_turns(tmp_path)] == ["set.m4a"] * 4 + ["set.m4a (2)"] * 4
    first, second = (frame.assign(recording_id=f"sha256:{at}") for at, frame in enumerate(frames))
    assert read_turns(pd.concat([first, second, first])) == read_turns(tmp_path)


def test_a_prediction_takes_no_context_from_a_namesake(tmp_path):
    first, second = (turns(3, seed).assign(file="set.m4a", recording_id=f"sha256:{seed}") for seed in range(2))
    pd.concat([first, second]).to_csv(tmp_path / "both.csv")
    second.to_csv(tmp_path / "second.csv")
    assert rimshot.predict_laughs(tmp_path / "both.csv")[3:] == rimshot.predict_laughs(tmp_path / "second.csv")


def test_a_tables_own_ids_hold_only_in_that_table():
    frames = [turns(4, seed).drop(columns="file").assign(recording_id=1, start=range(4), end=9) for seed in range(2)]
    assert [turn.recording for turn in read_turns(frames)] == ["1"] * 4 + ["1 (2)"] * 4


def test_short_recordings_that_are_alike_by_chance_all_count():
    clips = pd.DataFrame({"file": ["a/1.wav", "b/1.wav"], "text": "Yes.", "humorous": "no"})
    assert len(read_turns([clips, clips.assign(file=["c/1.wav", "d/1.wav"])])) == 4


def test_a_folders_documents_count_only_if_they_mark_laughs(tmp_path):
    (tmp_path / "act.md").write_text("Ana: Guess what?\n\nBen: A house. (Laughter)\n")
    (tmp_path / "methods.md").write_text("We recorded three nights.\n")
    (tmp_path / "paper.pdf").write_text("%PDF-1.4")
    study = rimshot.study(tmp_path)
    assert (study.turn_count, study.notes[-1].endswith("methods.md, paper.pdf.")) == (2, True)


def test_the_encoding_serves_turns_and_speakers(rimshot_command):
    Path("in.csv").write_text("speaker,humorous\nŁucja,Yes\nŁucja,not funny\n", "cp1250")
    Path("act.txt").write_text("Łucja: Hello. (Laughter)\nŁucja: Bye.\n", "cp1250")
    Path("who.csv").write_text("name,sex\nŁucja,f\n", "cp1250")
    run = rimshot_command("study", "in.csv", "act.txt", "--speakers", "who.csv", "--encoding", "cp1250", "--json")
    assert [(row["name"], row["gender"], row["turns"]) for row in json.loads(run.out)["speakers"]] == [
        ("Łucja", "female", 4)
    ]


def files_under(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_a_folder_keeps_its_earlier_reports(tmp_path):
    rimshot.study(turns(8), output=tmp_path)
    first = files_under(tmp_path)
    for _ in range(2):
        rimshot.study(turns(9), output=tmp_path)
    now = files_under(tmp_path)
    assert (len(now), now["study.html"] == first["study.html"]) == (2 * len(first), False)
    assert {name: now[name.replace("study", "study-1")] for name in first} == first


@pytest.mark.parametrize("name", ["report.html", "report.tables/tables.tex"])
def test_a_named_report_is_replaced_until_someone_edits_it(tmp_path, name):
    for count in (8, 9):
        rimshot.study(turns(count), output=tmp_path / "report.html")
    expected = files_under(tmp_path) | {name: b"Mine"}
    assert [*tmp_path.glob("*.html")] == [tmp_path / "report.html"]
    with pytest.raises(rimshot.RimshotError, match="was edited"):
        rimshot.study(
            turns(8), output=tmp_path / "report.html", progress=lambda *_: (tmp_path / name).write_text("Mine")
        )
    assert files_under(tmp_path) == expected


def test_a_page_that_is_no_report_is_refused_and_a_report_without_a_ledger_is_set_aside(tmp_path):
    page = tmp_path / "report.html"
    page.write_text("Mine")
    with pytest.raises(rimshot.RimshotError, match="is not Rimshot's"):
        rimshot.study(turns(8), output=page)
    page.unlink()
    rimshot.study(turns(8), output=page)
    (tmp_path / "report.tables/.rimshot-outputs.json").unlink()
    earlier = page.read_bytes()
    rimshot.study(turns(9), output=page)
    assert (tmp_path / "report-1.html").read_bytes() == earlier != page.read_bytes()


def test_without_the_extra_both_say_what_to_install():
    program = """
import sys, rimshot
sys.modules.update(dict.fromkeys(["sklearn", "scipy", "pandas", "statsmodels", "matplotlib", "jinja2"]))
for use in (lambda: rimshot.ADTreeClassifier(), lambda: rimshot.study("turns.csv")):
    try:
        use()
    except rimshot.RimshotError as error:
        print(error)
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.count("[study]") == 2


def test_the_six_episodes_resemble_the_papers(data):
    study = rimshot.study(sitcoms.episodes_of_the_paper(data), speakers=sitcoms.friends_genders(data))
    assert study.turn_count == pytest.approx(1629, rel=0.1)
    assert study.humorous_share == pytest.approx(0.438, abs=0.03)
    assert [row.feature for row in study.means] == ["words"] * 3
    assert "greater length" in study.findings[0]


def test_the_replication_sets_the_paper_beside_each_row(data):
    figures = rimshot.evaluate("study", data=data, quick=True).figures
    lexical = [f for f in figures if f.row.startswith("lexical (paper: 61.1%") and f.column == "paper protocol"]
    assert [figure.value for figure in lexical] == pytest.approx([0.611] * 2, abs=0.03)
    assert all(figure.low <= figure.value <= figure.high for figure in figures if "ANOVA" not in figure.table)
