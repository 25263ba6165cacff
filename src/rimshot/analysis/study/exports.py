"""The report's files: the page, and beside it the tables as CSV and LaTeX and the features as ARFF."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import astuple, fields
from itertools import pairwise
from math import isnan
from pathlib import Path

from rimshot.analysis.study import report
from rimshot.analysis.study.recognition import Design
from rimshot.analysis.study.results import TABLES, Study
from rimshot.analysis.study.sample import Sample
from rimshot.errors import RimshotError
from rimshot.system import staged
from rimshot.tables.table import Row, Table
from rimshot.tables.write import write_table

FORMAT_VERSION = 1

_FILES = (*(f"{name}.csv" for name in TABLES), "tables.tex", "features.arff")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[*"},  # after a row's \\, these would be its options
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "η": r"$\eta$", "²": "$^2$", "−": "$-$", "–": "--"},
}


def page_path(output: Path) -> Path:
    return output if output.suffix.lower() in (".html", ".htm") else output / "study.html"


def tables_folder(page: Path) -> Path:
    return page.with_suffix(".tables")


def checked_report(output: Path, inputs: Sequence[Path]) -> Path:
    """Return the page's path, refusing before any work is done what could not be written."""
    page = page_path(output)
    if page != output and output.suffix.lower() in (".csv", ".json", ".jsonl", ".pdf", ".tex", ".txt", ".xlsx"):
        raise RimshotError(f"{output} does not name a report. End it in .html, or name a folder.")
    if not output.parent.is_dir():
        raise RimshotError(f"The folder {output.parent} does not exist. Create it, or write elsewhere.")
    for folder in (page.parent, tables_folder(page)):
        if folder.exists() and not folder.is_dir():
            raise RimshotError(f"{folder} is a file. Choose another name for the report.")
    for path in (page, *(tables_folder(page) / name for name in _FILES)):
        if path.exists() and (not path.is_file() or any(one.exists() and path.samefile(one) for one in inputs)):
            raise RimshotError(f"{path} is an input, or no ordinary file. Choose another name for the report.")
    return page


def write_report(page: Path, study: Study, sample: Sample) -> None:
    """No file lands until all are written."""
    text, folder = report.page(study), tables_folder(page)
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as landing:
        landing.enter_context(staged(page)).write_text(text, "utf-8", "replace")
        drafts = {name: landing.enter_context(staged(folder / name)) for name in _FILES}
        for name, kind in TABLES.items():
            rows: list[Row] = [[*astuple(row), FORMAT_VERSION] for row in getattr(study, name)]
            columns = [*(column.name for column in fields(kind)), "format_version"]
            write_table(drafts[f"{name}.csv"], "csv", Table(name, columns, rows.__iter__, len(rows)), {}, rows)
        for name, lines in (("tables.tex", _latex(study)), ("features.arff", _arff(sample))):
            with drafts[name].open("w", encoding="utf-8", errors="replace") as file:
                file.writelines(f"{line}\n" for line in lines)


def _latex(study: Study) -> Iterator[str]:
    def escaped(text: str) -> str:
        return "".join(_LATEX.get(c, c if c.isprintable() else " ") for c in text)

    yield f"% {study.signature}\n% Needs \\usepackage{{booktabs,graphicx}}"
    for table in (table for tables in report.sections(study).values() for table in tables):
        head, *body = (" & ".join(map(escaped, row)) + r" \\" for row in (table.columns, *table.cells))
        yield from ("", r"\begin{table}[htbp]", r"\centering", rf"\caption{{{escaped(table.title)}}}")
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield from (rf"\begin{{tabular}}{{l{'r' * (len(table.columns) - 1)}}}", r"\toprule", head, r"\midrule", *body)
        yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table}")


def _arff(sample: Sample) -> Iterator[str]:
    """Yield Weka's sparse format, with the paper's features and the class last."""

    def quoted(name: str) -> str:
        return "'" + re.sub(r"[\\'%\n\r\t]", lambda found: "\\" + repr(found[0])[-2], name) + "'"

    design = Design.of(sample, "all")
    *numeric, _ = design.names
    speakers = [quoted(name) for name in design.categories[len(numeric)]]
    yield f"@relation rimshot-study-{FORMAT_VERSION}"
    yield from (f"@attribute {quoted(name)} numeric" for name in numeric)
    yield from (f"@attribute Speaker {{{','.join(speakers)}}}", "@attribute class {non-humor,humor}", "@data")
    rows = design.matrix.tocsr()
    rows.sort_indices()
    for (first, stop), humorous in zip(pairwise(rows.indptr), sample.frame.humorous, strict=True):
        *entries, (last, speaker) = zip(rows.indices[first:stop].tolist(), rows.data[first:stop].tolist(), strict=True)
        cells = [f"{at} {'?' if isnan(value) else str(value).removesuffix('.0')}" for at, value in entries]
        cells += [f"{last} {speakers[int(speaker) - 1]}", f"{last + 1} {'humor' if humorous else 'non-humor'}"]
        yield f"{{{','.join(cells)}}}"
