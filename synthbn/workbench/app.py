"""The web application: its steps, what all pages share, and what is said when a request cannot be met."""

import io
from importlib import import_module
from inspect import getmembers, isfunction
from typing import Any

from flask import Flask, Request, Response, abort, g, make_response, render_template, request
from jinja2 import FileSystemLoader, StrictUndefined
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from synthbn.api.project.folder import check_has_outcome, revision, versions
from synthbn.files.bundled import TEMPLATES
from synthbn.files.limits import WORKBOOK_BYTES
from synthbn.model.problems import InputError, refusal
from synthbn.model.text import plural
from synthbn.report import wording
from synthbn.workbench import cards, common
from synthbn.workbench.bench import Bench, bench
from synthbn.workbench.pages import STEPS, seen
from synthbn.workbench.worker import Busy

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class _InMemory(Request):
    """By default a large upload goes to a temporary file, which is no place for patients."""

    def _get_file_stream(self, *_about: Any, **_named: Any) -> io.BytesIO:
        return io.BytesIO()


def make_app(state: Bench) -> Flask:
    app = Flask(__name__, static_folder=TEMPLATES / "workbench" / "static")
    app.request_class = _InMemory
    app.extensions["bench"] = state
    app.config.update(MAX_CONTENT_LENGTH=WORKBOOK_BYTES, MAX_FORM_MEMORY_SIZE=5_000_000, MAX_FORM_PARTS=20_000)
    # The report's templates come second, so that a page can use its macros.
    loader = FileSystemLoader([TEMPLATES / "workbench", TEMPLATES / "report"])
    app.jinja_options = {"loader": loader, "undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(dict(getmembers(wording, isfunction)), plural=plural, cards=cards.cards_of)
    app.jinja_env.globals.update(bench=state, STEPS=STEPS)
    app.register_blueprint(common.pages)
    for step in ("start", "cox", "articles", *STEPS):
        app.register_blueprint(import_module(f"synthbn.workbench.steps.{step}").pages)
    app.url_value_preprocessor(_take_version)
    app.url_defaults(lambda endpoint, values: _give_version(app, endpoint, values))
    app.before_request(_check_revision)
    app.after_request(_with_headers)
    app.register_error_handler(Busy, lambda busy: (render_template("busy.html", busy=busy), 202))
    app.register_error_handler(InputError, _refused)
    app.register_error_handler(RequestEntityTooLarge, _too_large)
    app.register_error_handler(HTTPException, lambda error: (render_template("lost.html", error=error), error.code))
    return app


def _take_version(_endpoint: str | None, values: dict[str, Any] | None) -> None:
    """A page of a version finds its model file in `g.model`."""
    g.revision, g.versions, g.model = revision(bench().folder), versions(bench().folder), None
    if values and "version" in values:
        g.model = g.versions.get(values.pop("version")) or abort(404)
        check_has_outcome(g.model)


def _give_version(app: Flask, endpoint: str, values: dict[str, Any]) -> None:
    if g.model and app.url_map.is_endpoint_expecting(endpoint, "version"):
        values.setdefault("version", g.model.stem)


def _check_revision() -> None:
    """Only the workbench's own script can send it, so this also keeps out another site's form."""
    if request.method == "POST" and request.endpoint != "common.cancel":
        bench().check_seen(seen())


def _with_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-store"  # a page may quote a patient's cell
    return response


def _refused(error: InputError) -> Response:
    is_stale = any(problem.code == "changed-elsewhere" for problem in error.problems)
    return make_response(render_template("refused.html", problems=error.problems), 409 if is_stale else 422)


def _too_large(_error: RequestEntityTooLarge) -> Response:
    message = f"This is more than the workbench takes at once, which is {WORKBOOK_BYTES // 1_000_000} MB."
    response = _refused(refusal("past-limit", message, fix="keep only the rows and columns that are needed."))
    response.status_code = 413
    return response
