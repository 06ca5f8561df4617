"""Forms that are open at once, sent twice, or older than the session."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import pytest

from evidence import Ledger
from tests.store.tools import MEANS, t_test

PASSWORD = "correct horse battery"
ROWS = b"effect,study,stat,design\ne,B,t(38) = 2,between\ne,C,t(38) = 3,between\n"


@pytest.fixture
def one(db, lab, serve):
    lab.log("e", study="A", **MEANS)
    return serve(db=db)


def at_once(*presses):
    start = threading.Barrier(len(presses))

    def press(visitor, button):
        start.wait()
        return visitor.press(button)

    with ThreadPoolExecutor(len(presses)) as pool:
        return list(pool.map(press, *zip(*presses, strict=True)))


def test_of_two_who_save_at_once_one_is_shown_the_others_number(db, lab, one, serve):
    people = {"mean1": one, "sd2": serve(db=db)}
    for field, visitor in people.items():
        visitor.open("/result/1/amend")
        visitor.press("Save the amendment", reason="r", **{field: 7})
    pages = at_once(*((visitor, "Save the amendment") for visitor in people.values()))
    [(_, saved), (refused, _)] = sorted(zip(pages, people, strict=True), key=lambda p: p[0].status)
    assert f"{saved} is now 7" in refused.text
    assert lab.show(1).input == MEANS | {saved: 7}
    assert "Open this form afresh" in refused.text


@pytest.mark.parametrize(
    ("address", "button", "typed"),
    [
        ("/result/1/amend", "Save the amendment", {"sd1": 3, "reason": "r"}),
        ("/study/amend?name=A", "Save", {"rename": "Z", "reason": "r"}),
        ("/effect/describe?name=e", "Save", {"rename": "f"}),
        ("/result/1/retract", "Retract", {"reason": "r"}),
        ("/upload", "Import", {}),
    ],
)
def test_a_form_sent_twice_gets_its_first_answer(lab, one, address, button, typed):
    one.open(address)
    if address == "/upload":
        one.press("Show the preview", file=("rows.csv", ROWS))
    elif "sd1" in typed:
        one.press(button, **typed)
    for control in one.page.controls:
        control[1] = typed.get(control[0], control[1])
    pages = [*at_once((copy(one), button), (copy(one), button)), one.press(button)]
    assert len({(page.url, page.text) for page in pages}) == 1
    assert "/done/" in pages[0].url
    assert lab.provenance().entry == 2


def test_a_form_follows_its_study_through_a_new_name(lab, one):
    one.open("/study/amend?name=A")
    lab.amend("A", rename="Old", reason="r")
    lab.log("e", study="A", **t_test(1))
    one.press("Save", lab="L", reason="r")
    assert (lab.show("Old").lab, lab.show("A").lab) == ("L", None)
    assert one.follow("See the study").url.endswith("name=Old")


def test_an_overtaken_upload_is_previewed_again(lab, one):
    lab.log("e", study="B", **t_test(2))
    one.open("/upload")
    one.press("Show the preview", file=("rows.csv", ROWS + b"e,A,t(38) = 1,between\n"))
    one.press("Check again", update="on")
    lab.amend(2, stat="t(38) = 2.5", reason="r")
    assert "Result 2 was amended" in one.press("Import").text
    assert lab.provenance().entry == 3
    assert "stat is t(38) = 2.5 in the ledger" in one.page.text.replace('"', "")
    assert "/done/" in one.press("Import").url
    assert lab.show(2).t == 2


def test_an_upload_asks_about_held_numbers_and_another_s_study(newcomer, ledger):
    colleague = Ledger(author="colleague")
    colleague.log("e", study="Lin 2014", **t_test(2))
    colleague.log("f", study="C", **t_test(1))
    newcomer.open("/upload")
    page = newcomer.press("Show the preview", file=("rows.csv", ROWS))
    assert 'those of result 1, of "Lin 2014"' in page.text
    assert '"C" that colleague entered' in page.text
    answers = {name: "same" for name, _ in page.controls if name.endswith(("twin", "join"))}
    newcomer.press("Check again", **answers)
    newcomer.press("Import")
    assert [result.study for result in ledger.list("e").results] == ["Lin 2014", "C"]


def test_logging_asks_about_someone_elses_study(newcomer, ledger):
    Ledger(author="colleague").log("e", study="A", **t_test(1))
    newcomer.open("/log")
    newcomer.press("Show the ratio", effect="f", study="A", **MEANS)
    assert "that colleague entered" in newcomer.press("Save to the ledger").text
    assert "It joins the study" in newcomer.press("Save to the ledger", join="on").text
    assert "Result 1, for e Result 2, for f" in newcomer.open("/study/retract?name=A").text
    newcomer.press("Retract", reason="r")
    assert ledger.show("A").retracted


def test_moving_a_result_asks_about_someone_elses_study(newcomer, ledger):
    Ledger(author="colleague").log("e", study="A", **t_test(1))
    ledger.log("f", study="B", **MEANS)
    newcomer.open("/result/2/amend")
    page = newcomer.press("Save the amendment", study="A", reason="r")
    assert ("that colleague entered" in page.text, ledger.show(2).study) == (True, "B")
    assert "It joins the study" in newcomer.press("Save the amendment", join="on").text
    assert ledger.show(2).study == "A"


@pytest.fixture
def member(sample, serve):
    visitor = serve(password=PASSWORD)
    visitor.open("/history")
    visitor.press("Sign in", password=PASSWORD)
    return visitor


def test_a_copy_of_the_cookie_is_useless_after_signing_out(member):
    cookie = member.client.get_cookie("evidence-8421")
    assert member.client.get("/").headers["Cache-Control"] == "no-store"
    member.press("Sign out")
    member.client.set_cookie(cookie.key, cookie.value)
    assert "/sign-in" in member.open("/").url


@pytest.mark.parametrize("address", ["/results.csv", "/upload/A_b", "/effect?name=%C3%A9%20x&a=b"])
def test_signing_in_returns_to_any_address(sample, serve, address):
    visitor = serve(password=PASSWORD)
    form = visitor.open(address)
    sent = {"token": form.value("token"), "password": PASSWORD}
    assert visitor.client.post(form.url, data=sent).location == address


def test_a_form_from_before_signing_out_blames_no_restart_and_asks_for_its_file(member):
    form = member.open("/upload")
    member.open("/history")
    member.press("Sign out")
    member.press("Sign in", password=PASSWORD)
    member.page = form
    page = member.press("Show the preview", file=("rows.csv", ROWS))
    assert re.search("you have signed out or in.*file has to be chosen again", page.text)
    assert "Check rows.csv" in member.press("Send it again", file=("rows.csv", ROWS)).text


def test_a_preview_from_before_a_restart_says_that_the_file_is_gone(visitor, serve):
    visitor.open("/upload")
    restarted = serve()
    restarted.page = visitor.press("Show the preview", file=("rows.csv", ROWS))
    assert re.search("been restarted.*no longer holds the file", restarted.press("Import").text)
