"""How each function's results look in a terminal. A function that has no view here gets its fields listed."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import rimshot
from rimshot.cli.terminal import printable, styled
from rimshot.clock import clock
from rimshot.declarations import Arguments, Command
from rimshot.tables.table import text_of

if TYPE_CHECKING:
    from rimshot import (
        Detection,
        KnockKnockCheck,
        KnockKnockJoke,
        LinePrediction,
        Pun,
        PunCheck,
        Rating,
        Rewriting,
        SoundAlike,
    )

_VERDICT_COLOURS = {"joke": "magenta", "unsure": "yellow", "serious": "green"}
_OFFENSIVE = 1.0
_BAR = 10
_UNDER_THE_TEXT = "\n" + " " * 14


def _fields(texts: list[str], result: Any) -> str:
    values = {field.name: text_of(getattr(result, field.name)) for field in fields(result)}
    listed = " · ".join(f"{name} {value}" for name, value in values.items() if value)
    return "  ".join([*texts[:1], styled(printable(listed), "dim")])


@dataclass(frozen=True, slots=True)
class View:
    """How one function's results are shown.

    Attributes:
        show: Takes a row's inputs as printable text, of which a maker has none, and its result.
        outcome: Names a result's kind, for the closing count.
        rank: Orders the results for texts that were given as arguments, lowest first.
        shortfall: Takes a maker's arguments and results, and says why there are too few, if there are.
        mentions_missing_columns: Whether a table that lacks an optional column gets a note.
    """

    show: Callable[[list[str], Any], str] = _fields
    outcome: Callable[[Any], str] | None = None
    rank: Callable[[Any], float] | None = None
    shortfall: Callable[[Arguments, list[Any]], str | None] = lambda arguments, results: None
    mentions_missing_columns: bool = True


def _detection(texts: list[str], result: "Detection") -> str:
    text, title = texts
    verdict = styled(f"{result.verdict:<7}", _VERDICT_COLOURS[str(result.verdict)])
    shown = printable(text, 100) if result.passage else _highlighted(text, result)
    lines = [f"{verdict} {result.score:.2f}  {shown}"]
    if result.passage and result.verdict != "serious":
        lines.append(f"from character {result.passage_start:,}: {_highlighted(printable(result.passage), result)}")
    if measures := _measures(title, result):
        lines.append(styled(" · ".join(measures), "dim"))
    lines += [f"- {printable(reason)}" for reason in result.reasons]
    return _UNDER_THE_TEXT.join(lines)


def _highlighted(text: str, result: "Detection") -> str:
    from rimshot.detection.explain import TYPED_WORD

    carrying = {word.lower() for word in result.highlights}
    return TYPED_WORD.sub(lambda word: styled(word[0], "marked") if word[0].lower() in carrying else word[0], text)


def _measures(title: str, result: "Detection") -> list[str]:
    measures = []
    if result.incongruity is not None:
        measures.append(f"about {printable(title, 60)}")
        measures.append(f"incongruity {result.incongruity:.2f}")
        measures.append(f"subjectivity {result.subjectivity:.2f}")
    if result.offense_rating is None:
        return measures
    if result.verdict != "serious":
        measures.append(f"humor {result.humor_rating:.1f} of 5")
    if result.verdict != "serious" or result.offense_rating > _OFFENSIVE:
        measures.append(f"offense {result.offense_rating:.1f} of 5")
    return measures


def _knock_outcome(result: "KnockKnockCheck") -> str:
    return "joke" if result.is_joke else "no joke"


def _knock_check(texts: list[str], result: "KnockKnockCheck") -> str:
    outcome = styled(f"{_knock_outcome(result):<7}", "magenta" if result.is_joke else "dim")
    lines = [f"{outcome} {result.score:.2f}  {texts[0]}", printable(str(result.reason), 400)]
    if result.readings:
        kind = f"type {result.type} · " if result.is_joke else ""
        lines.append(styled(printable(f"{kind}sound-alikes: {', '.join(result.readings)}"), "dim"))
    return _UNDER_THE_TEXT.join(lines)


def _knock_joke(_: list[str], joke: "KnockKnockJoke") -> str:
    return f"{joke.text}\n{styled(f'({joke.heard})', 'dim')}\n"


def _too_few_jokes(arguments: Arguments, jokes: list["KnockKnockJoke"]) -> str | None:
    name = arguments.get("name")
    if name and not jokes:
        others = rimshot.nearby_names(name, block=arguments.get("block", ()), model=arguments["model"])
        suggestion = f" Nearby names that give one: {', '.join(others)}." if others else ""
        return f"No good joke for {name} that is fit for children.{suggestion}"
    wanted = arguments.get("n", 1)
    return f"Found {len(jokes)} good enough of the {wanted} asked for." if len(jokes) < wanted else None


def _pun_outcome(result: "PunCheck") -> str:
    return "pun" if result.is_pun else "no pun"


def _pun_check(texts: list[str], result: "PunCheck") -> str:
    outcome = styled(f"{_pun_outcome(result):<7}", "magenta" if result.is_pun else "dim")
    lines = [f"{outcome} {result.score:.2f}  {texts[0]}"]
    if result.kind == "sound-alike":
        lines.append(printable(f'"{result.word}" sounds like "{result.readings[0]}".'))
    elif result.kind:
        lines.append(printable(f'"{result.word}" has two meanings: {" and ".join(result.readings)}.'))
    return _UNDER_THE_TEXT.join(lines)


def _pun(_: list[str], pun: "Pun") -> str:
    return f"{printable(pun.text)}  {styled(f'({pun.reading})', 'dim')}"


def _no_puns(arguments: Arguments, puns: list["Pun"]) -> str | None:
    return None if puns else f"No familiar phrase sounds enough like {arguments['word']}. Try a shorter word."


def _sound_alike(_: list[str], alike: "SoundAlike") -> str:
    return f"{alike.similarity:.2f}  {alike.text}"


def _no_sound_alikes(_: Arguments, found: list["SoundAlike"]) -> str | None:
    return None if found else "No other words sound like that."


def _rewriting(texts: list[str], result: "Rewriting") -> str:
    lines = [styled(texts[0], "dim")]
    for rewrite in result.rewrites:
        text = printable(rewrite.text).replace(rewrite.replacement, styled(rewrite.replacement, "magenta"), 1)
        play = styled(printable(f"  ({rewrite.play})"), "dim") if rewrite.play else ""
        lines.append(f"  {rewrite.funniness:.1f}  {text}{play}")
    if result.declined:
        way_out = " --allow-tragic overrides this." if result.is_tragic else ""
        lines.append(f"  {styled('declined', 'yellow')}: {result.declined}.{way_out}")
    return "\n".join(lines)


def _rating(texts: list[str], result: "Rating") -> str:
    change = f"{result.replaced} → {result.replacement}" if result.replaced or result.replacement else "unchanged"
    return f"{result.funniness:.2f}  {texts[0]}  {styled(printable(f'({change})', 80), 'dim')}"


def _prediction(_: list[str], line: "LinePrediction") -> str:
    said = printable(f"{line.speaker}: {line.text}" if line.speaker else line.text)
    bar = ("█" * round((line.score or 0) * _BAR)).ljust(_BAR)
    mark = styled(f"laugh {bar}", "magenta") if line.likely else styled(f"      {bar}", "dim")
    time = "" if line.start is None else styled(clock(line.start), "dim") + "  "
    return f"{mark} {line.score:.2f}  {time}{said}"


_VIEWS = {
    "detect": View(_detection, lambda result: str(result.verdict)),
    "check_knock_knock": View(_knock_check, _knock_outcome),
    "tell_knock_knock": View(_knock_joke, shortfall=_too_few_jokes),
    "check_pun": View(_pun_check, _pun_outcome),
    "tell_pun": View(_pun, shortfall=_no_puns),
    "sounds_like": View(_sound_alike, shortfall=_no_sound_alikes),
    "rewrite": View(_rewriting, lambda result: "declined" if result.declined else "rewritten"),
    "rate": View(_rating, lambda result: "graded", rank=lambda result: -(result.funniness or 0)),
    "predict_laughs": View(
        _prediction, lambda line: "likely" if line.likely else "unlikely", mentions_missing_columns=False
    ),
}


def view_of(command: Command) -> View:
    return _VIEWS.get(command.function, View())
