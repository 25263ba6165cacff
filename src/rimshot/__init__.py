"""Computational humor. Public names load on first use, so importing the package costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rimshot.analysis.adtree import ADTreeClassifier as ADTreeClassifier
    from rimshot.analysis.predict.predictor import LinePrediction as LinePrediction
    from rimshot.analysis.predict.predictor import predict_laughs as predict_laughs
    from rimshot.analysis.study.results import Study as Study
    from rimshot.analysis.study.run import study as study
    from rimshot.detection.detector import Detection as Detection
    from rimshot.detection.detector import detect as detect
    from rimshot.errors import RimshotError as RimshotError
    from rimshot.headlines.rating import Rating as Rating
    from rimshot.headlines.rating import rate as rate
    from rimshot.headlines.rewriter import Rewrite as Rewrite
    from rimshot.headlines.rewriter import Rewriting as Rewriting
    from rimshot.headlines.rewriter import rewrite as rewrite
    from rimshot.offline import download as download
    from rimshot.speech.follow import follow_jokes as follow_jokes
    from rimshot.speech.listen import listen as listen
    from rimshot.speech.results import Listening as Listening
    from rimshot.surveys.design import create_survey as create_survey
    from rimshot.surveys.exchange import export_survey as export_survey
    from rimshot.surveys.exchange import import_answers as import_answers
    from rimshot.surveys.raters import remove_raters as remove_raters
    from rimshot.surveys.raters import restore_raters as restore_raters
    from rimshot.surveys.raters import survey_raters as survey_raters
    from rimshot.surveys.ratings import analyse_ratings as analyse_ratings
    from rimshot.surveys.results import survey_results as survey_results
    from rimshot.surveys.store import survey_progress as survey_progress
    from rimshot.tables.frames import to_polars as to_polars
    from rimshot.training.run import evaluate as evaluate
    from rimshot.training.run import train as train
    from rimshot.web.app import serve as serve
    from rimshot.web.raters import serve_surveys as serve_surveys
    from rimshot.wordplay.ears import SoundAlike as SoundAlike
    from rimshot.wordplay.ears import sounds_like as sounds_like
    from rimshot.wordplay.knock.checker import KnockKnockCheck as KnockKnockCheck
    from rimshot.wordplay.knock.checker import check_knock_knock as check_knock_knock
    from rimshot.wordplay.knock.form import split_jokes as split_jokes
    from rimshot.wordplay.knock.teller import KnockKnockJoke as KnockKnockJoke
    from rimshot.wordplay.knock.teller import nearby_names as nearby_names
    from rimshot.wordplay.knock.teller import tell_knock_knock as tell_knock_knock
    from rimshot.wordplay.pun.checker import PunCheck as PunCheck
    from rimshot.wordplay.pun.checker import check_pun as check_pun
    from rimshot.wordplay.pun.teller import Pun as Pun
    from rimshot.wordplay.pun.teller import tell_pun as tell_pun

__version__ = "0.1.0"

_HOMES = {
    "ADTreeClassifier": "analysis.adtree",
    "Study": "analysis.study.results",
    "study": "analysis.study.run",
    "Detection": "detection.detector",
    "detect": "detection.detector",
    "LinePrediction": "analysis.predict.predictor",
    "predict_laughs": "analysis.predict.predictor",
    "Rating": "headlines.rating",
    "rate": "headlines.rating",
    "Rewrite": "headlines.rewriter",
    "Rewriting": "headlines.rewriter",
    "rewrite": "headlines.rewriter",
    "RimshotError": "errors",
    "serve": "web.app",
    "serve_surveys": "web.raters",
    "create_survey": "surveys.design",
    "survey_progress": "surveys.store",
    "survey_results": "surveys.results",
    "export_survey": "surveys.exchange",
    "import_answers": "surveys.exchange",
    "survey_raters": "surveys.raters",
    "remove_raters": "surveys.raters",
    "restore_raters": "surveys.raters",
    "analyse_ratings": "surveys.ratings",
    "to_polars": "tables.frames",
    "download": "offline",
    "evaluate": "training.run",
    "train": "training.run",
    "listen": "speech.listen",
    "Listening": "speech.results",
    "follow_jokes": "speech.follow",
    "KnockKnockCheck": "wordplay.knock.checker",
    "check_knock_knock": "wordplay.knock.checker",
    "KnockKnockJoke": "wordplay.knock.teller",
    "nearby_names": "wordplay.knock.teller",
    "tell_knock_knock": "wordplay.knock.teller",
    "split_jokes": "wordplay.knock.form",
    "PunCheck": "wordplay.pun.checker",
    "check_pun": "wordplay.pun.checker",
    "Pun": "wordplay.pun.teller",
    "tell_pun": "wordplay.pun.teller",
    "SoundAlike": "wordplay.ears",
    "sounds_like": "wordplay.ears",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'rimshot' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"rimshot.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
