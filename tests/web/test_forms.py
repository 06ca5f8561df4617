import html

import pytest

from evidence.forms.catalogue import FORMS
from evidence.options import flag
from evidence.records.fields import Group, fields_of

MEANS = {"n1": 20, "mean1": 12, "sd1": 4, "n2": 20, "mean2": 9, "sd2": 4}
NUMBERS = {field.name for field in fields_of(Group.SUMMARY)}
EXAMPLES = {
    form.name: {name: row[name] for name in row.keys() & NUMBERS - form.implies.keys()}
    for form in FORMS
    for row in list(form.examples.values())[:1]
}


def choose(visitor, form):
    return visitor.press(form[0].upper() + form[1:])


@pytest.mark.parametrize("form", [form.name for form in FORMS])
def test_every_form_shows_its_ratio_and_then_saves_it(newcomer, ledger, run, form):
    numbers = EXAMPLES[form] | ({"design": "within"} if form == "paired means" else {})
    printed = run("calc", *(word for name in numbers for word in (flag(name), numbers[name])))
    newcomer.open("/log")
    choose(newcomer, form)
    preview = newcomer.press("Show the ratio", effect="e", study="s", **EXAMPLES[form])
    assert printed.splitlines()[0] in preview.text
    assert not ledger.claims()
    assert "Logged result 1" in newcomer.press("Save to the ledger").text
    assert (ledger.show(1).form, ledger.show(1).log_lr) == (form, ledger.calc(**numbers).log_lr)


def test_a_fault_is_named_and_all_that_was_typed_is_kept(newcomer):
    typed = MEANS | {"sd1": "4,2", "study": '"Exp" <1>', "notes": "a\nb", "role": "original"}
    newcomer.open("/log")
    page = newcomer.press("Show the ratio", moderator="age", moderator_value="21", **typed)
    assert (page.status, page.invalid) == (422, {"sd1"})
    assert 'SD 1 must be a number with a decimal point and no commas, but is "4,2"' in page.text
    assert {name: page.value(name) for name in typed} == {k: str(v) for k, v in typed.items()}
    assert page.value("moderator_value") == "21"


def test_numbers_changed_after_the_preview_are_previewed_again(newcomer, ledger):
    newcomer.open("/log")
    newcomer.press("Show the ratio", effect="e", study="s", **MEANS)
    assert "Not saved yet" in newcomer.press("Save to the ledger", mean1=13).text
    assert not ledger.claims()
    newcomer.press("Save to the ledger", author="Second coder")
    assert ledger.show(1).input["mean1"] == 13
    assert [entry.author for entry in ledger.history().entries] == ["Second coder"]


def test_another_forms_numbers_are_kept_but_not_saved(newcomer, ledger):
    newcomer.open("/log")
    newcomer.press("Correlation", effect="e", study="s", **MEANS)
    newcomer.press("Show the ratio", r=0.3, n=50)
    assert newcomer.page.value("mean1") == "12"
    newcomer.press("Save to the ledger")
    assert ledger.show(1).input == {"r": 0.3, "n": 50}


def test_a_misspelt_effect_is_noticed_before_saving(visitor):
    visitor.open("/log")
    assert (
        'Did you mean "typeface"' in visitor.press("Show the ratio", effect="typfase", **MEANS).text
    )


def test_a_clash_links_to_the_result_that_is_there(newcomer, ledger):
    ledger.log("e", study="s", **MEANS)
    newcomer.open("/log")
    newcomer.press("Show the ratio", effect="e", study="s", **MEANS | {"mean1": 1})
    page = newcomer.press("Save to the ledger")
    assert page.status == 422
    assert "/result/1" in dict(page.links).values()


def test_no_field_makes_the_server_read_a_path(newcomer, tmp_path):
    (tmp_path / "private.csv").write_text("secret,y\n1,2\n2,3\n3,5\n4,4\n")
    page = newcomer.open("/log")
    assert not {name for name, _ in page.controls} & {f.name for f in fields_of(Group.TABLE)}
    data = {"data": "private.csv", "model1": "y ~ 1", "model2": "y ~ secret"}
    response = newcomer.client.post("/log", data=data | {"token": page.value("token")})
    assert "There are no numbers" in html.unescape(response.text)


def test_amending_shows_the_new_ratio_first(newcomer, ledger):
    ledger.log("e", study="s", notes="a\nb", lab="L", moderators={"age": 21, "site": "x"}, **MEANS)
    newcomer.open("/result/1")
    newcomer.follow("Amend")
    page = newcomer.press(
        "Save the amendment", mean1=13, lab="", reason="typo", moderator=["age", ""],
        moderator_value=["22", ""],
    )  # fmt: skip
    assert "Not saved yet" in page.text
    assert ledger.provenance().entry == 1
    newcomer.press("Save the amendment")
    result = ledger.show(1)
    assert (result.input["mean1"], result.lab, result.notes) == (13, None, "a\nb")
    assert result.moderators == {"age": 22}
    assert "typo" in newcomer.open("/result/1").text


def test_amending_into_another_form(newcomer, ledger):
    ledger.log("e", study="s", **MEANS)
    newcomer.open("/result/1/amend")
    choose(newcomer, "published ratio")
    newcomer.press("Save the amendment", lr="3", reason="only the ratio is known")
    newcomer.press("Save the amendment")
    assert ledger.show(1).input == {"lr": "3"}


