"""Where a report goes. It takes the place of no file that a person made or edited."""

import filecmp
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from rimshot.errors import RimshotError
from rimshot.reports.manifest import MANIFEST, EditedFile, Manifest
from rimshot.studies.results import TABLES
from rimshot.system import sole_writer

LATEX = "tables.tex"
FEATURES = "features.arff"

_TABLE_FILES = (*(f"{name}.csv" for name in TABLES), LATEX, FEATURES)
_OTHER_FORMATS = (".csv", ".json", ".jsonl", ".pdf", ".tex", ".txt", ".xlsx")
_SIGNATURE = re.compile(rb"rimshot:[^|\s]+\|iterations:\d+\|")


def page_path(output: Path) -> Path:
    return output if output.suffix.lower() in (".html", ".htm") else output / "study.html"


def tables_folder(page: Path) -> Path:
    return page.with_suffix(".tables")


@dataclass(frozen=True, slots=True)
class Destination:
    """`is_collected` says that the user named a folder, which keeps its earlier reports."""

    page: Path
    is_collected: bool

    @property
    def _folder(self) -> Path:
        return tables_folder(self.page)

    @property
    def _names(self) -> list[str]:
        """The report's files, as the manifest in its folder of tables knows them."""
        return [*_TABLE_FILES, f"../{self.page.name}"]

    def check(self) -> None:
        """Raise `EditedFile` if writing the report would cost someone's work."""
        if self._is_unrecorded_report():
            return
        if self.page.exists() and not self._folder.exists():
            raise EditedFile(self.page)
        try:
            Manifest(self._folder).check(self._names)
        except EditedFile as error:
            raise EditedFile(self.page if error.path.name == self.page.name else error.path) from None

    @contextmanager
    def replacing(self) -> Iterator[tuple[Path, dict[str, Path]]]:
        """Yield a draft's path for the page, and one for each file of its tables."""
        self.page.parent.mkdir(exist_ok=True)
        with sole_writer(self.page, *(self._folder / name for name in (*_TABLE_FILES, MANIFEST))):
            self.check()
            is_unrecorded = self._is_unrecorded_report()
            self._folder.mkdir(exist_ok=True)
            with Manifest(self._folder).replacing(self._names) as drafts:
                yield drafts[self._names[-1]], drafts
                if is_unrecorded or (self.is_collected and self._differs_from(drafts)):
                    self._set_aside()

    def _is_unrecorded_report(self) -> bool:
        """Tell whether a report is here without a manifest, so that nobody can say whether it was edited."""
        if (self._folder / MANIFEST).exists():
            return False
        signed = self.page if self.page.exists() else self._folder / LATEX
        return signed.is_file() and bool(_SIGNATURE.search(signed.read_bytes()))

    def _differs_from(self, drafts: Mapping[str, Path]) -> bool:
        present = [name for name in _TABLE_FILES if (self._folder / name).exists()]
        return not all(filecmp.cmp(self._folder / name, drafts[name], shallow=False) for name in present)

    def _set_aside(self) -> None:
        """Move the report that is here to the first free name with a number."""
        numbered = (self.page.with_stem(f"{self.page.stem}-{number}") for number in count(1))
        page = next(page for page in numbered if not (page.exists() or tables_folder(page).exists()))
        for name in _TABLE_FILES:
            if (self._folder / name).exists():
                tables_folder(page).mkdir(exist_ok=True)
                (self._folder / name).rename(tables_folder(page) / name)
        if self.page.exists():
            self.page.rename(page)


def checked_destination(output: Path, inputs: Sequence[Path]) -> Destination:
    """Refuse before any work is done what could not be written."""
    page = page_path(output)
    if page != output and output.suffix.lower() in _OTHER_FORMATS:
        raise RimshotError(f"{output} does not name a report. End it in .html, or name a folder.")
    if not output.parent.is_dir():
        raise RimshotError(f"The folder {output.parent} does not exist. Create it, or write elsewhere.")
    for folder in (page.parent, tables_folder(page)):
        if folder.exists() and not folder.is_dir():
            raise RimshotError(f"{folder} is a file. Choose another name for the report.")
    for path in (page, *(tables_folder(page) / name for name in _TABLE_FILES)):
        if path.exists() and (not path.is_file() or any(one.exists() and path.samefile(one) for one in inputs)):
            raise RimshotError(f"{path} is an input, or no ordinary file. Choose another name for the report.")
    destination = Destination(page, is_collected=page != output)
    destination.check()
    return destination
