from itertools import product
from pathlib import Path

import pytest

import rimshot
from rimshot.dialogue.annotations import read_annotation
from rimshot.dialogue.events import Span, Utterance
from rimshot.errors import RimshotError


def tier(name, annotations, **attributes):
    """An annotation is (id, first slot, last slot, value), or (id, parent's id, value)."""
    body = ""
    for id, *links, value in annotations:
        if len(links) == 2:
            tag, link = "ALIGNABLE_ANNOTATION", f'TIME_SLOT_REF1="ts{links[0]}" TIME_SLOT_REF2="ts{links[1]}"'
        else:
            tag, link = "REF_ANNOTATION", f'ANNOTATION_REF="{links[0]}"'
        body += f'<ANNOTATION><{tag} ANNOTATION_ID="{id}" {link}><ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{tag}>'
        body += "</ANNOTATION>"
    extra = "".join(f' {key.upper()}="{value}"' for key, value in attributes.items())
    return f'<TIER TIER_ID="{name}"{extra}>{body}</TIER>'


def eaf(tmp_path, slots, *tiers, media=()):
    header = "".join(f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/{name}" TIME_ORIGIN="{at}"/>' for name, at in media)
    values = ["" if time is None else f'TIME_VALUE="{time}"' for time in slots]
    order = "".join(f'<TIME_SLOT TIME_SLOT_ID="ts{number}" {value}/>' for number, value in enumerate(values))
    (tmp_path / "a.eaf").write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT>'
        f"<HEADER>{header}</HEADER><TIME_ORDER>{order}</TIME_ORDER>{''.join(tiers)}</ANNOTATION_DOCUMENT>"
    )
    return tmp_path / "a.eaf"


def test_participants_and_unlabelled_laughs(tmp_path):
    tiers = [
        tier("a", [("a1", 0, 1, "Hi")], participant="Ann"),
        tier("b", [("a2", 1, 2, "Bye")], participant="Bo"),
        tier("Laughter", [("a3", 2, 3, "")]),
    ]
    annotation = read_annotation(eaf(tmp_path, [0, 1000, 2000, 3000], *tiers))
    assert annotation.utterances == [Utterance(0, 1, "Ann", "Hi"), Utterance(1, 2, "Bo", "Bye")]
    assert annotation.laughs == [Span(2, 3)]


@pytest.mark.parametrize(
    ("recording", "start"), [("my show.mp4", 5), ("x/my show.wav", 1.5), ("side.wav", 1), ("copy.wav", 5), (None, 5)]
)
def test_each_linked_file_has_its_own_origin(tmp_path, recording, start):
    media = [("my%20show.mp4", 4000), ("my%20show.wav", 500), ("side.mov", 0)]
    path = eaf(tmp_path, [1000, 2000], tier("laughter", [("a1", 0, 1, "")]), media=media)
    assert read_annotation(path, recording=recording).laughs == [Span(start, start + 1)]
    with pytest.raises(RimshotError, match="different offsets"):
        read_annotation(path, recording="my show.flac")


def test_unaligned_annotations_share_their_parents_time(tmp_path):
    tiers = [
        tier("gloss", [("g1", "p1", "So"), ("g2", "p1", "then")], parent_ref="parts"),
        tier("parts", [("p1", 0, 2, "One"), ("p2", 2, 3, "Two"), ("p3", 3, 1, "laughter")], parent_ref="lines"),
        tier("lines", [("l1", 0, 1, "One Two")]),
    ]
    path = eaf(tmp_path, [1000, 4000, None, None], *tiers)
    parts = read_annotation(path, tiers=["parts"])
    assert (parts.utterances, parts.laughs) == (
        [Utterance(1, 2, None, "One"), Utterance(2, 3, None, "Two")],
        [Span(3, 4)],
    )
    assert [(u.start, u.end) for u in read_annotation(path, tiers=["gloss"]).utterances] == [(1, 1.5), (1.5, 2)]


def test_a_loose_annotation_lies_between_its_neighbours(tmp_path):
    lines = tier("lines", [("a1", 0, 1, "One"), ("a2", 2, 3, "Two"), ("a3", 4, 5, "Three")])
    path = eaf(tmp_path, [0, 1000, None, None, 4000, 5000], lines)
    assert read_annotation(path).utterances[1] == Utterance(2, 3, None, "Two")


