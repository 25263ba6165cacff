"""Reading ELAN's own files (.eaf)."""

from collections import defaultdict
from pathlib import PureWindowsPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

import numpy as np

from rimshot.dialogue.events import Span
from rimshot.dialogue.recording_names import best_matches
from rimshot.dialogue.tiers import Tier
from rimshot.errors import RimshotError


def elan_tiers(text: str, source: str, recording: str | None) -> list[Tier]:
    """Return the tiers, on the clock of the `recording`."""
    document = fromstring(text.lstrip())
    elements = _parents_first(document.findall("TIER"))
    origin = _origin(document, source, recording)
    slots = _slot_times(document, elements, source)
    spans: dict[str, Span] = {}
    for tier in elements:
        for annotation in tier.iter("ALIGNABLE_ANNOTATION"):
            start, end = ((slots[slot] + origin) / 1000 for slot in _slots_of(annotation))
            spans[annotation.attrib["ANNOTATION_ID"]] = Span(start, end)
        spans |= _shared_spans(tier, spans)
    return [_tier(element, spans) for element in elements]


def _tier(element: Element, spans: dict[str, Span]) -> Tier:
    labels = [
        (spans[annotation.attrib["ANNOTATION_ID"]], annotation.findtext("ANNOTATION_VALUE", ""))
        for annotation in element.findall("ANNOTATION/*")
    ]
    return Tier(element.attrib["TIER_ID"], labels, element.get("PARTICIPANT") or None)


def _slots_of(annotation: Element) -> tuple[str, str]:
    return annotation.attrib["TIME_SLOT_REF1"], annotation.attrib["TIME_SLOT_REF2"]


def _parents_first(tiers: list[Element]) -> list[Element]:
    parents = {tier.get("TIER_ID"): tier.get("PARENT_REF") for tier in tiers}

    def depth(name: str | None) -> int:
        parent = parents.get(name)
        return 0 if parent is None else 1 + depth(parent)

    return sorted(tiers, key=lambda tier: depth(tier.get("TIER_ID")))


def _origin(document: Element, source: str, recording: str | None) -> float:
    """Return how many milliseconds into the recording the annotation's clock starts.

    Each linked file has its own. One that is not linked is taken for a copy of the first, ELAN's master.
    """
    origins = {
        unquote(media.get("MEDIA_URL") or media.get("RELATIVE_MEDIA_URL", "")): float(media.get("TIME_ORIGIN") or 0)
        for media in document.iterfind("HEADER/MEDIA_DESCRIPTOR")
    }
    matches = best_matches(origins, recording) or list(origins)[:1]
    if len({origins[name] for name in matches}) > 1:
        names = " and ".join(PureWindowsPath(name).name for name in matches)
        raise RimshotError(f"{source} gives {names} different offsets. Listen to one of those files, under its name.")
    return origins[matches[0]] if matches else 0.0


def _slot_times(document: Element, tiers: list[Element], source: str) -> dict[str, float]:
    """Return each slot's milliseconds. As in ELAN, unaligned slots divide the time between aligned ones evenly."""
    values = {slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE") for slot in document.iterfind("TIME_ORDER/TIME_SLOT")}
    times = {slot: float(value) for slot, value in values.items() if value}
    if values and not times:
        raise RimshotError(f"{source} has no annotation with a time. Align them with the recording in ELAN.")
    for tier in tiers:
        pairs = [_slots_of(annotation) for annotation in tier.iter("ALIGNABLE_ANNOTATION")]
        _time_subdivisions(dict(pairs), times)
        # What is left hangs on nothing in its tier, so only the order of all slots places it.
        loose = {slot for pair in pairs for slot in pair} - times.keys()
        if loose:
            places = {slot: place for place, slot in enumerate(values)}
            aligned = [slot for slot in values if slot in times]
            guesses = np.interp(range(len(values)), [places[s] for s in aligned], [times[s] for s in aligned])
            times |= {slot: float(guesses[places[slot]]) for slot in loose}
    return times


def _time_subdivisions(following: dict[str, str], times: dict[str, float]) -> None:
    """Add to `times` the slots that lie on a chain of annotations from one timed slot to another."""
    for first in [slot for slot in following if slot in times]:
        chain = [first]
        while chain[-1] in following and (len(chain) == 1 or chain[-1] not in times):
            chain.append(following.pop(chain[-1]))
        if len(chain) > 2 and chain[-1] in times:
            times.update(zip(chain, np.linspace(times[first], times[chain[-1]], len(chain)).tolist(), strict=True))


def _shared_spans(tier: Element, spans: dict[str, Span]) -> dict[str, Span]:
    """Annotations that have no times of their own share their parent's evenly."""
    subdivisions = defaultdict(list)
    for annotation in tier.iter("REF_ANNOTATION"):
        subdivisions[annotation.attrib["ANNOTATION_REF"]].append(annotation.attrib["ANNOTATION_ID"])
    shares: dict[str, Span] = {}
    for parent, names in subdivisions.items():
        edges = np.linspace(spans[parent].start, spans[parent].end, len(names) + 1).tolist()
        shares |= {name: Span(edges[at], edges[at + 1]) for at, name in enumerate(names)}
    return shares
