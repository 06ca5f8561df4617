"""The application: its pages, and what it shows when a request cannot be met."""

import re
import secrets
from importlib.resources import files

from flask import Flask, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from evidence.errors import SIGNS_OF_DAMAGE, EvidenceError, LedgerError, NotFoundError, RenamedError
from evidence.ledger import Ledger
from evidence.records.values import name_key
from evidence.report.documents import html
from evidence.report.figures import TITLES
from evidence.web import (
    amend,
    blocks,
    controls,
    done,
    downloads,
    drawer,
    effect,
    figures,
    guards,
    history,
    log,
    overview,
    results,
    scope,
    sign_in,
    upload,
)
from evidence.web.settings import MEGABYTE, Settings
from evidence.web.site import Site, site

_STYLESHEET = html.STYLESHEET + files(__package__).joinpath("pages.css").read_text("utf-8")
_NAMED_BY = {"effect": ("effect", "name"), "study": ("against", "study", "name")}
_EXPLANATIONS = {
    404: "There is no such page.",
    413: "That is more than these pages take, so nothing was saved. A file may be up to {} MB; "
    "whoever runs the server can allow more with --max-upload.",
    500: "That is a fault in evidence. The window in which the server runs has the details.",
}


def create_app(settings: Settings) -> Flask:
    ledger = Ledger(settings.db, read_only=True)
    ledger.provenance()  # A missing ledger is refused now, not on the first visit.
    app = Flask(__name__)
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),
        # Browsers share a host's cookies among all its ports.
        SESSION_COOKIE_NAME=f"evidence-{settings.port}",
        SESSION_COOKIE_SAMESITE="Lax",
        MAX_CONTENT_LENGTH=settings.upload_megabytes * MEGABYTE,
    )
    app.extensions["evidence"] = Site(settings, ledger)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    name = re.split(r"[/\\]", ledger.location.partition("?")[0])[-1]
    app.jinja_env.globals.update(settings=settings, ledger_name=name, figure_titles=TITLES)
    reading = (scope, overview, effect, results, history, figures, downloads)
    writing = (log, amend, drawer, upload, done)
    for module in (guards, blocks, controls, sign_in, *reading, *writing):
        app.register_blueprint(module.blueprint)
    app.add_url_rule("/pages.css", "stylesheet", _stylesheet)
    app.register_error_handler(EvidenceError, _refusal)
    app.register_error_handler(RenamedError, _to_new_name)
    app.register_error_handler(HTTPException, _http_error)
    for sign in SIGNS_OF_DAMAGE:
        app.register_error_handler(sign, _damage_or_fault)
    return app


def _stylesheet() -> ResponseReturnValue:
    response = Response(_STYLESHEET, mimetype="text/css")
    response.add_etag()
    return response.make_conditional(request)


def _refusal(error: EvidenceError) -> ResponseReturnValue:
    title, status = "That cannot be shown", 400
    if isinstance(error, NotFoundError):
        title, status = "Not found", 404
    elif isinstance(error, LedgerError):
        title, status = "The ledger cannot be used", 503
    return render_template("refusal.html", title=title, refusal=error), status


def _to_new_name(error: RenamedError) -> ResponseReturnValue:
    """An old address leads to the same page under the name that the effect or study has now."""
    for key in _NAMED_BY.get(error.noun, ()) if request.method == "GET" else ():
        if name_key(request.args.get(key, "")) == name_key(error.asked):
            return redirect(blocks.here(**{key: error.name}, renamed=error.asked))
    return _refusal(error)


def _damage_or_fault(error: Exception) -> ResponseReturnValue:
    try:
        site().ledger.refuse_if_damaged()
    except LedgerError as damage:
        return _refusal(damage)
    raise error


def _http_error(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    reason = _EXPLANATIONS.get(status, "").format(site().settings.upload_megabytes)
    title = "Too large" if status == 413 else error.name.capitalize()
    return render_template("refusal.html", title=title, refusal=reason or error.description), status
