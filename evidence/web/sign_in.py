"""Signing in, where the pages have a password."""

import re
import threading
import time
from collections import deque

from flask import Blueprint, current_app, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from evidence.web.guards import admitted, matches
from evidence.web.site import site

blueprint = Blueprint("sign_in", __name__)

GUESSES_A_MINUTE = 10


class Guesses:
    """The wrong passwords of the last minute, by the address that sent them."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, str | None]] = deque()
        self._lock = threading.Lock()

    def judge(self, address: str | None, correct: bool) -> bool | None:
        """Whether to let a visitor in; None, whatever the password, after too many wrong ones."""
        with self._lock:
            while self._recent and self._recent[0][0] < time.monotonic() - 60:
                self._recent.popleft()
            if sum(sender == address for _, sender in self._recent) >= GUESSES_A_MINUTE:
                return None
            if not correct:
                self._recent.append((time.monotonic(), address))
            return correct


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if not admitted():
        if request.method != "POST":
            return render_template("sign-in.html")
        correct = matches(request.form.get("password", ""), site().settings.password or "")
        guesses = current_app.extensions.setdefault("guesses", Guesses())
        if (verdict := guesses.judge(request.remote_addr, correct)) is None:
            wait = "There have been too many wrong passwords. Wait a minute and try again."
            return render_template("sign-in.html", refusal=wait), 429
        if not verdict:
            return render_template("sign-in.html", refusal="That is not the password."), 403
        session.clear()
        session["visit"] = site().visits.put(True)
    wanted = request.args.get("next", "")
    # Only to one of these pages: a browser takes "//host" and "/\host" for another site.
    local = re.fullmatch(r"/(?![/\\])[^\x00-\x20\x7f]*", wanted)
    return redirect(wanted if local else url_for("overview.effects"), 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    site().visits.drop(session.get("visit", ""))  # so that a copy of the cookie is of no use
    session.clear()
    return redirect(url_for("sign_in.sign_in"), 303)
