"""The project's own training data, all model-written or model-labelled, in the files beside this one."""

from pathlib import Path

from rimshot.training.datasets.files import Record, read_records
from rimshot.training.datasets.samples import LabelledText, for_part, sample_of


def written_records(pattern: str, data: Path | None = None) -> list[Record]:
    """Return the rows of the files that match. A folder `written` among the data sets replaces the project's."""
    folder = Path(__file__).parent
    if data is not None and (data / "written").is_dir():
        folder = data / "written"
    paths = sorted(folder.glob(pattern)) or [folder / pattern]  # which is then reported as missing
    return [record for path in paths for record in read_records(path)]


def written(pattern: str, data: Path | None = None) -> list[LabelledText]:
    """Return the texts of the files that match, less any that a held-out part has too."""
    return for_part([sample_of(record) for record in written_records(pattern, data)], data, "train")


def written_questions(data: Path | None) -> list[LabelledText]:
    """Return product questions: jokes, and serious ones of the kinds that get mistaken for them."""
    return written("questions_*.tsv", data)


def written_catalogue(data: Path | None) -> list[LabelledText]:
    """Return serious questions that are `specific` to their kind of product, or `generic`."""
    return written("catalogue_*.tsv", data)


def written_messages(data: Path | None) -> list[LabelledText]:
    """Return quips, and sincere messages of the kinds that get mistaken for jokes."""
    return written("messages_*.tsv", data)


def understated_messages(data: Path | None) -> list[LabelledText]:
    """Return messages of pain told obliquely, and deadpan quips beside their sincere twins."""
    return written("understated_*.tsv", data)


def written_headlines(data: Path | None) -> list[LabelledText]:
    """Return headlines in the style of the wires, whose `kind` is harmless or a kind of tragedy."""
    return written("tragedy_headlines.tsv", data)
