"""The text functions of the API. A class's docstring is its description in OpenAPI, and its example warms its model."""

from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field
from starlette.exceptions import HTTPException

import rimshot
from rimshot.web.ask import Ask, Text
from rimshot.web.limits import BATCH_INVENTIONS, BATCH_TEXTS
from rimshot.web.settings import Settings

Texts = Text | Annotated[list[Text | None], Field(max_length=BATCH_TEXTS)]
Prompts = Text | Annotated[list[Text], Field(max_length=BATCH_INVENTIONS)]
Lines = Annotated[list[Text], Field(max_length=BATCH_TEXTS)]
Short = Annotated[str, Field(max_length=200)]
Words = Annotated[list[Short], Field(max_length=BATCH_TEXTS)]
Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Method = Literal["phonemes", "letters"]
Example = dict[str, Any]


class Detect(Ask):
    """Tell whether a text is a joke, given any title of the product that it is about: one for all, or one each."""

    path, returns, itemised, milliseconds = "/v1/detect", rimshot.Detection, ("text", "about"), 0.3
    example: ClassVar[Example] = {"text": "Does this make espresso?", "about": "Swiss Army knife"}

    text: Texts
    about: Texts | None = None
    fast: bool = False
    explain: bool = False
    false_alarms: Annotated[float, Field(gt=0, lt=1)] | None = None

    def answer(self, settings: Settings) -> Any:
        options = self.model_dump(exclude={*self.itemised})
        return rimshot.detect(self.text, self.about, model=settings.detectors, jobs=settings.jobs, **options)

    def effort(self) -> float:
        return 30 if self.explain else 1


class CheckKnockKnock(Ask):
    """Tell whether a text is a knock-knock joke, and why."""

    path, returns, itemised, milliseconds = "/v1/knock/check", rimshot.KnockKnockCheck, ("text",), 15
    example: ClassVar[Example] = {"text": "Knock knock. Who's there? Water. Water who? Water you doing tonight?"}

    text: Texts
    method: Method = "phonemes"

    def answer(self, settings: Settings) -> Any:
        return rimshot.check_knock_knock(self.text, method=self.method, model=settings.models.get("knock"))


class TellKnockKnock(Ask):
    """Invent knock-knock jokes that are fit for children: on a name, on a topic, or on anything."""

    path, returns, itemised, milliseconds = "/v1/knock/tell", list[rimshot.KnockKnockJoke], ("name",), 150
    example: ClassVar[Example] = {"name": "Olive", "n": 2}

    name: Prompts | None = None
    topic: Short | None = None
    n: Count = 1
    seed: Seed | None = None
    block: Words = Field(default_factory=list)

    def answer(self, settings: Settings) -> Any:
        options = self.model_dump(exclude={"name"})
        return self.each(partial(rimshot.tell_knock_knock, model=settings.models.get("knock"), **options))

    def effort(self) -> float:
        return min(self.n, 100) if self.name is None else 1


class CheckPun(Ask):
    """Find the pun in a sentence, and its two readings."""

    path, returns, itemised, milliseconds = "/v1/pun/check", rimshot.PunCheck, ("text",), 8
    example: ClassVar[Example] = {"text": "The baker quit because he didn't knead the money."}

    text: Texts

    def answer(self, settings: Settings) -> Any:
        return rimshot.check_pun(self.text, model=settings.models.get("pun"))


class TellPun(Ask):
    """Twist familiar phrases to hold a word."""

    path, returns, itemised, milliseconds = "/v1/pun/tell", list[rimshot.Pun], ("word",), 10
    example: ClassVar[Example] = {"word": "brie"}

    word: Prompts
    n: Count = 5

    def answer(self, settings: Settings) -> Any:
        return self.each(partial(rimshot.tell_pun, n=self.n, model=settings.models.get("knock")))


class SoundsLike(Ask):
    """List words and phrases that sound like a phrase."""

    path, returns, itemised, milliseconds = "/v1/sounds-like", list[rimshot.SoundAlike], ("phrase",), 10
    example: ClassVar[Example] = {"phrase": "ice cream"}

    phrase: Prompts
    n: Count = 10
    method: Method = "phonemes"

    def answer(self, settings: Settings) -> Any:
        return self.each(partial(rimshot.sounds_like, n=self.n, method=self.method, model=settings.models.get("knock")))


class RewriteHeadline(Ask):
    """Give funny rewrites of a headline. One about a tragedy is declined."""

    path, returns, itemised, milliseconds = "/v1/rewrite", rimshot.Rewriting, ("headline",), 40
    example: ClassVar[Example] = {"headline": "City council approves new budget for road repairs"}

    headline: Text | Annotated[list[Text | None], Field(max_length=BATCH_INVENTIONS)]
    n: Count = 5
    seed: Seed = 0
    replace: Short | None = None
    keep: Annotated[list[Short], Field(max_length=100)] = Field(default_factory=list)
    topic: Short | None = None
    method: Literal["learned", "random"] = "learned"
    allow_tragic: bool = False

    def answer(self, settings: Settings) -> Any:
        model = settings.models.get("seq2seq") or settings.models.get("rewrite")
        return rimshot.rewrite(self.headline, model=model, **self.model_dump(exclude={"headline"}))


class Rate(Ask):
    """Grade an edit of a headline from 0 to 3. The original is one for all edits, or one for each."""

    path, returns, itemised, milliseconds = "/v1/rate", rimshot.Rating, ("edited", "original"), 5
    example: ClassVar[Example] = {"original": "Mayor hires a lawyer", "edited": "Mayor hires a hamster"}

    original: Texts
    edited: Texts

    def answer(self, settings: Settings) -> Any:
        return rimshot.rate(self.original, self.edited, model=settings.models.get("rewrite"))


class Predict(Ask):
    """Give each line of a script its chance of a laugh. A script is a text or its lines; a batch is lists of lines."""

    path, returns, itemised, milliseconds = "/v1/predict", list[rimshot.LinePrediction], ("script",), 10
    example: ClassVar[Example] = {"script": ["Ada: Did you water my plants?", "Ben: Daily.", "Ada: They are plastic."]}

    script: Text | Lines | Annotated[list[Lines], Field(max_length=BATCH_INVENTIONS)]

    @property
    def batch(self) -> list[Any] | None:
        return (
            self.script if isinstance(self.script, list) and self.script and isinstance(self.script[0], list) else None
        )

    def answer(self, settings: Settings) -> Any:
        predict = partial(rimshot.predict_laughs, model=settings.models.get("predict"), jobs=settings.jobs)
        # Without a line end, the library would take a text for the name of a file.
        return self.each(lambda script: predict(f"{script}\n" if isinstance(script, str) else script))

    def costs(self) -> list[float]:
        scripts = self.batch or [self.script]
        lengths = [len(script.splitlines() if isinstance(script, str) else script) for script in scripts]
        if max(lengths) > BATCH_TEXTS:
            raise HTTPException(413, f"A script has over {BATCH_TEXTS:,} lines. Send it in parts.")
        return [self.milliseconds * length for length in lengths]


FUNCTIONS: tuple[type[Ask], ...] = (
    *(Detect, CheckKnockKnock, TellKnockKnock, CheckPun, TellPun, SoundsLike),
    *(RewriteHeadline, Rate, Predict),
)


def warm(settings: Settings) -> None:
    for function in FUNCTIONS:
        function(**function.example).answer(settings)
    # A text with no title has a model of its own.
    Detect(text="I used to be a banker but I lost interest.", explain=True).answer(settings)
