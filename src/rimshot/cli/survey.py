"""`rimshot survey`."""

import argparse
import json
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rimshot.cli.options import (
    Subcommands,
    add_command,
    add_group,
    add_input_options,
    add_machine_options,
    given_options,
)
from rimshot.cli.serve import add_address_options
from rimshot.cli.terminal import printable, styled
from rimshot.errors import RimshotError, require_extra
from rimshot.tables.table import count_of

if TYPE_CHECKING:
    from rimshot.surveys.labels import LabelResults
    from rimshot.surveys.ratings import Comparison, RatingResults
    from rimshot.surveys.records import Progress

_KINDS = {
    "label": "have people label product questions as jokes or serious",
    "rate": "have people rate versions of headlines for fluency and humor, blind",
    "compare": "have people choose the funnier of two versions of a headline, blind",
}
_EXPORTS = """\
  rimshot survey export questions.survey unbiased -o train.csv

tables:
  labels    every question with its votes, and its label if people agreed
  unbiased  each joke with a serious question about the same product
  biased    each joke with a serious question about another product
  tasks     what still needs answers, for a crowd platform
  mturk     the same, spelled for Mechanical Turk
  answers   every answer that counts, with its rater and the system that it is about"""
_SURVEY_HELP = "a file made by `survey create`"
_WATCH_SECONDS = 2


def add_commands(commands: Subcommands) -> None:
    group = add_group(commands, "survey", "gather people's labels and ratings")
    _add_create_commands(add_group(group, "create", "make a survey from a table", "KIND"))

    serve = add_command(group, "serve", "give raters a link", _serve, "  rimshot survey serve questions.survey")
    serve.add_argument("surveys", nargs="+", metavar="SURVEY", help=_SURVEY_HELP)
    serve.add_argument("--tasks-per-rater", type=int, metavar="N", help="ask no rater for more (default: no limit)")
    serve.add_argument("--completion-code", metavar="CODE", help="show raters who finish this code, as for Prolific")
    add_address_options(serve, 8001)

    status = add_command(group, "status", "show how far a survey has come", _status)
    status.add_argument("survey", metavar="SURVEY", help=_SURVEY_HELP)
    status.add_argument("--watch", action="store_true", help="keep reporting until it is finished")
    status.add_argument("--json", action="store_true", help="print a line of JSON")

    results = add_command(group, "results", "show agreement, or means and tests", _results)
    results.add_argument("survey", nargs="?", metavar="SURVEY", help=_SURVEY_HELP)
    results.add_argument("-o", "--output", metavar="REPORT", help="write a page with charts, such as report.html")
    results.add_argument("--json", action="store_true", help="print a line of JSON")
    add_input_options(results, "in place of a survey, ratings gathered elsewhere", "text", "rater")

    export = add_command(group, "export", "write a training set, the tasks or the answers", _export, _EXPORTS)
    export.add_argument("survey", metavar="SURVEY", help=_SURVEY_HELP)
    export.add_argument("what", choices=("labels", "unbiased", "biased", "tasks", "mturk", "answers"), help="the table")
    export.add_argument("-o", "--output", required=True, metavar="FILE", help=".csv, .tsv, .jsonl, .parquet or .xlsx")
    export.add_argument("--seed", type=int, metavar="S", help="another seed draws other partners for the jokes")

    importing = add_command(group, "import", "add answers from a crowd platform", _import)
    importing.add_argument("survey", metavar="SURVEY", help=_SURVEY_HELP)
    add_input_options(importing, "a row for each answer", "task", "rater", "answer")

    _add_rater_commands(group)


def _add_rater_commands(group: Subcommands) -> None:
    raters = add_command(group, "raters", "list the raters", _raters)
    remove = add_command(group, "remove", "stop counting a rater's answers", _remove)
    restore = add_command(group, "restore", "count a removed rater's answers again", _restore)
    for parser in (raters, remove, restore):
        parser.add_argument("survey", metavar="SURVEY", help=_SURVEY_HELP)
    raters.add_argument("--json", action="store_true", help="print a line of JSON for each")
    for parser in (remove, restore):
        parser.add_argument("raters", nargs="+", metavar="RATER", help="a name that `survey raters` lists")


