"""One entry for each function. `rimshot`'s names, the command line, HTTP and Spark are all built from these."""

from typing import Literal

from rimshot.declarations import Arguments, Channel, Command, Files, Input, Option, Seconds
from rimshot.tables.table import Column, about_column, text_column

_TEXT_NAMES = text_column().names
JOKE = Column("text", (*_TEXT_NAMES, "joke", "sentence"))
_HEADLINE = Column("text", (*_TEXT_NAMES, "headlines", "title", "original"), preferred=True)
_EDITED = Column("edited", ("edited", "edit", "edited version", "edited headline", "rewrite"), preferred=True)
_ORIGINAL = Column("original", ("original", "original headline", "headline", "text"), preferred=True)

_COUNT = Option("n", int, "how many, at most", "N")
_SOUND_METHOD = Option("method", Literal["phonemes", "letters"], "letters is the method of Taylor & Mazlack 2004")
_MOST_INVENTIONS = 1_000

TURN_ROLES = ("label", "text", "speaker", "recording", "gender")
"""The columns of a table of turns that `study` lets its caller name."""


def _detecting_encoders(arguments: Arguments) -> tuple[str, ...]:
    if arguments.get("fast"):
        return ()
    return ("questions", "text", "knock", "pun") if arguments.get("explain") else ("questions", "text")


def _explaining_effort(arguments: Arguments) -> float:
    return 30 if arguments.get("explain") else 1


def _telling_effort(arguments: Arguments) -> float:
    """With no name given, each joke takes a search through names."""
    return 1 if arguments.get("name") else min(int(arguments.get("n", 1)), 100)


def _keeping_effort(arguments: Arguments) -> float:
    return 1 + len(arguments.get("keep", ())) / 100


