"""Corrections, the file drawer, and the history of both."""

from typing import Annotated, Any

from evidence.cli.console import emit, ledger
from evidence.cli.options import (
    AnyEffect,
    AsOf,
    Db,
    EffectName,
    Json,
    Reason,
    Why,
    argument,
    option,
    pairs,
    switch,
    with_fields,
)
from evidence.records.fields import Group

What = Annotated[
    str | None,
    argument("RESULT|STUDY", "A result's number, a study's name or, with --study, an effect."),
]
OfStudy = Annotated[
    str | None, option("study", "NAME", "This study or, after an effect, its result for that.")
]
StudyName = Annotated[str, option("study", "NAME", "The study's name.")]


@with_fields(*Group)
def amend(
    what: What = None,
    *,
    reason: Why,
    rename: Annotated[str | None, option("rename", "NAME", "A new name for a study.")] = None,
    effect: Annotated[str | None, option("effect", "NAME", "Move a result to this effect.")] = None,
    fields: dict[str, Any],
    moderator: Annotated[
        list[str] | None, option("moderator", "NAME=VALUE", "Set a moderator. Repeatable.")
    ] = None,
    recompute: Annotated[
        bool, switch("recompute", "Work the stored numbers out again from the input.")
    ] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Correct a result or a study; the old values stay on record.

    Give only what changes. An empty value clears a field, and a whole new form replaces the
    numbers. After a result's number, --study and --effect move it; EFFECT --study NAME names a
    result as log does. Write '#3' for result 3 if a study is named 3.

    \b
    Example:
      evidence amend 3 --sd1 0.71 --reason "misread from table 2"
    """
    revised = ledger(db).amend(
        what,
        reason=reason,
        moderators=pairs("moderator", moderator),
        rename=rename,
        recompute=recompute,
        effect=effect,
        **fields,
    )
    emit(revised, as_json)


def retract(
    what: What = None, *, study: OfStudy = None, reason: Why, db: Db = None, as_json: Json = False
) -> None:
    """Stop a result or a study from counting; it stays on record.

    \b
    Example:
      evidence retract 3 --reason "the conditions were mislabelled"
    """
    emit(ledger(db).retract(what, study=study, reason=reason), as_json)


def restore(
    what: What = None, *, study: OfStudy = None, reason: Why, db: Db = None, as_json: Json = False
) -> None:
    """Let a retracted result or study count again.

    \b
    Example:
      evidence restore 3 --reason "the labels were right after all"
    """
    emit(ledger(db).restore(what, study=study, reason=reason), as_json)


def undo(
    entry: Annotated[str, argument("ENTRY", "The import's entry; evidence history lists them.")],
    reason: Why,
    changed: Annotated[
        str | None, option("changed", "keep|undo", "What to do with its results changed since.")
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Undo an import as a whole.

    What it added goes, and what it updated goes back. Effects and studies on which later work
    rests are kept.

    \b
    Example:
      evidence undo 7 --reason "the wrong sheet"
    """
    emit(ledger(db).undo(entry, reason=reason, changed=changed), as_json)


def history(
    effect: AnyEffect = None,
    study: Annotated[str | None, option("study", "NAME", "Only this study.")] = None,
    result: Annotated[str | None, option("result", "NUMBER", "Only this result.")] = None,
    entry: Annotated[str | None, option("entry", "NUMBER", "This entry, in full.")] = None,
    limit: Annotated[str | None, option("limit", "N", "Only the latest N entries.")] = None,
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Show what changed, from what to what, by whom, when and why.

    \b
    Example:
      evidence history brain-image
    """
    found = ledger(db).history(
        effect, study=study, result=result, entry=entry, limit=limit, as_of=as_of
    )
    emit(found, as_json)


@with_fields(Group.STUDY)
def register(
    effect: EffectName,
    *,
    study: StudyName,
    planned_n: Annotated[str | None, option("planned_n", "N", "The planned participants.")] = None,
    notes: Annotated[str | None, option("notes", "TEXT", "The plan, or a link to it.")] = None,
    fields: dict[str, Any],
    reason: Reason = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Announce a planned study, before it has results.

    Logging a result for it completes it. Registering it again changes the plan, or reopens it.

    \b
    Example:
      evidence register typeface --study "Exp 2" --planned-n 120
    """
    revised = ledger(db).register(
        effect, study=study, planned_n=planned_n, notes=notes, reason=reason, **fields
    )
    emit(revised, as_json)


def abandon(
    effect: EffectName, study: StudyName, reason: Why, db: Db = None, as_json: Json = False
) -> None:
    """Record that a planned study will give no result.

    \b
    Example:
      evidence abandon typeface --study "Exp 2" --reason "too few signed up"
    """
    emit(ledger(db).abandon(effect, study=study, reason=reason), as_json)


def drawer(
    effect: AnyEffect = None, as_of: AsOf = None, db: Db = None, as_json: Json = False
) -> None:
    """List the registered studies, and what became of each.

    \b
    Example:
      evidence drawer typeface
    """
    emit(ledger(db).drawer(effect, as_of=as_of), as_json)


COMMANDS = (amend, retract, restore, undo, history, register, abandon, drawer)