def _add_create_commands(kinds: Subcommands) -> None:
    for kind, summary in _KINDS.items():
        parser = add_command(kinds, kind, summary, _create, f"  rimshot survey create {kind} -i table.csv -o my.survey")
        parser.set_defaults(kind=kind)
        parser.add_argument("-o", "--output", required=True, metavar="SURVEY", help="a new file for tasks and answers")
        parser.add_argument("--seed", type=int, metavar="S", help="another seed gives another order")
        if kind == "label":
            verdicts = ("joke", "unsure", "serious")
            parser.add_argument("--only", choices=verdicts, help="take the rows with this verdict of `detect -o`")
            add_input_options(parser, "questions with their titles", "text", "about", "picture")
            continue
        parser.add_argument("--raters", type=int, metavar="N", help="answers for each headline or pair (default: 4)")
        parser.add_argument(
            "--system",
            action="append",
            dest="systems",
            metavar="COLUMN",
            help="a column of versions; repeat for each (default: edited, translated and random)",
        )
        parser.add_argument(
            "--fill",
            action="store_true",
            help="write the translated and random versions if they are missing (done anyway for plain headlines)",
        )
        parser.add_argument("--model", action="append", metavar="DIR", help="fill with any model that `rewrite` takes")
        add_input_options(parser, "original headlines, with any other versions", "text")
        add_machine_options(parser, jobs=False)


def _with_table(options: argparse.Namespace) -> dict[str, Any]:
    if options.input is None:
        raise RimshotError("Name the table with -i FILE.")
    return given_options(options)


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _create(options: argparse.Namespace) -> None:
    from rimshot.surveys.design import create_survey

    design = create_survey(output=options.output, **_with_table(options))
    systems = f" ({', '.join(design.systems)})" if design.systems else ""
    wanted = f"{design.answers_wanted:,} answers"
    if options.kind == "label":
        wanted = f"at least {wanted}"
    print(printable(f"Wrote {design.tasks:,} tasks{systems} to {options.output}. They need {wanted}."))
    if design.left_out:
        print(f"Rows left out: {_counts(design.left_out)}.", file=sys.stderr)
    print(printable(f"For the raters' link, run: rimshot survey serve {options.output}"))


def _serve(options: argparse.Namespace) -> None:
    require_extra("web")
    from rimshot.web.raters import serve_surveys

    serve_surveys(**given_options(options))


def _status(options: argparse.Namespace) -> None:
    from rimshot.surveys.store import survey_progress

    shown = None
    with suppress(KeyboardInterrupt):
        while True:
            progress = survey_progress(options.survey)
            if progress != shown:
                print(json.dumps(asdict(progress)) if options.json else _progress_line(progress), flush=True)
            if not (options.watch and progress.answers_wanted):
                return
            shown = progress
            time.sleep(_WATCH_SECONDS)


def _progress_line(progress: "Progress") -> str:
    line = (
        f"{progress.finished:,} of {progress.tasks:,} tasks are finished. "
        f"Raters: {progress.raters:,}. Answers: {progress.answers:,}."
    )
    return f"{line} At least {progress.answers_wanted:,} more are needed." if progress.answers_wanted else line


def _raters(options: argparse.Namespace) -> None:
    from rimshot.surveys.raters import survey_raters

    raters = survey_raters(options.survey)
    if options.json:
        for rater in raters:
            print(json.dumps(asdict(rater), ensure_ascii=False))
        return
    width = max(len(name) for name in ["Rater", *(rater.name for rater in raters)])
    print(f"{'Rater':<{width}}  Answers  Rejected")
    for rater in raters:
        line = f"{printable(rater.name):<{width}}  {rater.answers:7,}  {rater.rejected:8,}"
        print(f"{line}  removed" if rater.removed else line)


def _remove(options: argparse.Namespace) -> None:
    from rimshot.surveys.raters import remove_raters

    for rater in remove_raters(options.survey, options.raters):
        print(printable(f"Removed {rater.name}. Answers set aside: {rater.answers:,}."))
    print("The survey keeps them, and `rimshot survey restore` undoes this.")


