"""A study in plain sentences: what it shows, and what it cannot."""

from collections.abc import Iterable, Iterator, Sequence

from rimshot.studies import paper
from rimshot.studies.effects import FEWEST_OF_A_CLASS, FEWEST_TURNS, is_enough
from rimshot.studies.results import ADJUSTED, ALPHA, CONTROLS, WHOLE_TURNS, Accuracy, Difference, Effect, Study
from rimshot.studies.speakers import POOLS
from rimshot.studies.study_data import StudyData

# What each feature is called in a sentence, and what it is when it rises and when it falls.
WORDS = {
    "f0_mean": ("mean pitch", "higher", "lower"),
    "f0_max": ("peak pitch", "higher", "lower"),
    "f0_min": ("lowest pitch", "higher", "lower"),
    "f0_range": ("pitch range", "wider", "narrower"),
    "f0_std": ("pitch variation", "greater", "smaller"),
    "rms_mean": ("mean energy", "higher", "lower"),
    "rms_max": ("peak energy", "higher", "lower"),
    "rms_min": ("lowest energy", "higher", "lower"),
    "rms_range": ("energy range", "wider", "narrower"),
    "rms_std": ("energy variation", "greater", "smaller"),
    "duration": ("duration", "longer", "shorter"),
    "internal_silence": ("internal silence", "greater", "smaller"),
    "tempo": ("tempo", "faster", "slower"),
    "words": ("length in words", "greater", "smaller"),
}
_SIZES = ((0.2, "very small"), (0.5, "small"), (0.8, "medium"), (float("inf"), "large"))
_FEW_RECORDINGS = 10


def _holds(row: Effect | Difference | Accuracy) -> bool:
    return row.p_holm is not None and row.p_holm < ALPHA


def _listed(names: Iterable[str], last: str = "and") -> str:
    *others, final = names
    return f"{', '.join(others)} {last} {final}" if others else final


def _named(features: Iterable[str], last: str = "and") -> str:
    return _listed((WORDS[feature][0] for feature in features), last)


def findings(study: Study, data: StudyData) -> tuple[str, ...]:
    """Only the within-speaker effects and the strict protocol count, after Holm's correction."""
    return (*_on_features(study.effects, data), *_on_differences(study, data), *_on_recognition(study.accuracy))


def _on_features(effects: Sequence[Effect], data: StudyData) -> Iterator[str]:
    """An effect counts if it holds both as it is and under its control."""
    found = {(effect.feature, effect.control): effect for effect in effects}
    shown = []
    fragile = []
    unshown = []
    for plain in (effect for effect in effects if effect.control == "none"):
        check = found.get((plain.feature, WHOLE_TURNS if plain.feature in data.boundary_features else ADJUSTED))
        if check and _holds(check) and _holds(plain) and check.d * plain.d > 0:
            shown.append(check)
        elif check and _holds(plain):
            fragile.append(plain.feature)
        elif check:
            unshown.append(plain.feature)
    yield from map(_sentence, sorted(shown, key=lambda effect: -abs(effect.d)))
    if fragile:
        yield f"The difference in {_named(fragile)} does not survive the controls for turn length and nearby laughs."
    if unshown:
        yield f"No difference between humorous and other turns was shown in {_named(unshown, 'or')}."


def _sentence(effect: Effect) -> str:
    name, more, less = WORDS[effect.feature]
    size = next(word for limit, word in _SIZES if round(abs(effect.d), 2) < limit)
    humor, other, differs = paper.MEANS["all"][effect.feature]
    agreement = "no difference"
    if differs:
        agreement = "the same" if (humor > other) == (effect.d > 0) else "the opposite"
    where = ", even where no laugh cut them" if effect.control == WHOLE_TURNS else ""
    return (
        f"Humorous turns have {more if effect.d > 0 else less} {name}{where}: "
        f"a {size} effect (d = {effect.d:.2f}, {effect.low:.2f} to {effect.high:.2f}). The paper found {agreement}."
    )


def _on_differences(study: Study, data: StudyData) -> Iterator[str]:
    unclear = []
    count = 0
    for factor in ("speaker", "gender"):
        tests = [row for row in study.differences if row.factor == factor and row.feature not in data.boundary_features]
        if differing := [row.feature for row in tests if _holds(row)]:
            yield f"The effect of humor on {_named(differing)} differs between {factor}s."
        elif tests:
            unclear.append(f"{factor}s")
            count = max(count, *(row.speakers for row in tests))
    if unclear:
        yield f"Among {count} speakers, no effect of humor was shown to differ between {_listed(unclear, 'or')}."


