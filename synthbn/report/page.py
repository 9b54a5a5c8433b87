"""A report: one HTML file that needs nothing beside it and makes no request, with its figures and tables."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib import import_module
from inspect import getmembers, isfunction

from jinja2 import Environment
from markupsafe import Markup
from matplotlib.figure import Figure

from synthbn.evidence.row_numbers import has_several_files
from synthbn.files.bundled import TEMPLATES, templates
from synthbn.inference.cases import standard_scenarios
from synthbn.model.network import Network
from synthbn.model.scenario import Scenario
from synthbn.model.text import plural
from synthbn.model.version import __version__
from synthbn.report import wording
from synthbn.report.draft import Draft
from synthbn.report.figures import svg
from synthbn.report.parts.manuscript import draft
from synthbn.report.subject import Subject
from synthbn.report.tables import Rows

PARTS = {
    "summary": "In plain words",
    "calculator": "Calculator",
    "learning": "What was learned",
    "validation": "Validation",
    "evidence": "Evidence",
    "firmness": "How firm it is",
    "manuscript": "For the manuscript",
    "appendix": "Tables and notes",
}


@dataclass(frozen=True, eq=False)
class Report:
    """Each figure comes with its SVG. `sections` holds each one's HTML, by its name."""

    html: str
    figures: dict[str, tuple[Figure, str]]
    tables: dict[str, Rows]
    sections: dict[str, Markup]
    draft: Draft


def make_report(subject: Subject, parts: Sequence[str] = tuple(PARTS)) -> Report:
    by_part = {name: list(import_module(f"synthbn.report.parts.{name}").sections(subject)) for name in parts}
    sections = [section for each in by_part.values() for section in each]
    figures = {name: (figure, svg(figure)) for section in sections for name, figure in section.figures.items()}
    plots = {
        name: f"data:image/svg+xml;base64,{b64encode(text.encode()).decode()}" for name, (_, text) in figures.items()
    }
    network, environment = subject.network, _environment()

    evidence = network.evidence
    places = [f.place for f in evidence.findings] + [row.place for row in evidence.left_out] if evidence else []
    with_files = has_several_files(places)

    text = draft(subject, sections) if "manuscript" in parts else Draft((), (), ())
    shared = {"subject": subject, "network": network, "plots": plots, "sections": sections, "draft": text}
    html = {
        section.name: Markup(
            environment.get_template(f"{part}/{section.name}.html").render(
                {**shared, **section.values}, with_files=with_files
            )
        )
        for part, each in by_part.items()
        for section in each
    }
    scripts = dict.fromkeys(name for section in sections for name in section.scripts)
    page = environment.get_template("page.html").render(
        version=__version__,
        network=network,
        headings=PARTS,
        parts={name: each for name, each in by_part.items() if each},
        html=html,
        scripts=[(TEMPLATES / "report" / name).read_text(encoding="utf-8") for name in scripts],
    )
    tables = {name: rows for section in sections for name, rows in section.tables.items() if rows}
    return Report(page, figures, tables, html, text)


def _sha256(text: str) -> str:
    return b64encode(sha256(text.encode()).digest()).decode()


@cache
def _environment() -> Environment:
    environment = templates("report", autoescape=True, lstrip_blocks=True)
    # Every public function of `wording` is a filter.
    filters = dict(getmembers(wording, isfunction))
    environment.filters.update(filters | {"plural": plural, "sha256": _sha256})
    return environment


def calculator_page(network: Network, scenarios: Sequence[Scenario] | None = None) -> str:
    """One HTML file, with none of the evidence. `scenarios` are the standard ones, if they are already at hand."""
    scenarios = standard_scenarios(network) if scenarios is None else scenarios
    return make_report(Subject((network,), tuple(scenarios)), parts=["calculator"]).html
