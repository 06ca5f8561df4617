"""The view of `report --since`."""

from collections import Counter

from evidence.records.notation import achieved, counted, listed, odds, reading_name
from evidence.records.since import Changes, EffectChange
from evidence.report import parts
from evidence.report.blocks import Block, Bullets, Heading, Paragraph, View, table
from evidence.report.views.report import ratio_key


def changes_view(changes: Changes) -> View:
    start = f"entry {changes.since}" if changes.since.isdecimal() else changes.since
    title = f"{changes.effect} since {start}" if changes.effect else f"Since {start}"
    turned = [
        "{}: from “{}” to “{}”. {}".format(each.effect, *_readings(each), each.sentence)
        for each in changes.effects
        if each.reading_changed
    ]
    blocks: list[Block] = [Paragraph(_lead(changes, len(turned)) + _drawer(changes), "lead")]
    if turned:
        blocks += [Heading("Readings that changed"), Bullets(turned)]
    if changes.effects:
        columns = [("Effect", "l"), ("k before", "r"), ("k now", "r")]
        columns += [("Evidence before", "r"), ("Evidence now", "r"), ("Reading now", "l")]
        rows = [_row(each) for each in changes.effects]
        ratios = ratio_key(sum(each.rivals + each.rivals_before for each in changes.effects))
        key = f"k counts samples. {ratios} Evidence is the adjusted Bayes factor"
        on_product = any(
            _on_product(each.log_bf_adjusted, each.log_lr)
            or _on_product(each.log_bf_adjusted_before, each.log_lr_before)
            for each in changes.effects
        )
        key += ", or where marked * the product." if on_product else "."
        if changes.unchanged:
            key += f" Unchanged: {counted(changes.unchanged, 'other effect')}."
        blocks += [Heading("Effects that moved"), table(columns, rows), Paragraph(key, "note")]
    if changes.results:
        columns = [("Change", "r"), ("Result", "r"), ("Effect", "l"), ("Study", "l"), ("Date", "r")]
        columns += [("n", "r"), ("Ratio", "r")]
        results = [
            (r.change, r.result, r.effect, r.study, r.date, r.n, odds(r.log_lr))
            for r in changes.results
        ]
        blocks += [Heading("Results"), table(columns, results)]
    if planned := changes.registrations:
        columns = [("Change", "l"), ("Effect", "l"), ("Study", "l"), ("n", "r"), ("Due", "r")]
        plans = [
            (r.change, r.effect, r.study, achieved(r.achieved_n, r.planned_n), r.due, r.reason)
            for r in planned
        ]
        blocks += [Heading("Registered studies"), table([*columns, ("Reason", "l")], plans)]
    return View(
        title=[Heading(title, 1)], body=blocks, provenance=[parts.provenance(changes.provenance)]
    )


def _lead(changes: Changes, turned: int) -> str:
    if not (changes.effects or changes.results):
        return "No result came in, and no reading changed."
    kinds = Counter(result.change for result in changes.results)
    studies = {result.study for result in changes.results if result.change == "added"}
    done = [
        f"{counted(count, 'result')} {kind}" for kind, count in kinds.items() if kind != "added"
    ]
    if studies:
        origin = counted(len(studies), "study", "studies")
        done.insert(0, f"{counted(kinds['added'], 'result')} added from {origin}")
    new = sum(each.reading_before is None for each in changes.effects)
    done += [counted(new, "new effect")] * (new > 0)
    readings = f"{counted(turned, 'reading')} changed." if turned else "No reading changed."
    return f"{listed(done)}. {readings}" if done else readings


def _drawer(changes: Changes) -> str:
    kinds = Counter(each.change for each in changes.registrations)
    counts = [
        f"{counted(count, 'plan')} changed"
        if kind == "plan changed"
        else f"{counted(count, 'study', 'studies')} {kind}"
        for kind, count in kinds.items()
    ]
    return f" {listed(counts)}." if counts else ""


def _row(each: EffectChange) -> tuple[str, ...]:
    before = (
        "new"
        if each.reading_before is None
        else _basis(each.log_bf_adjusted_before, each.log_lr_before)
    )
    counts = (f"{each.samples_before:,}", f"{each.samples:,}")
    return (
        each.effect,
        *counts,
        before,
        _basis(each.log_bf_adjusted, each.log_lr),
        _readings(each)[1],
    )


def _readings(each: EffectChange) -> tuple[str, str]:
    """Before and now. Rival models matter only to a reading that rests on the product."""
    return (
        reading_name(each.reading_before or "", each.rivals_before * (each.log_bf_before is None)),
        reading_name(each.reading, each.rivals * (each.log_bf is None)),
    )


def _basis(log_bf: float | None, log_lr: float | None) -> str:
    return f"{odds(log_lr)} *" if _on_product(log_bf, log_lr) else odds(log_bf)


def _on_product(log_bf: float | None, log_lr: float | None) -> bool:
    return log_bf is None and log_lr is not None
