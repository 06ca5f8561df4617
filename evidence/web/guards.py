"""What every request must pass, and what every response carries."""

import re
import secrets
from urllib.parse import urlsplit

from flask import (
    Blueprint,
    Response,
    abort,
    g,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue

from evidence.errors import StaleError
from evidence.web.site import refuse_if_read_only, seen, site

blueprint = Blueprint("guards", __name__)

_SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}
# These take a form and leave the ledger alone. Any other page that takes one counts as writing.
_HARMLESS = ("sign_in.sign_in", "sign_in.sign_out")
_ASSETS = ("static", "stylesheet")
_PUBLIC = (*_ASSETS, "sign_in.sign_in")
_FORWARDING = re.compile(r"forwarded|^via$|-(real|client|connecting)-ip$", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


@blueprint.before_app_request
def _check_host() -> ResponseReturnValue | None:
    if site().settings.answers_to(_host_name(f"//{request.host}")):
        return None
    # Not a page: whoever uses a wrong name is to learn nothing, not even the ledger's name.
    advice = "This server does not answer to that name. To allow it, start it with --allow-host."
    return Response(advice, 400, mimetype="text/plain")


@blueprint.before_app_request
def _check_proxy() -> ResponseReturnValue | None:
    """Only loopback keeps pages with no password private, and a proxy makes everyone loopback."""
    if site().settings.password is not None or not _is_forwarded():
        return None
    advice = (
        "This request came through a proxy, so the pages need a password. Start the server with "
        "EVIDENCE_PASSWORD or --token, and give the proxy's name to --allow-host."
    )
    return Response(advice, 403, mimetype="text/plain")


def _is_forwarded() -> bool:
    # No browser speaks HTTP/1.0, but nginx does, and by default it adds no header.
    is_old = request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
    return is_old or any(_FORWARDING.search(name) for name, _ in request.headers)


@blueprint.before_app_request
def _check_visitor() -> ResponseReturnValue | None:
    if admitted() or request.endpoint in _PUBLIC:
        return None
    if request.method == "POST" and _writes() and _same_origin():
        return _ask_to_resend()
    wanted = request.full_path.removesuffix("?") if request.method == "GET" else None
    return redirect(url_for("sign_in.sign_in", next=wanted), 303)


@blueprint.before_app_request
def _check_read_only() -> None:
    if _writes():
        refuse_if_read_only()


def _writes() -> bool:
    """Whether the page may change the ledger, or is the form that leads to a change."""
    methods = (request.url_rule and request.url_rule.methods) or {request.method}
    return not methods <= _SAFE_METHODS and request.endpoint not in _HARMLESS


@blueprint.before_app_request
def _check_form() -> ResponseReturnValue | None:
    if request.method in _SAFE_METHODS:
        return None
    same_origin = _same_origin()
    if same_origin is not False and matches(request.form.get("token", ""), form_token()):
        return None
    if not same_origin:
        abort(403, "That form did not come from these pages, so nothing was saved.")
    # The browser vouches for the form, which is from an earlier session.
    return _ask_to_resend() if _writes() else None


def _ask_to_resend() -> ResponseReturnValue:
    restarted = not request.form.get("token", "").startswith(site().run)
    return render_template("resend.html", restarted=restarted), 403


@blueprint.before_app_request
def _note_the_entry() -> None:
    """Before the page reads anything, so that its form never claims to have seen more."""
    if _writes():
        seen()


@blueprint.after_app_request
def _add_headers(response: Response) -> Response:
    if site().settings.password and request.endpoint not in _ASSETS:
        response.headers["Cache-Control"] = "no-store"  # or Back would show it after signing out
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


@blueprint.app_template_global()
def admitted() -> bool:
    return site().settings.password is None or bool(site().visits.get(session.get("visit", "")))


@blueprint.app_template_global()
def form_token() -> str:
    return str(session.setdefault("token", site().run + secrets.token_urlsafe(32)))


@blueprint.app_template_global()
def form_marks() -> dict[str, object]:
    """The hidden fields of a form. One that can write has the entry seen, and a mark of its own."""
    marks = {"seen": g.seen, "once": secrets.token_urlsafe(16)} if "seen" in g else {}
    return {"token": form_token(), **marks}


@blueprint.app_template_test()
def overtaken(refusal: object) -> bool:
    """Whether the form is out of date, and would be refused again."""
    return isinstance(refusal, StaleError) and request.form.get("seen") == str(seen())


def matches(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def _same_origin() -> bool | None:
    """Whether the browser says that the request comes from these pages; None if it is silent."""
    if fetched := request.headers.get("Sec-Fetch-Site"):
        return fetched == "same-origin"
    if (origin := request.origin) is None:
        return None
    proxied = _host_name(origin) in map(str.lower, site().settings.names)
    return proxied or origin.partition("://")[2] == request.host


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