def _restore(options: argparse.Namespace) -> None:
    from rimshot.surveys.raters import restore_raters

    for rater in restore_raters(options.survey, options.raters):
        print(printable(f"Restored {rater.name}. Answers: {rater.answers:,}, of which {rater.rejected:,} rejected."))


def _results(options: argparse.Namespace) -> None:
    require_extra("web")
    from rimshot.surveys.labels import LabelResults
    from rimshot.surveys.ratings import analyse_ratings
    from rimshot.surveys.results import survey_results, write_report

    if (options.survey is None) == (options.input is None):
        raise RimshotError("Name a survey, or a table of ratings with -i FILE: one of the two.")
    results = survey_results(options.survey) if options.survey else analyse_ratings(**given_options(options))
    if options.output:
        write_report(results, Path(options.output), Path(options.survey or options.input))
    if options.json:
        print(json.dumps(asdict(results), ensure_ascii=False))
        return
    print("\n".join(_label_lines(results) if isinstance(results, LabelResults) else _rating_lines(results)))
    if options.output:
        print(printable(f"Open {options.output}"))


def _figure(found: Any) -> str:
    interval = "" if found.low is None else styled(f" ({found.low:.2f} to {found.high:.2f})", "dim")
    return f"{found.value:5.2f}{interval}"


def _label_lines(results: "LabelResults") -> list[str]:
    figures = {"Fleiss's kappa": results.kappa, "Mean agreement": results.mean_agreement}
    return [
        f"Answers: {results.answers:,}. Raters: {results.raters:,}. Questions: {_counts(results.outcomes)}.",
        *(f"{name} {_figure(found) if found else ' needs more votes'}" for name, found in figures.items()),
    ]


def _rating_lines(results: "RatingResults") -> list[str]:
    from rimshot.surveys.results import MEASURES, caution

    raters = f" Raters: {results.raters:,}." if results.raters else ""
    lines = [f"Answers: {results.answers:,}.{raters} Items: {results.items:,}. In brackets: 95% intervals."]
    note = caution(results)
    if note:
        lines.append(styled(note, "yellow"))
    for measure, heading in MEASURES.items():
        rows = {mean.system: _figure(mean) for mean in results.means if mean.measure == measure}
        for test in results.comparisons:
            if test.measure == measure:
                rows[f"{test.first} against {test.second}"] = _test_line(test)
        if rows:
            width = min(max(map(len, rows)), 60)
            lines += ["", heading]
            lines += [f"  {printable(name, 60):<{width}}  {row}" for name, row in rows.items()]
    return lines


def _test_line(test: "Comparison") -> str:
    parts = [_figure(test)]
    if test.p is not None:
        parts.append("p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}")
    if test.winner:
        parts.append(f"{styled(printable(test.winner), 'magenta')} is higher")
    return "  ".join(parts)


def _export(options: argparse.Namespace) -> None:
    require_extra("web")
    from rimshot.surveys.exchange import export_survey

    exported = export_survey(output=options.output, **given_options(options))
    print(printable(f"Wrote {count_of(exported.rows, 'row')} to {options.output}."))
    if exported.unpaired:
        print(f"Jokes left out for want of a serious partner: {exported.unpaired:,}.", file=sys.stderr)
    if exported.uncounted:
        print(f"Answers not counted, as rejected, repeated or removed: {exported.uncounted:,}.", file=sys.stderr)


def _import(options: argparse.Namespace) -> None:
    require_extra("web")
    from rimshot.surveys.exchange import import_answers

    counts = import_answers(**_with_table(options))
    withdrawn = counts.pop("withdrawn", 0)
    print(f"Answers: {_counts(counts)}.")
    if withdrawn:
        print(f"Rejected since an earlier import, and no longer counted: {withdrawn:,}.")
    if "conflicting" in counts:
        print("Where a rater answered a task twice, the first answer stands.", file=sys.stderr)
    if "removed" in counts:
        print("A removed rater's answers are kept, and count only after `rimshot survey restore`.", file=sys.stderr)
