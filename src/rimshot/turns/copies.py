"""Finding what reaches an analysis twice. It would count double, and leak from training folds into test folds."""

from collections.abc import Hashable
from dataclasses import dataclass

from rimshot.dialogue.events import Span

# Fewer turns than this can be alike by chance, unless they were measured.
_FEWEST_IN_A_COPY = 10


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A recording as one source gives it, with what each turn holds and when it starts, if that is known.

    `id` is the `recording_id` of `listen`. `is_measured` says that the turns have too many figures to agree by chance.
    """

    source: int
    name: str
    id: str | None
    contents: tuple[Hashable, ...]
    starts: tuple[float | None, ...]
    is_measured: bool

    def may_copy(self, other: "Occurrence") -> bool:
        checksums = {occurrence.id.partition("/")[0] for occurrence in (self, other) if occurrence.id}
        return self.source != other.source and len(checksums) < 2


class CopyFinder:
    """Remembers the recordings so far, to tell which turns of the next one are new."""

    def __init__(self) -> None:
        self._long: set[Hashable] = set()
        self._short: dict[Hashable, list[Occurrence]] = {}
        self._by_sound: dict[str, list[tuple[str, Span]]] = {}

    def new_turns(self, occurrence: Occurrence, end: float | None) -> list[int]:
        """Return the places of the turns that were not seen before. `end` is when the last turn ends."""
        is_copy = self._enter_contents(occurrence)
        if is_copy:
            return []
        if None in occurrence.starts or not (occurrence.id or occurrence.is_measured):
            return list(range(len(occurrence.contents)))
        # Tables that were joined may repeat a row.
        places = {turn: at for at, turn in enumerate(zip(occurrence.starts, occurrence.contents, strict=True))}
        covered = self._enter_stretch(occurrence, end)
        return sorted(at for (start, _), at in places.items() if not _is_within(start or 0.0, covered))

    def _enter_contents(self, occurrence: Occurrence) -> bool:
        """Enter what an occurrence's turns hold, and return whether it copies an earlier one."""
        if len(occurrence.contents) >= _FEWEST_IN_A_COPY:
            is_copy = occurrence.contents in self._long
            self._long.add(occurrence.contents)
            return is_copy
        name = None if occurrence.is_measured else occurrence.name
        alike = self._short.setdefault((occurrence.contents, occurrence.starts, name), [])
        if any(occurrence.may_copy(other) for other in alike):
            return True
        if not alike or occurrence.id:
            alike.append(occurrence)
        return False

    def _enter_stretch(self, occurrence: Occurrence, end: float | None) -> list[Span]:
        """Enter an occurrence's stretch of its file, and return the earlier stretches of that sound."""
        if occurrence.id is None or end is None:
            return []
        sound, _, channel = occurrence.id.partition("/channel")
        entered = self._by_sound.setdefault(sound, [])
        # The mix holds every channel.
        covered = [span for other, span in entered if other == channel or not (other and channel)]
        entered.append((channel, Span(occurrence.starts[0] or 0.0, end)))
        return covered


def _is_within(time: float, spans: list[Span]) -> bool:
    return any(span.start <= time < span.end for span in spans)
