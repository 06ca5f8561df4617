"""What a reading page's address asks for, and what of that goes on to the next page."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from flask import Blueprint, request

from evidence.errors import EvidenceError
from evidence.ledger import Ledger
from evidence.options import Option
from evidence.records.fields import CORRECTIONS, DEFAULT_CORRECTION
from evidence.records.moments import entry_or_end
from evidence.records.notation import counted
from evidence.report.views.history import local_time
from evidence.web.controls import form_keywords, page_options
from evidence.web.site import as_of, reader

blueprint = Blueprint("scope", __name__)

SCOPE = page_options(Ledger.list)  # the correction, the filters and the entry
REPORT = page_options(Ledger.report, *SCOPE, "steps")
PRIOR = page_options(Ledger.replicate, *SCOPE)
META = page_options(Ledger.meta, *SCOPE)
PLAN = page_options(Ledger.plan, *SCOPE)
_ALL = SCOPE | REPORT | PRIOR | META | PLAN


@blueprint.app_template_global()
def chosen(**changes: object) -> dict[str, Any]:
    """The options in the address, which all of an effect's pages and files pass on."""
    texts = {name: "\n".join(request.args.getlist(name)) for name in _ALL}
    return {name: text for name, text in texts.items() if text.strip()} | changes


def asked(options: Mapping[str, Option]) -> dict[str, Any]:
    """These options as keywords of their method."""
    return form_keywords(options.values(), chosen())


@blueprint.app_template_global()
def correction() -> str | None:
    """The correction to pass on, if it is not the usual one."""
    given = request.args.get("correction")
    return given if given in CORRECTIONS and given != DEFAULT_CORRECTION else None


@blueprint.app_url_defaults
def _keep_correction(endpoint: str, values: dict[str, Any]) -> None:
    if "." in endpoint:  # a page, and not a stylesheet or an icon
        values.setdefault("correction", correction())


@blueprint.app_template_global()
def past() -> str | None:
    """Which state of the ledger `as_of` shows, and whether later entries can change that."""
    if not (given := as_of()):
        return None
    try:
        entry, end = reader().provenance(as_of=given).entry, entry_or_end(given)
    except EvidenceError:  # The page's own refusal says why.
        return None
    where = "before its first entry"
    if entry:
        where = f"at entry {entry}, made {local_time(reader().excerpt(entry, slice(0, 0)).at)[:16]}"
    if isinstance(end, datetime) and end > datetime.now(UTC):
        words = f"{given} is not over yet, so this is the ledger as it is now, {where}."
        return f"{words} Until then, new entries will change this page."
    when = where if isinstance(end, int) else f"at the end of {given}: {where}"
    since = counted(reader().provenance().entry - entry, "entry", "entries")
    words = f"This is the ledger as it stood {when}. It has had {since} since"
    return f"{words}, and this page will not change."
