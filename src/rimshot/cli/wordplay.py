"""`rimshot knock`, `pun` and `sounds-like`."""

import argparse
import sys
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rimshot.cli.options import (
    Commands,
    add_command,
    add_group,
    add_input_options,
    add_machine_options,
    add_model_option,
    add_output_options,
)
from rimshot.cli.terminal import printable, styled

if TYPE_CHECKING:
    from rimshot.tables.table import Column

_KNOCK_CHECK = """\
  rimshot knock check "Knock knock. Who's there? Water. Water who? Water you doing?"
  rimshot knock check -i jokes.txt -o checked.csv"""
_KNOCK_TELL = """\
  rimshot knock tell Olive
  rimshot knock tell --topic food -n 10 --block more-words.txt"""


def add_commands(commands: Commands) -> None:
    knock = add_group(commands, "knock", "explain and invent knock-knock jokes")
    knock_check = add_command(
        knock, "check", "tell whether a text is a knock-knock joke, and why", _knock_check, _KNOCK_CHECK
    )
    knock_tell = add_command(knock, "tell", "invent knock-knock jokes fit for children", _knock_tell, _KNOCK_TELL)
    knock_tell.add_argument("name", nargs="?", metavar="NAME", help="who is at the door (default: anyone)")
    knock_tell.add_argument("--topic", metavar="T", help="what the jokes are about, such as food")
    knock_tell.add_argument("--seed", type=int, metavar="S", help="another seed gives other jokes")
    knock_tell.add_argument("--block", metavar="FILE", help="more words or phrases never to use, one a line")
    knock_tell.add_argument("--corpus", metavar="FILE", help="take the last lines from your own text")

    pun = add_group(commands, "pun", "explain and invent puns")
    example = '  rimshot pun check "I used to be a banker but I lost interest."'
    pun_check = add_command(pun, "check", "find the pun in a sentence, and its two readings", _pun_check, example)
    pun_tell = add_command(pun, "tell", "twist familiar phrases to hold a word", _pun_tell, "  rimshot pun tell brie")
    pun_tell.add_argument("word", metavar="WORD")

    example = '  rimshot sounds-like "ice cream"'
    sounds = add_command(commands, "sounds-like", "list words that sound like a phrase", _sounds_like, example)
    sounds.add_argument("phrase", nargs="+", metavar="PHRASE")

    for parser in (knock_check, sounds):
        parser.add_argument(
            "--method",
            choices=("phonemes", "letters"),
            default="phonemes",
            help="letters is the method of Taylor & Mazlack 2004 (default: phonemes)",
        )
    for parser in (knock_check, pun_check):
        parser.add_argument("texts", nargs="*", metavar="TEXT", help="a text to check")
        add_input_options(parser, "texts to check", "text")
    for parser, count in ((knock_tell, 1), (pun_tell, 5), (sounds, 10)):
        parser.add_argument("-n", type=int, default=count, metavar="N", help=f"how many, at most (default: {count})")
    for parser in (knock_check, knock_tell, pun_check, pun_tell, sounds):
        add_model_option(parser)
        add_output_options(parser)
        add_machine_options(parser)


def _joke_column(options: argparse.Namespace) -> "Column":
    from rimshot.tables.columns import JOKE

    return replace(JOKE, chosen=options.text_column)


def _knock_check(options: argparse.Namespace) -> None:
    from rimshot import KnockKnockCheck, check_knock_knock, split_jokes
    from rimshot.cli.rows import Job, run_job
    from rimshot.cli.workers import over_rows

    def outcome(result: KnockKnockCheck) -> str:
        return "joke" if result.is_joke else "no joke"

    def show(cells: list[str], result: KnockKnockCheck) -> list[str]:
        head = styled(f"{outcome(result):<7}", "magenta" if result.is_joke else "dim")
        others = f"type {result.type} · " * bool(result.is_joke) + "sound-alikes: " + ", ".join(result.readings)
        notes = [printable(str(result.reason), 400), *[styled(printable(others), "dim")] * bool(result.readings)]
        return [f"{head} {result.score:.2f}  {cells[0]}", *notes]

    judge = partial(over_rows, partial(check_knock_knock, method=options.method, model=options.model), options.jobs)
    run_job(Job([_joke_column(options)], KnockKnockCheck, judge, show, outcome, split_jokes), options)


def _pun_check(options: argparse.Namespace) -> None:
    from rimshot import PunCheck, check_pun
    from rimshot.cli.rows import Job, run_job
    from rimshot.cli.workers import over_rows

    def outcome(result: PunCheck) -> str:
        return "pun" if result.is_pun else "no pun"

    def show(cells: list[str], result: PunCheck) -> list[str]:
        lines = [
            f"{styled(f'{outcome(result):<7}', 'magenta' if result.is_pun else 'dim')} {result.score:.2f}  {cells[0]}"
        ]
        if result.kind == "sound-alike":
            lines.append(printable(f'"{result.word}" sounds like "{result.readings[0]}".'))
        elif result.kind:
            lines.append(printable(f'"{result.word}" has two meanings: {" and ".join(result.readings)}.'))
        return lines

    judge = partial(over_rows, partial(check_pun, model=options.model), options.jobs)
    run_job(Job([_joke_column(options)], PunCheck, judge, show, outcome), options)


def _texts_in(path: str, *names: str) -> list[str]:
    from rimshot.tables.read import Layout, read_cells
    from rimshot.tables.table import Column

    return [cells[0] for cells in read_cells(path, [Column("text", ("text", *names))], Layout())]


def _knock_tell(options: argparse.Namespace) -> None:
    from rimshot import KnockKnockJoke, nearby_names, tell_knock_knock
    from rimshot.cli.rows import run_maker

    block = _texts_in(options.block, "word", "words", "term", "terms") if options.block else []
    corpus = _texts_in(options.corpus, "sentence") if options.corpus else None
    shared = {"block": block, "model": options.model}
    jokes = run_maker(
        partial(
            tell_knock_knock, options.name, topic=options.topic, n=options.n, seed=options.seed, corpus=corpus, **shared
        ),
        KnockKnockJoke,
        lambda joke: f"{joke.text}\n{styled(f'({joke.heard})', 'dim')}\n",
        options,
        inputs=[options.block, options.corpus],
    )
    if not jokes and options.name:
        others = ", ".join(nearby_names(options.name, **shared))
        advice = f" Nearby names that give one: {others}." * bool(others)
        print(printable(f"No good joke for {options.name} that is fit for children.{advice}"), file=sys.stderr)
    elif len(jokes) < options.n:
        print(f"Found {len(jokes)} good enough of the {options.n} asked for.", file=sys.stderr)


def _pun_tell(options: argparse.Namespace) -> None:
    from rimshot import Pun, tell_pun
    from rimshot.cli.rows import run_maker

    def show(pun: Pun) -> str:
        return f"{printable(pun.text)}  {styled(f'({pun.reading})', 'dim')}"

    if not run_maker(partial(tell_pun, options.word, options.n, model=options.model), Pun, show, options):
        print(printable(f"No familiar phrase sounds enough like {options.word}. Try a shorter word."), file=sys.stderr)


def _sounds_like(options: argparse.Namespace) -> None:
    from rimshot import SoundAlike, sounds_like
    from rimshot.cli.rows import run_maker

    find = partial(sounds_like, " ".join(options.phrase), options.n, method=options.method, model=options.model)
    if not run_maker(find, SoundAlike, lambda alike: f"{alike.similarity:.2f}  {alike.text}", options):
        print("No other words sound like that.", file=sys.stderr)
