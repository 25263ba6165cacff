"""Word, PDF, RTF, HTML, Markdown and Final Draft files, as paragraphs and as scripts."""

import textwrap

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.shared import Inches

from rimshot import RimshotError
from rimshot.dialogue.transcripts import read_transcript
from rimshot.files.documents import paragraphs_of
from rimshot.files.formats import format_of
from rimshot.files.source import open_source

LONG = "I waited by the lift for a week and a half, and then somebody told me that it was only a cupboard."
FILM = [
    ("Scene Heading", "INT. LIFT - DAY"),
    ("Action", "BANG"),
    ("Action", "The doors close."),
    ("Character", "JOSÉ"),
    ("Dialogue", LONG),
    ("Character", "McCOY (V.O.)"),
    ("Parenthetical", "(tired)"),
    ("Dialogue", "NO."),
    ("Action", "Nobody moves."),
    ("Character", "ZOË (CONT'D)"),
    ("Dialogue", "42."),
    ("Transition", "CUT TO:"),
]
SPOKEN = [("JOSÉ", LONG), ("McCOY", "NO."), ("ZOË", "42.")]
INCHES = {"Character": 2.2, "Dialogue": 1.0, "Parenthetical": 1.6, "Transition": 4.5}


def said(path):
    return [(cue.speaker, cue.text) for cue in read_transcript(path)]


def texts(path):
    with open_source(path) as source:
        return [paragraph.text for paragraph in paragraphs_of(source, format_of(source))]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def printed(lines):
    """Return a page's content from each line's inches from the left margin, row and text."""
    escaped = ((inches, row, text.replace("(", r"\(").replace(")", r"\)")) for inches, row, text in lines)
    return "".join(f"BT /F 12 Tf {108 + 72 * x} {720 - 12 * row} Td ({text}) Tj ET\n" for x, row, text in escaped)


def pdf(path, pages, trailer=""):
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for page in pages:
        objects.append(f"<</Type/Page/MediaBox[0 0 612 792]/Resources{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(page)}>>stream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    path.write_bytes(f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode("cp1252"))
    return path


@pytest.mark.parametrize("by_styles", [True, False])
def test_a_word_screenplay_is_read_by_its_styles_or_its_indents(tmp_path, by_styles):
    document = docx.Document()
    for text in ("THE LIFT", "Written by", "A Writer"):
        document.add_paragraph(text).alignment = 1
    for kind in dict(FILM):
        document.styles.add_style(kind, WD_STYLE_TYPE.PARAGRAPH)
    for kind, text in FILM:
        if by_styles:
            document.add_paragraph(text, kind)
        else:
            document.add_paragraph(text).paragraph_format.left_indent = Inches(INCHES.get(kind, 0))
    document.save(tmp_path / "film.docx")
    assert said(tmp_path / "film.docx") == SPOKEN


@pytest.mark.parametrize(
    "rows",
    [
        [("Ana", "Up?"), ("ben", "No."), ("Ana", "Oh.")],
        [("ANA:", "Up?"), ("ben:", "No."), ("ANA:", "(sadly)"), ("", "Oh.")],
        [
            ("#", "Character", "Line", "Notes"),
            ("1", "Ana", "Up?", "Slow"),
            ("2", "Ben", "No.", ""),
            ("3", "Ana", "Oh.", ""),
        ],
        [("0:01", "Ana", "Up?"), ("0:02", "Ben", "No."), ("0:03", "Ana", "Oh.")],
        [("Video", "Audio"), ("A lift.", "Ana: Up?\nBen: No."), ("It falls.", "Ana: Oh.")],
    ],
)
def test_a_word_table_is_a_script(tmp_path, rows):
    document = docx.Document()
    table = document.add_table(0, len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.save(tmp_path / "lines.docx")
    found = [(speaker.title(), text) for speaker, text in said(tmp_path / "lines.docx")]
    assert found == [("Ana", "Up?"), ("Ben", "No."), ("Ana", "Oh.")]


def test_word_s_own_space_between_paragraphs_parts_speech_from_action(tmp_path):
    document = docx.Document()
    for text in ("INT. LIFT", "ANA\nUp?", "She waits.", "BEN\nNo."):
        document.add_paragraph(text)
    document.save(tmp_path / "film.docx")
    assert said(tmp_path / "film.docx") == [("ANA", "Up?"), ("BEN", "No.")]


def test_word_s_tracked_changes_count_as_accepted(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Going ")
    for change, text in (("w:del", "up"), ("w:ins", "down")):
        run = paragraph.add_run(text).element
        wrapper = OxmlElement(change)
        run.addprevious(wrapper)
        wrapper.append(run)
    document.save(tmp_path / "notes.docx")
    assert texts(tmp_path / "notes.docx") == ["Going down"]


def test_a_pdf_screenplay_is_read_across_pages_and_columns(tmp_path):
    first, *rest = textwrap.wrap(LONG, 35)
    title = [(2.5, 15, "THE LIFT"), (2.8, 17, "by"), (2.5, 19, "A Writer"), (0, 50, "Second draft")]
    one = [(0, 0, "INT. LIFT - DAY"), (2.2, 2, "JOSÉ"), (1, 3, first), (2.2, 4, "(MORE)")]
    two = [(5.8, -3, "2."), (2.2, 0, "JOSÉ (CONT'D)"), *((1, row, text) for row, text in enumerate(rest, 1))]
    two += [(0, 5, "BANG"), (0, 6, "It stops."), (1, 8, "McCOY"), (4.2, 8, "ZOË"), (0.3, 9, "NO."), (3.4, 9, "42.")]
    watermark = "BT /F 60 Tf 0.7 0.7 -0.7 0.7 150 250 Tm (DRAFT) Tj ET"
    assert said(pdf(tmp_path / "film.pdf", [printed(title), printed(one) + watermark, printed(two)])) == SPOKEN


@pytest.mark.parametrize("head", ["My talk", "Draft 2, not final"])
def test_a_pdf_s_paragraphs_are_unwrapped_and_lose_their_running_heads(tmp_path, head):
    lines = [(0, row, text) for row, text in enumerate([*textwrap.wrap(LONG, 60), "Thank you."])]
    pages = [printed([(0, -3, head), *lines, (3, 56, f"Page {number} of 2")]) for number in (1, 2)]
    assert texts(pdf(tmp_path / "talk.pdf", pages)) == [LONG, "Thank you."] * 2


def test_a_line_that_pages_happen_to_repeat_is_no_running_head(tmp_path):
    speeches = ["ANA", "Up?", "BEN", "Down.", "ANA", "Oh."]
    page = printed([(0, row, text) for row, text in zip((0, 2, 4, 6, 52, 54), speeches, strict=True)])
    assert said(pdf(tmp_path / "a.pdf", [page, page])) == [("ANA", "Up?"), ("BEN", "Down."), ("ANA", "Oh.")] * 2


def test_a_document_that_cannot_be_read_says_what_to_do(tmp_path):
    page = printed([(0, 0, "Ana: Up?")])
    picture = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
    (tmp_path / "old.doc").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))
    causes = {
        pdf(tmp_path / "scan.pdf", [picture + "\n" + page]): "OCR",
        pdf(tmp_path / "locked.pdf", [page], lock): "password",
        written(tmp_path / "cut.pdf", "%PDF-1.4\n1 0 obj"): "damaged",
        written(tmp_path / "cut.fdx", "<FinalDraft><Content>"): "damaged",
        tmp_path / "old.doc": "save it as .docx",
    }
    for path, cause in causes.items():
        with pytest.raises(RimshotError, match=cause):
            said(path)


def test_a_picture_among_a_pdf_s_pages_is_counted(tmp_path, caplog):
    picture = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"
    assert said(pdf(tmp_path / "a.pdf", [picture, printed([(0, 0, "Ana: Up?")])])) == [("Ana", "Up?")]
    assert "1 of 2 pages" in caplog.text


def test_an_rtf_screenplay_is_read_by_its_indents(tmp_path):
    body = "".join(rf"\pard\li{round(1440 * INCHES.get(kind, 0))} {text}\par " for kind, text in FILM)
    text = r"{\rtf1\ansi{\fonttbl{\f0 Courier;}}" + body.replace("É", r"\'c9").replace("Ë", r"\u203?") + "}"
    assert said(written(tmp_path / "film.rtf", text)) == SPOKEN


def test_rtf_keeps_its_signs_and_loses_its_markup(tmp_path):
    link = r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{\ul here}}}'
    text = rf"{{\rtf1\ansi a|b \\line \u-10179?\u-8704?\par Look {link}\line now\par}}"
    assert texts(written(tmp_path / "notes.rtf", text)) == ["a|b \\line 😀", "Look here now"]