_ENTRIES = (
    Command(
        "detect",
        "tell jokes from serious texts",
        module="detection.detector",
        function="detect",
        result="Detection",
        inputs=(
            Input("text", "a text to judge", text_column()),
            Input("about", "the title of the product that a question is about", about_column(), required=False),
        ),
        options=(
            Option("fast", bool, "use the first stage alone: less exact, no download"),
            Option("explain", bool, "give the evidence for each joke"),
            Option("false_alarms", float, "the share of ordinary texts that may be called joke, such as 0.01", "RATE"),
        ),
        models=("questions", "text", "knock", "pun", "language"),
        encoders=_detecting_encoders,
        example={"text": "Does this make espresso?", "about": "Swiss Army knife"},
        usage=(
            'rimshot detect "I told my suitcase there will be no holiday. Now I have emotional baggage." --explain',
            'rimshot detect "Does this make espresso?" --about "Swiss Army knife"',
            "rimshot detect -i questions.csv -o scored.csv",
            "rimshot detect -i - --fast --json < messages.txt",
            "",
            "A verdict is joke (confident enough to act on), unsure (for a person to review) or serious.",
        ),
        milliseconds=0.3,
        effort=_explaining_effort,
        uses_cores=True,
    ),
    Command(
        "knock check",
        "tell whether a text is a knock-knock joke, and why",
        module="wordplay.knock.checker",
        function="check_knock_knock",
        result="KnockKnockCheck",
        inputs=(Input("text", "a text to check", JOKE, splitter="split_jokes"),),
        options=(_SOUND_METHOD,),
        models=("knock", "language"),
        example={"text": "Knock knock. Who's there? Water. Water who? Water you doing tonight?"},
        usage=(
            'rimshot knock check "Knock knock. Who\'s there? Water. Water who? Water you doing?"',
            "rimshot knock check -i jokes.txt -o checked.csv",
        ),
        milliseconds=15,
    ),
    Command(
        "knock tell",
        "invent knock-knock jokes fit for children",
        module="wordplay.knock.teller",
        function="tell_knock_knock",
        result="KnockKnockJoke",
        inputs=(Input("name", "who is at the door; anyone, if left out", required=False),),
        shape="maker",
        options=(
            Option("topic", str, "what the jokes are about, such as food", "T"),
            _COUNT,
            Option("seed", int, "another seed gives other jokes", "S"),
            Option(
                "block",
                list[str],
                "more words or phrases never to use",
                file_columns=("text", "word", "words", "term", "terms"),
            ),
            Option(
                "corpus", list[str], "your own text, for the last lines", file_columns=("text", "sentence"), local=True
            ),
        ),
        models=("knock", "language"),
        example={"name": "Olive", "n": 2},
        usage=("rimshot knock tell Olive", "rimshot knock tell --topic food -n 10 --block more-words.txt"),
        milliseconds=150,
        effort=_telling_effort,
        most_inputs=_MOST_INVENTIONS,
    ),
    Command(
        "pun check",
        "find the pun in a sentence, and its two readings",
        module="wordplay.pun.checker",
        function="check_pun",
        result="PunCheck",
        inputs=(Input("text", "a text to check", JOKE),),
        models=("pun", "language"),
        example={"text": "The baker quit because he didn't knead the money."},
        usage=('rimshot pun check "I used to be a banker but I lost interest."',),
        milliseconds=8,
    ),
    Command(
        "pun tell",
        "twist familiar phrases to hold a word",
        module="wordplay.pun.teller",
        function="tell_pun",
        result="Pun",
        inputs=(Input("word", "a word or a short name to make puns on"),),
        shape="maker",
        options=(_COUNT,),
        models=("pun", "knock", "language"),
        example={"word": "brie"},
        usage=("rimshot pun tell brie",),
        milliseconds=10,
        most_inputs=_MOST_INVENTIONS,
    ),
    Command(
        "sounds-like",
        "list words that sound like a phrase",
        module="wordplay.sound_alikes",
        function="sounds_like",
        result="SoundAlike",
        inputs=(Input("phrase", "a word or a few"),),
        shape="maker",
        options=(_COUNT, _SOUND_METHOD),
        models=("knock", "language"),
        example={"phrase": "ice cream"},
        usage=('rimshot sounds-like "ice cream"',),
        milliseconds=10,
        most_inputs=_MOST_INVENTIONS,
    ),
    Command(
        "rewrite",
        "make a headline funny",
        module="headlines.rewriter",
        function="rewrite",
        result="Rewriting",
        inputs=(Input("headline", "a headline or marketing line", _HEADLINE),),
        options=(
            _COUNT,
            Option("seed", int, "another seed gives other rewrites", "S"),
            Option("replace", str, "the word or name to replace", "WORDS"),
            Option("keep", list[str], "words to leave alone; may be repeated", "WORDS"),
            Option("topic", str, "steer the replacements toward this", "T"),
            Option("method", Literal["learned", "random"], "random is the paper's baseline"),
            Option("allow_tragic", bool, "do not decline death, violence, abuse or disaster"),
        ),
        models=("rewrite", "seq2seq", "pun", "knock", "language"),
        example={"headline": "City council approves new budget for road repairs"},
        usage=(
            'rimshot rewrite "Unions protest as overtime rules take effect" -n 5',
            'rimshot rewrite "Norvik launches its quietest blender yet" --keep Norvik --topic animals',
            "rimshot rewrite -i headlines.csv -o rewritten.xlsx",
        ),
        milliseconds=40,
        effort=_keeping_effort,
        most_inputs=_MOST_INVENTIONS,
    ),
    Command(
        "rate",
        "grade edits of a headline from 0 to 3",
        module="headlines.rating",
        function="rate",
        result="Rating",
        inputs=(
            Input("edited", "an edit of the headline", _EDITED),
            Input("original", "the plain headline", _ORIGINAL),
        ),
        models=("rewrite",),
        example={"original": "Mayor hires a lawyer", "edited": "Mayor hires a hamster"},
        usage=(
            'rimshot rate "Mayor hires a lawyer" "Mayor hires a hamster" "Mayor tickles a lawyer"',
            "rimshot rate -i edits.csv -o rated.csv",
        ),
        milliseconds=5,
        uses_cores=True,
    ),
    Command(
        "listen",
        "find what got a laugh in a recording, and how it was said",
        module="speech.listen",
        function="listen",
        result="Listening",
        inputs=(Input("recording", "any audio or video file, or a folder"),),
        shape="recording",
        options=(
            Option("start", Seconds, "leave out what comes before, as 90 or 1:30", "TIME"),
            Option("end", Seconds, "leave out what comes after", "TIME"),
            Option("track", int, "the audio track, from 1, in place of the file's default", "N"),
            Option("channel", Channel, "one channel, from 1; or each, to take each as a speaker", "N", local=True),
            Option("speaker", list[str], "the lone speaker; repeat for each channel", "NAME"),
            Option("transcript", bool, "skip the words, which is far faster", negated=True),
            Option("language", str, "the language spoken", "CODE"),
            Option("whisper", str, "tiny, base, small, medium, large-v3 or a folder", "SIZE", local=True),
            Option("turns", Files, "your annotations, or their folder; paired by name", "FILE", local=True),
            Option("tier", list[str], "the tier of turns; repeat for one tier a speaker", "NAME", local=True),
            Option("script", Files, "a script or screenplay, to be aligned to the audio", "FILE", local=True),
            Option("encoding", str, "of annotations and scripts, if it cannot be worked out", "NAME", local=True),
            Option("pitch_floor", float, "the lowest pitch", "HZ", local=True),
            Option("pitch_ceiling", float, "the highest pitch", "HZ", local=True),
            Option("f0", bool, "also write pitch and loudness for every 10 ms", local=True),
        ),
        models=("laughter", "language"),
        usage=(
            "rimshot listen tuesday.m4a -o report",
            "rimshot listen shows --start 0:45 --speaker Me -o reports",
            "rimshot listen episode.wav --turns episode.TextGrid --f0 -o corpus",
        ),
        uses_cores=True,
    ),
    Command(
        "study",
        "test how humorous turns differ from the rest",
        module="studies.run",
        function="study",
        result="Study",
        inputs=(Input("turns", "the output of listen, tables of turns or transcripts, or folders"),),
        shape="turns",
        options=(
            Option("speakers", str, "a table of speaker and gender; genders are never guessed", "FILE"),
            Option("iterations", int, "of the ADTree", "N"),
            Option("guest_share", float, "a speaker with less of the turns is a GUEST", "SHARE"),
            Option("seed", int, "the seed of the folds", "S"),
            Option("encoding", str, "of the turns and speakers, if it cannot be worked out", "NAME"),
        ),
        usage=(
            "rimshot listen episodes/*.wav --turns annotations -o corpus",
            "rimshot study corpus --speakers speakers.csv -o report.html",
            "rimshot study subtitles/*.srt --json",
        ),
        uses_cores=True,
    ),
    Command(
        "predict",
        "mark the lines of a script that are likely to get a laugh",
        module="predict.predictor",
        function="predict_laughs",
        result="LinePrediction",
        inputs=(Input("script", "a text, or a list of its lines; a batch is a list of such lists"),),
        shape="script",
        models=("predict",),
        example={"script": ["Ada: Did you water my plants?", "Ben: Daily.", "Ada: They are plastic."]},
        usage=(
            "rimshot predict pilot.fdx",
            "rimshot predict episode.srt -o scored.csv",
            "rimshot predict rehearsal/turns.csv --model my-model",
        ),
        milliseconds=10,
        most_inputs=_MOST_INVENTIONS,
        uses_cores=True,
    ),
)

COMMANDS = {command.function: command for command in _ENTRIES}
GROUPS = {"knock": "explain and invent knock-knock jokes", "pun": "explain and invent puns"}
MODEL_TASKS = tuple(dict.fromkeys(task for command in _ENTRIES for task in command.models))
