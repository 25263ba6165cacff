import pytest
from hypothesis import given
from hypothesis import strategies as st

from rimshot import RimshotError
from rimshot.files.source import open_source

ENGLISH = "".join(
    f"{number},Ann,{text}\n"
    for number, text in enumerate(
        ["Does it fit a standard sink?", "My order came without the cable.", "How long is the warranty?"] * 20
    )
)
WINDOWS_WORDS = "café £5 5€ it’s “great” – … ½ ™ 20°C naïve Müller Søren Škoda São 10×20"
FOREIGN = [
    ("Łukasz Wałęsa,Is it safe?", "cp1250"),
    ("Jiří Dvořák,Is it safe?", "cp1250"),
    ("Şükrü Yılmaz,Is it safe?", "cp1254"),
    ("Иван Петров,Is it safe?", "cp1251"),
    ("José,Is the café crème jug déjà vu?", "mac-roman"),
    ("山田太郎,これは食洗機で使えますか", "shift-jis"),
    ("王小明,这个可以用洗碗机吗", "gbk"),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("encoding") / "in.csv"

    def saved_and_read(content, encoding=None):
        path.write_bytes(content)
        with open_source(path, encoding) as source:
            return source.read_text()

    return saved_and_read


@pytest.mark.parametrize(("row", "encoding"), FOREIGN)
def test_another_alphabet_is_read(read, row, encoding):
    text = f"id,author,text\n1,{row}\n"
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize(("row", "encoding"), FOREIGN)
def test_a_few_foreign_names_among_english_are_right_or_refused(read, row, encoding):
    text = f"id,author,text\n{ENGLISH}61,{row}\n"
    try:
        outcome = read(text.encode(encoding))
    except RimshotError as error:
        outcome = str(error)
    assert outcome == text or "`encoding`" in outcome
    assert read(text.encode(encoding), encoding) == text


@given(
    st.lists(
        st.sampled_from(
            [
                "café",
                "£5",
                "5€",
                "it’s",
                "“great”",
                "–",
                "…",
                "½",
                "™",
                "20°C",
                "naïve",
                "Müller",
                "Søren",
                "São",
                "10×20",
            ]
        )
    )
)
def test_english_from_windows_is_always_read(read, words):
    text = f"id,author,text\n{ENGLISH}61,Ann,{' '.join(words)}\n"
    assert read(text.encode("cp1252")) == text


def test_a_little_junk_does_not_stop_a_windows_export(read):
    rows = ["Ann,My café is ma‘am’s ¯\\_/¯", "José,A £5 jalapeño", "Zoë,BeyoncÃ© ¶¶¶", "Bob,20°C in São Paulo"]
    text = f"author,text\n{ENGLISH}" + "\n".join(rows)
    assert read(text.encode("cp1252")) == text


@pytest.mark.parametrize("chosen", [None, "utf-8"])
def test_a_stray_byte_in_utf8_is_named_by_its_line(read, chosen):
    with pytest.raises(RimshotError, match=r"line 3, is not utf-8.*`encoding`"):
        read("text\nIt’s red\n".encode() + b"caf\xe9\nmore\n", chosen)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf8_is_never_taken_for_anything_else(read, text):
    assert read(f"text ~{{a+AGE-~}}\n{text}".encode()) == f"text ~{{a+AGE-~}}\n{text}"


@pytest.mark.parametrize(("chosen", "cause"), [("klingon", "not an encoding"), ("hex", "not an encoding")])
def test_an_unknown_encoding_is_named(read, chosen, cause):
    with pytest.raises(RimshotError, match=cause):
        read(b"text\n", chosen)
