"""`rimshot rewrite` and `rimshot rate`."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rimshot.cli.options import (
    Commands,
    add_command,
    add_input_options,
    add_machine_options,
    add_model_option,
    add_output_options,
)
from rimshot.cli.terminal import printable, styled
from rimshot.errors import RimshotError

if TYPE_CHECKING:
    from rimshot.headlines.rating import Rating
    from rimshot.headlines.rewriter import Rewriting
    from rimshot.tables.table import Row

_REWRITE = """\
  rimshot rewrite "Unions protest as overtime rules take effect" -n 5
  rimshot rewrite "Norvik launches its quietest blender yet" --keep Norvik --topic animals
  rimshot rewrite -i headlines.csv -o rewritten.xlsx"""
_RATE = """\
  rimshot rate "Mayor hires a lawyer" "Mayor hires a hamster" "Mayor tickles a lawyer"
  rimshot rate -i edits.csv -o rated.csv"""


def add_commands(commands: Commands) -> None:
    rewrite = add_command(commands, "rewrite", "make a headline funny", _rewrite, _REWRITE)
    rewrite.add_argument("texts", nargs="*", metavar="HEADLINE", help="a headline or marketing line")
    rewrite.add_argument("-n", type=int, default=5, metavar="N", help="how many of each, at most (default: 5)")
    rewrite.add_argument("--seed", type=int, default=0, metavar="S", help="another seed gives other rewrites")
    rewrite.add_argument("--replace", metavar="WORDS", help="the word or name to replace")
    rewrite.add_argument(
        "--keep", action="append", default=[], metavar="WORDS", help="words to leave alone; may be repeated"
    )
    rewrite.add_argument("--topic", help="steer the replacements toward this")
    rewrite.add_argument(
        "--method", choices=("learned", "random"), default="learned", help="random is the paper's baseline"
    )
    rewrite.add_argument(
        "--allow-tragic", action="store_true", help="do not decline death, violence, abuse or disaster"
    )
    add_input_options(rewrite, "headlines to rewrite", "text")

    rate = add_command(commands, "rate", "grade edits of a headline from 0 to 3", _rate, _RATE)
    rate.add_argument("original", nargs="?", metavar="ORIGINAL", help="the plain headline")
    rate.add_argument("texts", nargs="*", metavar="EDITED", help="an edit of it; several are shown best first")
    add_input_options(rate, "edits to grade", "original", "edited")
    for parser in (rewrite, rate):
        add_model_option(parser)
        add_output_options(parser)
        add_machine_options(parser)


def _rewrite(options: argparse.Namespace) -> None:
    from rimshot.cli.rows import Job, run_job
    from rimshot.cli.workers import over_rows
    from rimshot.headlines.rewriter import Rewriting, rewrite
    from rimshot.tables.columns import HEADLINE

    names = ("n", "seed", "replace", "keep", "topic", "method", "allow_tragic", "model")
    work = partial(rewrite, **{name: getattr(options, name) for name in names})
    work([])  # a wrong option is refused before any file is read
    column = replace(HEADLINE, chosen=options.text_column)
    job = Job([column], Rewriting, partial(over_rows, work, options.jobs), _show_rewrites, _outcome)
    run_job(job, options)


def _outcome(result: "Rewriting") -> str:
    return "declined" if result.declined else "rewritten"


def _show_rewrites(cells: list[str], result: "Rewriting") -> list[str]:
    lines = [styled(cells[0], "dim")]
    for found in result.rewrites:
        text = printable(found.text).replace(found.replacement, styled(found.replacement, "magenta"), 1)
        lines.append(
            f"  {found.funniness:.1f}  {text}{styled(printable(f'  ({found.play})'), 'dim') * bool(found.play)}"
        )
    if result.declined:
        advice = " --allow-tragic overrides this." * result.declined.startswith("it seems")
        lines.append(f"  {styled('declined', 'yellow')}: {result.declined}.{advice}")
    return ["\n".join(lines)]


def _rate(options: argparse.Namespace) -> None:
    from rimshot.cli.rows import Job, run_job
    from rimshot.headlines.rating import Rating, rate, ratings_of
    from rimshot.tables.columns import EDITED, ORIGINAL

    if not options.texts and (options.input is None or options.original is not None):
        raise RimshotError("Give the original headline and then its edits, or a table of both with -i FILE.")
    if not (options.json or options.output) and len(options.texts) > 1:
        grades = dict(zip(options.texts, rate(options.original, options.texts, model=options.model), strict=True))
        options.texts.sort(key=lambda edited: -(grades[edited].funniness or 0))

    def judge(rows: Iterable["Row"]) -> Iterator[Rating]:
        return ratings_of(rows, model=options.model, jobs=options.jobs)

    columns = [replace(EDITED, chosen=options.edited_column), replace(ORIGINAL, chosen=options.original_column)]
    run_job(Job(columns, Rating, judge, _show_rating, lambda _: "graded"), options, [options.original])


def _show_rating(cells: list[str], result: "Rating") -> list[str]:
    change = f"{result.replaced} → {result.replacement}" if result.replaced or result.replacement else "unchanged"
    return [f"{result.funniness:.2f}  {cells[0]}  {styled(printable(f'({change})', 80), 'dim')}"]
