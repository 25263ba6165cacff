"""The report's files: the page, and beside it the tables as CSV and LaTeX and the features as ARFF."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import astuple, fields
from itertools import pairwise
from math import isnan
from pathlib import Path

from rimshot.studies import report
from rimshot.studies.destination import FEATURES, LATEX, Destination
from rimshot.studies.recognition import FeatureMatrix
from rimshot.studies.results import TABLES, Study
from rimshot.studies.study_data import StudyData
from rimshot.tables.table import Row, Table
from rimshot.tables.write import write_table

FORMAT_VERSION = 1

_LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[*"},  # after a row's \\, these would be its options
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "η": r"$\eta$", "²": "$^2$", "−": "$-$", "–": "--"},
}


def write_report(destination: Destination, study: Study, data: StudyData) -> None:
    """No file is replaced until all are written."""
    text = report.page(study)
    with destination.replacing() as (page, drafts):
        page.write_text(text, "utf-8", "replace")
        for name, kind in TABLES.items():
            rows: list[Row] = [[*astuple(row), FORMAT_VERSION] for row in getattr(study, name)]
            columns = [*(column.name for column in fields(kind)), "format_version"]
            write_table(drafts[f"{name}.csv"], "csv", Table(name, columns, rows.__iter__, len(rows)), {}, rows)
        _write_lines(drafts[LATEX], _latex(study))
        _write_lines(drafts[FEATURES], _arff(data))


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(f"{line}\n" for line in lines)


def _latex(study: Study) -> Iterator[str]:
    def escaped(text: str) -> str:
        return "".join(_LATEX_ESCAPES.get(c, c if c.isprintable() else " ") for c in text)

    yield f"% {study.signature}\n% Needs \\usepackage{{booktabs,graphicx}}"
    for table in (table for tables in report.sections(study).values() for table in tables):
        head, *body = (" & ".join(map(escaped, row)) + r" \\" for row in (table.columns, *table.cells))
        yield from ("", r"\begin{table}[htbp]", r"\centering", rf"\caption{{{escaped(table.title)}}}")
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield from (rf"\begin{{tabular}}{{l{'r' * (len(table.columns) - 1)}}}", r"\toprule", head, r"\midrule", *body)
        yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table}")


def _arff(data: StudyData) -> Iterator[str]:
    """Yield Weka's sparse format, with the paper's features and the class last."""

    def quoted(name: str) -> str:
        return "'" + re.sub(r"[\\'%\n\r\t]", lambda found: "\\" + repr(found[0])[-2], name) + "'"

    features = FeatureMatrix.of(data, "all")
    *numeric, _ = features.names
    speakers = [quoted(name) for name in features.categories[len(numeric)]]
    yield f"@relation rimshot-study-{FORMAT_VERSION}"
    yield from (f"@attribute {quoted(name)} numeric" for name in numeric)
    yield from (f"@attribute Speaker {{{','.join(speakers)}}}", "@attribute class {non-humor,humor}", "@data")
    rows = features.matrix.tocsr()
    rows.sort_indices()
    for (first, stop), humorous in zip(pairwise(rows.indptr), data.frame.humorous, strict=True):
        *entries, (last, speaker) = zip(rows.indices[first:stop].tolist(), rows.data[first:stop].tolist(), strict=True)
        cells = [f"{at} {'?' if isnan(value) else str(value).removesuffix('.0')}" for at, value in entries]
        cells += [f"{last} {speakers[int(speaker) - 1]}", f"{last + 1} {'humor' if humorous else 'non-humor'}"]
        yield f"{{{','.join(cells)}}}"