def _on_recognition(accuracy: Sequence[Accuracy]) -> Iterator[str]:
    strict = [row for row in accuracy if row.protocol == "strict" and row.group == "all"]
    rows = [row for row in strict if row.features not in CONTROLS]
    if not rows:
        return
    # The fullest group speaks for the rest, since the best of six would flatter.
    fullest = rows[-1]
    winners = [row.features for row in rows if _holds(row) and row.gain > 0]
    yield (
        f"On held-out speech, the tree with {fullest.features} features labels {fullest.accuracy:.1%} of turns "
        f"rightly, against {fullest.baseline:.1%} for always guessing the commoner class "
        f"({100 * fullest.gain:+.1f} points, {100 * fullest.low:+.1f} to {100 * fullest.high:+.1f}). "
        + (f"Groups that beat the baseline: {_listed(winners)}." if winners else "No group beats the baseline.")
        + ("" if fullest.auc is None else f" The tree ranks turns with an AUC of {fullest.auc:.2f}; chance is 0.5.")
    )
    for row in strict:
        if row.features in CONTROLS and _holds(row) and row.gain > 0:
            what = "Knowing only the speaker" if row.features == "speaker" else "Knowing only how long a turn is"
            yield f"{what} gives {row.accuracy:.1%}, so judge the other features against that too."


def notes(study: Study, data: StudyData) -> Iterator[str]:
    frame = data.frame
    humorous = int(frame.humorous.sum())
    has_laughs = frame[frame.recording_group >= 0].groupby("recording_group").humorous.any()
    if humorous in (0, len(frame)):
        yield (
            f"{'Every' if humorous else 'No'} turn is humorous, so nothing can be compared or concluded. "
            "A table needs both labels, and a transcript needs marks such as [laughter]."
        )
    elif not is_enough(frame.humorous):
        yield (
            f"Nothing can be concluded from {len(frame)} turns, {humorous} of them humorous: that takes {FEWEST_TURNS} "
            f"turns, with {FEWEST_OF_A_CLASS} of each class. The tables only describe them, and no classifier was run."
        )
    elif not has_laughs.all():
        silent = int((~has_laughs).sum())
        yield f"{silent} of {study.recording_count} recordings have no humorous turn. Are their laughs marked?"
    yield from _left_out(study, data)
    yield from _on_speakers(study, data)
    if study.accuracy and study.recording_count == 1:
        yield "There is one recording, so strict folds hold out stretches of it. Results may not carry to others."
    elif study.accuracy and study.recording_count < _FEW_RECORDINGS:
        yield f"With {study.recording_count} recordings, the intervals describe these, and may not carry to others."


def _left_out(study: Study, data: StudyData) -> Iterator[str]:
    frame = data.frame
    if not data.prosodic:
        yield (
            "There are no measures of audio, so pitch, energy, duration, silence and tempo were left out, with the "
            "groups that need them. Subtitle times are no substitute: a subtitle stays on screen through a laugh."
        )
    elif unmeasured := [name for name in WORDS if name not in (*data.features, "words")]:
        yield f"These turns have no measure of {_named(unmeasured, 'or')}."
    if not data.vocabulary:
        yield "There is no text, so the lexical features were left out."
    if constant := [name for name in data.features if frame[name].nunique() == 1]:
        yield f"Nothing can be concluded about {_named(constant, 'or')}, whose value never changes."
    if not is_enough(frame.humorous):
        return
    tested = {(effect.feature, effect.control) for effect in study.effects}
    untested = [
        name
        for name in data.features
        if name not in constant and (name, "none" if name in data.boundary_features else ADJUSTED) not in tested
    ]
    if untested:
        yield f"Nothing can be concluded about {_named(untested, 'or')}: too few turns can be compared."
    if any(_holds(effect) for effect in study.effects if effect.feature.startswith("rms")):
        yield "If the microphone hears the audience, a laugh that starts under a line adds to its energy."
    suspects = [name for name in data.boundary_features if (name, "none") in tested]
    if unchecked := [name for name in suspects if (name, WHOLE_TURNS) not in tested]:
        yield (
            f"Nothing is concluded about {_named(unchecked, 'or')}. A laugh can end a turn or prolong a subtitle, "
            "and these turns offer no measure that is free of that."
        )


def _on_speakers(study: Study, data: StudyData) -> Iterator[str]:
    main = [row for row in study.speakers if row.name not in POOLS]
    if len(study.speakers) == 1:
        only = {"GUEST": "Every speaker is under the guest share", "UNKNOWN": "No speaker is named"}
        yield f"{only.get(study.speakers[0].name, 'There is one speaker')}, so speakers and genders cannot be compared."
    elif not data.genders:
        yield "No main speaker has a gender, so the gender analysis was left out. A table of speakers can give them."
    else:
        if unknown := [row.name for row in main if not row.gender]:
            yield f"No gender was given for {_listed(unknown)}, who stayed out of the gender analysis."
        lone = [gender for gender in data.genders if sum(row.gender == gender for row in main) == 1]
        if len(data.genders) == 1:
            yield f"Only {data.genders[0]} speakers have a gender given, so genders cannot be compared."
        elif lone:
            yield (
                f"There is just one {_listed(lone, 'and one')} speaker, so gender and speaker are confounded: "
                "what the tables show for that gender is about one person."
            )