def test_an_untouched_form_changes_nothing(visitor, sample):
    sample.log(
        "t", study="s", means="1, 2.123456789012345, 4", sds="1, 1, 1", ns=9, contrast="-1, 0, 1"
    )
    sample.log("u", study="u", lr=3, notes="a\r\nb\rc", moderators={"task": "a\r\nb", "x": 1e-7})
    before = sample.provenance()
    for number in (1, 13, 40, 113, 114, 115):
        visitor.open(f"/result/{number}/amend")
        assert "Nothing has changed" in visitor.press("Save the amendment", reason="none").text
    assert sample.provenance() == before


def test_a_stale_form_does_not_revert_a_colleagues_change(newcomer, ledger):
    ledger.log("e", study="s", **MEANS)
    newcomer.open("/result/1/amend")
    ledger.amend(1, mean1=14, notes="checked", reason="first")
    newcomer.press("Save the amendment", role="original", reason="second")
    result = ledger.show(1)
    assert (result.input["mean1"], result.notes, result.role) == (14, "checked", "original")


def test_stale_numbers_are_not_saved_over_a_colleagues(newcomer, ledger):
    ledger.log("e", study="s", **MEANS)
    newcomer.open("/result/1/amend")
    newcomer.press("Save the amendment", sd1=5, reason="second")
    ledger.amend(1, mean1=14, reason="first")
    assert "mean1 is now 14, not 12" in newcomer.press("Save the amendment").text
    assert ledger.show(1).input == MEANS | {"mean1": 14}


@pytest.mark.parametrize(("page", "suffix"), [("/result/1", ""), ("/study?name=s", " the study")])
def test_retracting_needs_a_reason_and_can_be_reversed(newcomer, ledger, page, suffix):
    ledger.log("e", study="s", **MEANS)
    newcomer.open(page)
    newcomer.follow(f"Retract{suffix}")
    assert newcomer.press("Retract").status == 422
    newcomer.press("Retract", reason="a coding error")
    assert ledger.report("e").samples == 0
    assert "a coding error" in newcomer.open(page).text
    newcomer.follow(f"Restore{suffix}")
    newcomer.press("Restore", reason="it was sound")
    assert ledger.report("e").samples == 1


def test_a_study_named_like_a_number_is_not_taken_for_a_result(newcomer, ledger):
    ledger.log("e", study="2", **MEANS)
    ledger.log("e", study="other", **MEANS)
    assert newcomer.open("/study/retract?name=1").status == 404
    newcomer.open("/result/2/retract")
    newcomer.press("Retract", reason="r")
    assert [ledger.show(number).retracted for number in (1, 2)] == [False, True]


def test_renaming_a_study_and_an_effect(newcomer, ledger):
    ledger.log("e", study="s", **MEANS)
    newcomer.open("/study/amend?name=s")
    newcomer.press("Save", rename="Exp 1", date="2020", reason="its real name")
    assert newcomer.follow("See the study").status == 200
    newcomer.open("/effect/describe?name=e")
    newcomer.press("Save", rename="priming", smallest_d="0.2")
    assert "Smallest size d = 0.2" in newcomer.follow("See the effect's report").text
    result = ledger.show(1)
    assert (result.effect, result.study, result.date) == ("priming", "Exp 1", "2020")


def test_a_study_named_like_a_results_number_can_be_changed(newcomer, ledger):
    ledger.log("e", study="A", r=0.1, n=50)
    ledger.log("e", study="1", r=0.3, n=50)
    newcomer.open("/study/amend?name=1")
    newcomer.press("Save", lab="L", reason="known now")
    newcomer.open("/study/retract?name=1")
    newcomer.press("Retract", reason="a test")
    assert [(r.lab, r.retracted) for r in ledger.list().results] == [(None, False), ("L", True)]


def test_a_form_outlasts_a_restart_that_signs_out(serve, ledger):
    ledger.log("e", study="A", r=0.1, n=50)
    password = "long enough to do"
    before, after = serve(password=password), serve(password=password)
    before.open("/result/1/retract")
    after.page = before.press("Sign in", password=password)
    kept = after.press("Retract", reason="A long story", author="Coder")
    assert "evidence.db" not in kept.html
    after.press("Send it again")
    assert not ledger.show(1).retracted
    after.follow("sign in again, in another tab")
    after.press("Sign in", password=password)
    after.page = kept
    after.press("Send it again")
    after.press("Send it again")
    assert ledger.history().entries[-1].reason == "A long story"


def test_enter_does_what_the_main_button_does(newcomer, ledger):
    newcomer.open("/log")
    assert "Not saved yet" in newcomer.enter(effect="e", study="s", **MEANS).text
    assert "You changed the numbers" in newcomer.enter(mean1=13).text
    assert "Logged result 1" in newcomer.enter(author="Second coder").text
    newcomer.open("/result/1/amend")
    newcomer.enter(lab="Leiden", reason="was missing")
    assert ledger.show(1).lab == "Leiden"


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"date": "2013-02-31"}, "date"),
        ({"moderator": "age"}, "moderator"),
        ({"moderator_value": "21"}, "moderator"),
        ({"moderator": "lab", "moderator_value": "21"}, "moderator"),
    ],
)
def test_a_bad_description_does_not_pass_the_preview(newcomer, ledger, typed, field):
    ledger.log("e", study="held", **MEANS)
    for address in ("/log?effect=e&study=s", "/result/1/amend"):
        newcomer.open(address)
        page = newcomer.enter(**MEANS | {"mean1": 13}, **typed)
        assert page.status == 422
        assert f"<b>{field.capitalize()}</b>" in page.html
        assert "Not saved yet" not in page.text
