"""The command that gives a document's numbers again."""

from evidence.records.fields import CORRECTIONS, DEFAULT_CORRECTION
from evidence.records.meta import Meta
from evidence.records.replication import Prior, Replication, Scoreboard
from evidence.records.report import LabReport, Report
from evidence.records.shell import effect_command
from evidence.records.since import Changes
from evidence.report.blocks import Block, Code, Heading, Paragraph

Subject = Report | LabReport | Changes | Meta | Replication | Scoreboard


def reproduction(subject: Subject) -> list[Block]:
    made = subject.provenance
    digest = f", whose hash is {made.hash}" if made.hash else ""
    return [
        Heading("How to reproduce this"),
        Paragraph(
            f"Made by evidence {made.version} with the {CORRECTIONS[made.correction]} correction, "
            f"from the ledger as it stood at entry {made.entry}{digest}. Whatever is added to the "
            "ledger later, this command gives the same numbers:"
        ),
        Code(command(subject)),
    ]


def command(subject: Subject) -> str:
    made, effect = subject.provenance, getattr(subject, "effect", None)
    name, *words = _own_words(subject)
    words += ["--as-of", str(made.entry)]
    words += ["--correction", made.correction] * (made.correction != DEFAULT_CORRECTION)
    words += [word for condition in made.where for word in ("--where", condition)]
    return effect_command(name, effect, words)


def _own_words(subject: Subject) -> list[str]:
    match subject:
        case Report():
            return ["report", *["--raw"] * bool(subject.raw)]
        case LabReport():
            return ["report", *["--steps"] * any(report.steps for report in subject.effects)]
        case Changes():
            return ["report", "--since", str(subject.since_entry)]
        case Meta():
            return ["meta", *_model_words(subject)]
        case Replication():
            return ["replicate", *_prior_words(subject.prior)]
        case Scoreboard():
            return ["replicate"]


def _model_words(meta: Meta) -> list[str]:
    asked = meta.asked
    words = ["--method", meta.method] * (meta.method != "reml")
    words += [f"--{meta.interval}"] * (meta.interval != "wald")
    words += ["--cluster", meta.cluster] if meta.cluster else []
    words += [] if meta.rho is None else ["--rho", str(meta.rho)]
    for name, is_factor in asked.moderators.items():
        words += ["--factor" if is_factor else "--moderator", name]
    words += [word for scale in asked.prior_scales for word in ("--prior-scale", str(scale))]
    return words + ["--together"] * asked.together + ["--raw"] * asked.raw


def _prior_words(prior: Prior) -> list[str]:
    if prior.stated is not None:
        return ["--prior" if prior.source == "raw" else "--prior-d", str(prior.stated)]
    return ["--against", prior.studies[0]] if prior.source == "study" else []
