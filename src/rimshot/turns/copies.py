"""Finding what reaches an analysis twice. It would count double, and leak from training folds into test folds."""

from collections.abc import Hashable
from dataclasses import dataclass

from rimshot.dialogue.events import Span

# Fewer turns than this can be alike by chance, unless they were measured.
_FEWEST_IN_A_COPY = 10


@dataclass(frozen=True, slots=True)
class Sighting:
    """A recording as one source gives it, with what each turn holds and when it starts, if that is known.

    `id` is the `recording_id` of `listen`. `is_measured` says that the turns have too many figures to agree by chance.
    """

    source: int
    name: str
    id: str | None
    contents: tuple[Hashable, ...]
    starts: tuple[float | None, ...]
    is_measured: bool

    def may_copy(self, other: "Sighting") -> bool:
        checksums = {sighting.id.partition("/")[0] for sighting in (self, other) if sighting.id}
        return self.source != other.source and len(checksums) < 2


class Seen:
    """The recordings so far."""

    def __init__(self) -> None:
        self._long: set[Hashable] = set()
        self._short: dict[Hashable, list[Sighting]] = {}
        self._by_sound: dict[str, list[tuple[str, Span]]] = {}

    def new_turns(self, sighting: Sighting, end: float | None) -> list[int]:
        """Return the places of the turns that were not seen before. `end` is when the last turn ends."""
        is_copy = self._enter_contents(sighting)
        if is_copy:
            return []
        if None in sighting.starts or not (sighting.id or sighting.is_measured):
            return list(range(len(sighting.contents)))
        # Tables that were joined may repeat a row.
        places = {turn: at for at, turn in enumerate(zip(sighting.starts, sighting.contents, strict=True))}
        covered = self._enter_stretch(sighting, end)
        return sorted(at for (start, _), at in places.items() if not _is_within(start or 0.0, covered))

    def _enter_contents(self, sighting: Sighting) -> bool:
        """Enter what a sighting's turns hold, and return whether it copies an earlier one."""
        if len(sighting.contents) >= _FEWEST_IN_A_COPY:
            is_copy = sighting.contents in self._long
            self._long.add(sighting.contents)
            return is_copy
        name = None if sighting.is_measured else sighting.name
        alike = self._short.setdefault((sighting.contents, sighting.starts, name), [])
        if any(sighting.may_copy(other) for other in alike):
            return True
        if not alike or sighting.id:
            alike.append(sighting)
        return False

    def _enter_stretch(self, sighting: Sighting, end: float | None) -> list[Span]:
        """Enter a sighting's stretch of its file, and return the stretches of that sound which were entered before."""
        if sighting.id is None or end is None:
            return []
        sound, _, channel = sighting.id.partition("/channel")
        entered = self._by_sound.setdefault(sound, [])
        # The mix holds every channel.
        covered = [span for other, span in entered if other == channel or not (other and channel)]
        entered.append((channel, Span(sighting.starts[0] or 0.0, end)))
        return covered


def _is_within(time: float, spans: list[Span]) -> bool:
    return any(span.start <= time < span.end for span in spans)
