"""manuscript.docx: the report's draft, with the tables and figures that it cites. The same report, the same bytes."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.parser import parse_xml
from jinja2 import Environment

from synthbn.files.bundled import templates
from synthbn.report.draft import Exhibit
from synthbn.report.page import Report
from synthbn.report.parts.summary import limits
from synthbn.report.subject import Subject
from synthbn.report.word.from_html import Line, SectionHtml, Table, fit_for_xml
from synthbn.report.word.layout import Columns, columns_of, extent_of

_DATE = datetime(2000, 1, 1)
_UNWANTED = ("thumbnail", "stylesWithEffects", "customXml")
"""Parts of python-docx's blank document."""


@dataclass(frozen=True)
class _Table:
    number: int
    table: Table
    columns: Columns
    legends: list[Line]


@dataclass(frozen=True)
class _Figure:
    number: int
    picture: str
    extent: tuple[int, int]
    legends: list[Line]


def manuscript_docx(subject: Subject, report: Report, pictures: Mapping[str, bytes]) -> bytes:
    """`pictures` are the report's figures as PNG."""
    document = docx.Document()
    markup = cache(lambda section: SectionHtml(report.sections.get(section, "")))
    tables: dict[Exhibit, _Table] = {}
    figures: dict[Exhibit, _Figure] = {}
    cited = (each for passage in report.draft.results for sentence in passage.sentences for each in sentence.exhibits)
    for exhibit in dict.fromkeys(cited):
        section, name = markup(exhibit.section), exhibit.figure
        if name in report.figures:
            part = Part(PackURI(f"/word/media/{name}.png"), CONTENT_TYPE.PNG, pictures[name], document.part.package)
            picture = document.part.relate_to(part, RELATIONSHIP_TYPE.IMAGE)
            extent = extent_of(report.figures[name][0])
            figures[exhibit] = _Figure(len(figures) + 1, picture, extent, section.legends("figure"))
        elif not name and (table := section.table(exhibit.nth)):
            tables[exhibit] = _Table(len(tables) + 1, table, columns_of(table), section.legends("table"))
    checklist = markup("tripod").table(0)
    values = {
        "subject": subject,
        "draft": report.draft,
        "limits": limits(subject),
        "tables": tables,
        "figures": figures,
        "checklist": checklist and _Table(0, checklist, columns_of(checklist), markup("tripod").legends("table")),
    }
    _fill(document.element, "document", values)
    _fill(document.styles.element, "styles", values)
    _fill(document.part.numbering_part.element, "numbering", values)
    _fill(document.settings.element, "settings", values)
    _fill(document.sections[0].header.part.element, "header", values)
    _fill(document.sections[0].footer.part.element, "footer", values)
    properties = document.core_properties
    properties.title = fit_for_xml(subject.network.title)[:255]
    properties.author = properties.comments = ""
    properties.created = properties.modified = _DATE
    return _saved(document)


@cache
def _environment() -> Environment:
    return templates("report/word", autoescape=True, lstrip_blocks=True)


def _fill(element: Any, template: str, values: Mapping[str, object]) -> None:
    """A whole part at once: the library's own calls for each cell would take longer than the rest of a build."""
    element[:] = parse_xml(fit_for_xml(_environment().get_template(f"{template}.xml").render(values)))


def _saved(document: Any) -> bytes:
    for links in (document.part.package.rels, document.part.rels):
        for key in [key for key, link in links.items() if link.reltype.endswith(_UNWANTED)]:
            del links[key]
    dated, undated = io.BytesIO(), io.BytesIO()
    document.save(dated)
    with ZipFile(dated) as source, ZipFile(undated, "w") as target:
        for name in source.namelist():
            entry = ZipInfo(name)
            entry.create_system = 0
            target.writestr(entry, source.read(name), None if name.endswith(".png") else ZIP_DEFLATED)
    return undated.getvalue()
