"""An effect's page."""

from typing import Any

from flask import Blueprint, render_template, request

from evidence.ledger import Ledger
from evidence.options import options_of
from evidence.records.fields import CORRECTIONS
from evidence.report import figures
from evidence.report.replication import replication_section
from evidence.report.views import view
from evidence.web.controls import form_keywords
from evidence.web.history import history_page
from evidence.web.site import reader

blueprint = Blueprint("effect", __name__)

_OPTIONS = options_of(Ledger.replicate)
_PRIORS = [_OPTIONS[name] for name in ("prior", "prior_d", "against")]


@blueprint.get("/effect")
def effect() -> str:
    name, asked = request.args.get("name", ""), request.args
    report = reader().report(
        name, **form_keywords([_OPTIONS["correction"], _OPTIONS["as_of"]], asked)
    )
    # Everything on the page is as of one entry, whoever writes meanwhile.
    same: dict[str, Any] = {"correction": report.correction, "as_of": report.provenance.entry}
    listing = reader().list(name, **same)
    prior = form_keywords(_PRIORS, asked)
    section = replication_section(reader(), name, same, prior)
    return render_template(
        "effect.html",
        report=report,
        view=view(report),
        same=same,
        corrections=CORRECTIONS,
        figures=figures.offered(report),
        replication=section.view,
        prior=prior if section.replication else {},
        refusal=section.error if prior else None,
        controls=[*_PRIORS, _OPTIONS["correction"]],
        typed=asked,
        results=view(listing) if listing.results else None,
        history=history_page(reader().history(name, as_of=same["as_of"])),
    )