NOTATIONS = {
    "hh:mm:ss.ms": lambda ms: f"00:{ms // 60_000:02}:{ms % 60_000 / 1000:06.3f}",
    "ss.msec": lambda ms: str(ms / 1000),
    "msec": str,
    "PAL": lambda ms: f"00:{ms // 60_000:02}:{ms % 60_000 // 1000:02}:{ms % 1000 // 40:02}",
}
TICKED = [["hh:mm:ss.ms"], ["ss.msec"], ["msec"], ["hh:mm:ss.ms", "ss.msec"], ["ss.msec", "msec"], list(NOTATIONS)]
COLUMNS = [("begin", "end"), ("begin", "end", "duration"), ("begin", "duration")]
LABELS = [
    ("lines", 1000, 2500, "Guess what?"),
    ("lines", 61_000, 62_250, "42"),
    ("laughter", 122_500, 124_000, "laugh"),
]


def time_cells(begin, end, notations, columns):
    times = {"begin": begin, "end": end, "duration": end - begin}
    return [NOTATIONS[notation](times[column]) for column in columns for notation in notations]


def exported(tmp_path, rows, **options):
    (tmp_path / "a.txt").write_text("".join("\t".join(row) + "\n" for row in rows))
    return read_annotation(tmp_path / "a.txt", **options)


def assert_is_labels(annotation, speaker, case):
    lines = [Utterance(1, 2.5, speaker, "Guess what?"), Utterance(61, 62.25, speaker, "42")]
    assert (annotation.utterances, annotation.laughs) == (lines, [Span(122.5, 124)]), case


@pytest.mark.parametrize("participant", [None, "", "Ann", "1"])
def test_an_export_may_have_any_columns(tmp_path, participant):
    for notations, columns in product(TICKED, COLUMNS):
        who = [] if participant is None else [participant]
        rows = [[name, *who, *time_cells(begin, end, notations, columns), text] for name, begin, end, text in LABELS]
        rows.insert(0, ['"#file:///show.wav -- offset: 0, duration: 00:02:10.000 / 130.000 / 130000"'])
        assert_is_labels(exported(tmp_path, rows), participant or None, (notations, columns))


def test_an_export_may_lack_tier_names(tmp_path):
    for notations, columns in product(TICKED, COLUMNS[:2]):
        rows = [[*time_cells(begin, end, notations, columns), text] for _, begin, end, text in LABELS]
        assert_is_labels(exported(tmp_path, rows), None, (notations, columns))


def test_an_export_may_have_a_column_for_each_tier(tmp_path):
    for notations, columns in product(TICKED, COLUMNS):
        rows = [[*(f"{column} - {notation}" for column in columns for notation in notations), "lines", "laughter"]]
        for name, begin, end, text in LABELS:
            rows.append([*time_cells(begin, end, notations, columns), *([text, ""] if name == "lines" else ["", text])])
        assert_is_labels(exported(tmp_path, rows), None, (notations, columns))


def test_an_export_may_be_csv(tmp_path):
    rows = [[f'"{name}","Ann",{begin},{end},"{text}"'] for name, begin, end, text in LABELS]
    assert_is_labels(exported(tmp_path, rows), "Ann", "csv")


def test_an_export_of_several_files_gives_the_named_one(tmp_path):
    rows = [["laughter", "", f"{at}.0", f"{at}.5", "", f"{name}.eaf", f"/x/{name}.eaf"] for at, name in enumerate("ab")]
    assert exported(tmp_path, rows, recording="b.wav").laughs == [Span(1, 1.5)]


def test_video_frames_alone_are_ambiguous(tmp_path):
    with pytest.raises(RimshotError, match="video frames"):
        exported(tmp_path, [["lines", "", *time_cells(1000, 2500, ["PAL"], COLUMNS[0]), "Hi"]])


def test_listening_uses_the_origin_of_the_file_that_is_heard(tmp_path):
    path = eaf(
        tmp_path, [1000, 2000], tier("laughter", [("a1", 0, 1, "")]), media=[("show.mp4", 0), ("show.ogg", 3000)]
    )
    listening = rimshot.listen(Path(__file__).parent / "fixtures/show.ogg", turns=path, transcript=False)
    assert listening.laughs == (Span(4, 5),)
