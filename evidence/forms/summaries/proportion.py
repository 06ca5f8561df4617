"""Events out of n in one group. It compares nothing, so it has an estimate but no ratio."""

from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given, UnusableError
from evidence.forms.sheet import Sheet
from evidence.records.metrics import PROPORTION
from evidence.stats.effect_sizes import logit_proportion


def _derive(given: Given) -> Derived:
    design = given.allow_designs("a single proportion", "one-sample")
    if given.has("direction"):
        raise UnusableError("direction", "A single proportion has no `direction`.")
    events, n = given["events"], given["n"]
    given.refuse(events > n, "events", "`events` cannot exceed `n`.")
    given.assume("A count is 0, so 0.5 was added to both for the logit.", events % n == 0)
    logit, variance = logit_proportion(events, n)
    about = {"design": design, "n": n, "participants": n}
    return about | {"metric": PROPORTION.key, "estimate": logit, "variance": variance}


def _explain(sheet: Sheet) -> None:
    events, n = sheet.given["events"], sheet.given["n"]
    empty = events % n == 0
    sheet.step("a", "{events}" + " + 0.5" * empty, events + 0.5 * empty)
    sheet.step("b", "{n} - {events}" + " + 0.5" * empty, n - events + 0.5 * empty)
    sheet.add("logit", sheet.sign + "ln({a} / {b})", "estimate")
    sheet.add("var", "1 / {a} + 1 / {b}", "variance")


FORM = Form(
    name="proportion",
    kind=Kind.COUNTS,
    required="events n",
    derive=_derive,
    explain=_explain,
    size_method="A proportion of 0 or 1 had 0.5 added to both of its counts.",
    examples={"Proportion": {"effect": "example rate", "events": 12, "n": 40}},
)