def test_an_html_screenplay_is_read_by_its_classes_or_its_spaces(tmp_path):
    by_class = "".join(f'<p class="{kind}">{text}</p>' for kind, text in FILM)
    typed = "\n".join(
        ("" if kind in ("Dialogue", "Parenthetical") else "\n") + " " * round(10 * INCHES.get(kind, 0)) + text
        for kind, text in FILM
    )
    for body in (by_class, f"<table><tr><td><pre>{typed}</pre></td></tr></table>"):
        page = f"<html><head><title>A</title><style>p {{}}</style></head><body><script>a()</script>{body}"
        assert said(written(tmp_path / "film.html", page)) == SPOKEN


def test_markdown_is_read_as_it_shows(tmp_path):
    text = (
        "---\ntitle: Lift\n---\n# Episode 1: Up\n**Ana:** Is it *up*?\nBen: See [this](https://example.org).\n---\n\n"
        "<!-- later -->\n\n## Next\n- Ana: It costs <$5 or >$9, or a <b and c> d.\n\n[Ben]: Oh."
    )
    assert said(written(tmp_path / "scene.md", text)) == [
        ("Ana", "Is it up?"),
        ("Ben", "See this."),
        ("Ana", "It costs <$5 or >$9, or a <b and c> d."),
        ("Ben", "Oh."),
    ]
    talk = written(tmp_path / "talk.md", "My talk\n=======\nI flew\nhere\n## Arms\nThey are fine.")
    assert said(talk) == [(None, "I flew here"), (None, "They are fine.")]


def test_final_draft_s_dual_dialogue_is_read_and_its_notes_are_not(tmp_path):
    def paragraph(kind, text, inside=""):
        return f'<Paragraph Type="{kind}">{inside}<Text>{text}</Text></Paragraph>'

    note = f"<ScriptNote>{paragraph('Dialogue', 'Cut this.')}</ScriptNote>"
    parts = [paragraph(kind, text, note) for kind, text in FILM]
    body = "".join([*parts[:3], "<Paragraph><DualDialogue>", *parts[3:8], "</DualDialogue></Paragraph>", *parts[8:]])
    title = f"<TitlePage><Content>{paragraph('Dialogue', 'The Lift')}</Content></TitlePage>"
    assert said(written(tmp_path / "film.fdx", f"<FinalDraft><Content>{body}</Content>{title}</FinalDraft>")) == SPOKEN
