"""`rimshot listen`."""

import argparse
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rimshot.cli.options import Commands, add_command, add_machine_options, add_model_option, given_options
from rimshot.cli.terminal import printable, progress_bar, styled
from rimshot.clock import clock, seconds_of
from rimshot.errors import RimshotError

if TYPE_CHECKING:
    from rimshot.speech.results import Listening

_EXAMPLES = """\
  rimshot listen tuesday.m4a -o report
  rimshot listen shows --start 0:45 --speaker Me -o reports
  rimshot listen episode.wav --turns episode.TextGrid --f0 -o corpus"""
_BEST_LINES = 5


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "listen", "find what got a laugh in a recording, and how it was said", _run, _EXAMPLES
    )
    parser.add_argument("recording", nargs="+", metavar="RECORDING", help="any audio or video file, or a folder")
    parser.add_argument(
        "-o", "--output", metavar="DIR", help="add a report page, turns, a TextGrid and subtitles to this folder"
    )
    parser.add_argument("--json", action="store_true", help="print each recording's result as a line of JSON")
    add_model_option(parser)
    sound = parser.add_argument_group("the sound")
    sound.add_argument("--start", type=_time, metavar="TIME", help="leave out what comes before, as 90 or 1:30")
    sound.add_argument("--end", type=_time, metavar="TIME", help="leave out what comes after")
    sound.add_argument("--track", type=int, metavar="N", help="the audio track, from 1 (default: the file's default)")
    sound.add_argument(
        "--channel", type=_channel, metavar="N", help="one channel, from 1; or each, to take each as a speaker"
    )
    sound.add_argument("--pitch-floor", type=float, metavar="HZ", help="the lowest pitch (default: 55)")
    sound.add_argument("--pitch-ceiling", type=float, metavar="HZ", help="the highest pitch (default: 700)")
    sound.add_argument("--f0", action="store_true", help="also write pitch and loudness for every 10 ms")
    turns = parser.add_argument_group("turns and words")
    add_files = partial(turns.add_argument, action="extend", nargs="+", metavar="FILE")
    add_files("--turns", help="your annotations, or their folder; paired with recordings by name")
    add_files("--script", help='lines such as "Rachel: Guess what?", or a screenplay, to be aligned to the audio')
    turns.add_argument("--encoding", metavar="NAME", help="the encoding of those files, if it cannot be worked out")
    turns.add_argument(
        "--tier", action="append", metavar="NAME", help="the tier of turns; repeat for one tier a speaker"
    )
    turns.add_argument("--speaker", action="append", metavar="NAME", help="the lone speaker; repeat for each channel")
    turns.add_argument(
        "--no-transcript", action="store_false", dest="transcript", help="skip the words, which is far faster"
    )
    turns.add_argument(
        "--whisper", metavar="SIZE", help="tiny, base, small, medium, large-v3 or a folder (default: base)"
    )
    turns.add_argument("--language", metavar="CODE", help="the language spoken (default: en)")
    add_machine_options(parser)


def _time(text: str) -> float:
    try:
        return seconds_of(text)
    except ValueError:
        raise argparse.ArgumentTypeError("give seconds, or a time such as 1:30") from None


def _channel(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _run(options: argparse.Namespace) -> None:
    from rimshot.speech.listen import listen
    from rimshot.tables.json_lines import json_line

    with progress_bar() as show:
        results = listen(
            output=options.output, progress=lambda file, share: show(Path(file).name, share), **given_options(options)
        )
    failed = [result for result in results if result.error]
    for result in results:
        if options.json:
            fields = asdict(result)
            sys.stdout.write(json_line(fields, list(fields.values())))
        elif not result.error:
            print("\n".join(_summary(result)), end="\n\n")
    if options.output and len(failed) < len(results) and not options.json:
        print(printable(f"Open {_page_to_open(Path(options.output), results)}"))
    for result in failed[:-1]:
        print(f"rimshot: {printable(str(result.error))}", file=sys.stderr)
    if failed:
        raise RimshotError(str(failed[-1].error))


def _page_to_open(folder: Path, results: list["Listening"]) -> Path:
    from rimshot.speech.collection.folder import INDEX, page_of

    if len(results) > 1 and (folder / INDEX).exists():
        return folder / INDEX
    return page_of(folder, results[0])


def _summary(result: "Listening") -> list[str]:
    from rimshot.speech.results import caption_of, laugh_seconds

    best = result.best_lines()
    lines = [
        f"{styled(printable(result.file), 'magenta')}  {clock(result.duration or 0)}",
        f"  Laughs: {len(result.laughs)}, or {result.laughs_per_minute:.1f} a minute, "
        f"with {60 * (result.laugh_share or 0):.1f} s of laughter a minute",
        f"  Lines that got one: {len(best)} of {len(result.turns)}",
        *(styled(f"  {printable(note)}", "yellow") for note in result.notes),
    ]
    for turn in best[:_BEST_LINES]:
        time = styled(f"{clock(turn.start):>7}", "dim")
        words = caption_of(turn, f"({turn.prosody.duration:.1f} s of speech)")
        lines.append(f"  {time} {laugh_seconds(turn):4.1f} s  {printable(words, 200)}")
    return lines
