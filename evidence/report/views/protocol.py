"""A registration as a document, a stopping rule's error rates, and deviations from a plan."""

from collections.abc import Mapping, Sequence
from typing import Any

from evidence.records.contents import Registered
from evidence.records.notation import number
from evidence.records.protocol import (
    RATES_REST_ON,
    STOPPING,
    Deviation,
    Protocol,
    because,
    in_words,
    smallest_size,
)
from evidence.records.shell import command_line
from evidence.report import parts
from evidence.report.blocks import Block, Bullets, Code, Heading, Paragraph, facts
from evidence.report.views.history import revised_view

_LABELS = {
    "model1": "Without the effect",
    "model2": "With the effect",
    "contrast": "Positive means",
    "where": "Rows kept",
    "missing": "Codes for missing",
    "subject": "Participant column",
    "within": "Within participants",
    "design": "Design",
    "direction": "Direction",
    "reverse": "Sign reversed",
    "fixed_size": "Effect held at",
    "by": "Site column",
}


def registered_view(registered: Registered) -> list[Block]:
    """The document where there is a plan to post, and otherwise just the entry."""
    protocol = registered.protocol
    if not (registered.entry and protocol.settings.keys() - {"planned_n"}):
        return revised_view(registered)
    words = ["evidence", "registration", protocol.effect, "--study", protocol.study]
    saving = command_line([*words, "--output", "registration.html"])
    return [
        *protocol_view(protocol),
        *parts.notes(*registered.remarks),
        Paragraph("To save this document for a registry:", command=saving),
    ]


def protocol_view(protocol: Protocol) -> list[Block]:
    settings = protocol.settings
    sites = settings.get("sites")
    when = "before the ledger held any of its results"
    if protocol.changes:
        when = "as a change to the plan, after results had come"
    elif not protocol.in_advance:
        when = "after results had come"
    blocks: list[Block] = [
        Heading(f"Registration of {protocol.study}", 1),
        Paragraph(
            f"This plan for “{protocol.effect}” was entered by {protocol.author} on "
            f"{protocol.at[:10]} at {protocol.at[11:16]} UTC, {when}.",
            "lead",
        ),
        facts(
            ("Effect", protocol.effect),
            ("Claim", protocol.description),
            ("Role", settings.get("role")),
            (
                "Planned n",
                settings.get("planned_n") and f"{settings['planned_n']:,} in all, after exclusions",
            ),
            ("Sites", ", ".join(sites) if isinstance(sites, list) else sites),
            ("Smallest size", smallest_size(settings)),
            ("Due", settings.get("due")),
            ("Notes", protocol.notes),
        ),
    ]
    if "model2" in settings:
        given = {"model1": "the mean alone", "where": "all"} | dict(settings)
        blocks += [
            Heading("Analysis"),
            facts(*((label, given.get(name)) for name, label in _LABELS.items())),
            Paragraph(
                "Rows that lack a value in the models are left out and counted. "
                + "Each site is analysed alone, and the sites are pooled with random effects. "
                * bool(sites or "by" in settings)
                + "Any other analysis is reported as a deviation, beside this one."
            ),
        ]
    if settings.keys() & set(STOPPING):
        blocks += [Heading("Stopping rule"), *_rule(protocol)]
    if protocol.changes:
        changes = [
            f"On {each.on}: {in_words(each.changed)}. {because(each.reason)}"
            for each in protocol.changes
        ]
        blocks += [Heading("Changes after results had come"), Bullets(changes)]
    copied = " The plan came by an import or a merge, and has another hash where it was made."
    return [
        *blocks,
        Heading("Proof"),
        Paragraph(
            f"The plan is in entry {protocol.entry} of the ledger. This hash covers that entry "
            "and all before it, and would differ if anything in them did. Once posted in a "
            "registry, it shows what had been fixed by that day." + copied * protocol.copied
        ),
        Code(protocol.hash),
        Paragraph("Anyone with the ledger can confirm it:"),
        Code(f"evidence check --hash {protocol.hash}"),
    ]


def _rule(protocol: Protocol) -> list[Block]:
    settings = protocol.settings
    size = smallest_size(settings, sign="±")
    limits = []
    if ratio := settings.get("stop_for"):
        limits.append(
            f"For an effect, when {size} is favoured {number(ratio)}:1 over no effect. This ratio "
            "is an e-value: the mean of the likelihood ratios for the two signs."
        )
    if ratio := settings.get("stop_against"):
        limits.append(
            f"Against, when no effect is favoured {number(ratio)}:1 over both signs of {size}."
        )
    if largest := settings.get("max_n"):
        limits.append(f"When {largest:,} participants have been analysed.")
    rates = error_rates(settings, exact="smallest" not in settings)
    provided = (
        " This holds however often the rule is checked, for normal scores and the registered "
        "analysis, with no result withheld; with covariates it is approximate. If effects vary "
        "between samples, either error can be more likely."
    )
    if rates and any(each.changed.keys() & RATES_REST_ON for each in protocol.changes):
        rates, provided = (
            "The rule was changed after results had come, so it has no error rates.",
            "",
        )
    return [
        Paragraph(
            "Data collection stops at the first of these, checked whenever results are logged:"
        ),
        Bullets(limits),
        *parts.notes(rates and rates + provided),
    ]


def error_rates(settings: Mapping[str, Any], *, exact: bool) -> str:
    bound = "at most" if exact else "at most about"
    rates = []
    if ratio := settings.get("stop_for"):
        rates.append(
            f"If there is no effect in any sample, the chance of ever stopping for one is {bound} "
            f"{100 / ratio:.3g}%."
        )
    if ratio := settings.get("stop_against"):
        rates.append(
            f"If every sample has an effect of {smallest_size(settings)} or more, in one "
            f"direction, the chance of ever stopping against it is {bound} {100 / ratio:.3g}%."
        )
    return " ".join(rates)


def deviations(found: Sequence[Deviation]) -> list[Block]:
    return [Heading("Deviations"), Bullets([each.sentence for each in found])] if found else []
