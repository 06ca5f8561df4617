"""An effect's pages: the options that they take and pass on, and their addresses."""

from datetime import date, timedelta
from urllib.parse import parse_qs, quote, urlsplit
from xml.etree import ElementTree

import pytest

from evidence import Ledger
from evidence.report.figures.charts import HIGHLIGHT
from evidence.web import scope
from evidence.web.controls import page_options
from tests.web.test_pages import many

MALES = "name=red-attraction-males"


def words_of(visitor, address):
    return " ".join(ElementTree.fromstring(visitor.client.get(address).data).itertext())


def test_meta_takes_moderators_clusters_and_filters(visitor, run):
    page = visitor.open(f"/effect/meta?{MALES}&moderator=preregistered&from_date=2012&method=dl")
    options = "--moderator preregistered --from-date 2012 --method dl"
    assert run.json(f"meta red-attraction-males {options}")["sentence"] in page.text
    assert run.json("meta red-attraction-males")["sentence"] not in page.text
    drawn = words_of(visitor, page.images[-1])
    assert "by preregistered" in drawn
    assert "date>=2012" in drawn
    assert "Forest plot by preregistered" in visitor.open(page.links[-2][1]).text
    assert "/effect/meta?" in visitor.follow("Back to red-attraction-males").url
    assert visitor.page.value("moderator") == "preregistered"


def test_plan_says_what_the_command_says(visitor, run):
    page = visitor.open("/effect/plan?name=brain-image&d=0.2&n=300")
    assert run.json("plan brain-image --d 0.2 --n 300")["sentence"] in page.text


def test_the_filters_reach_the_report_its_figures_and_the_other_pages(visitor, sample):
    page = visitor.open("/effect?name=brain-image&role=replication")
    assert sample.report("brain-image", where="role=replication").sentence in page.text
    assert all("role=replication" in words_of(visitor, image) for image in page.images)
    meta = sample.meta("brain-image", where="role=replication")
    assert meta.sentence in visitor.follow("Meta-analysis").text


@pytest.mark.parametrize(
    ("address", "field", "words"),
    [
        (f"/effect/meta?{MALES}&rho=2&robust=on", "rho", "2"),
        (f"/effect/plan?{MALES}&probability=most", "probability", "most"),
        (f"/effect?{MALES}&where=nonsense", "where", "nonsense"),
        (f"/effect/downloads?{MALES}&as_of=yesterday", "as_of", "yesterday"),
    ],
)
def test_a_bad_option_is_refused_beside_its_form(visitor, address, field, words):
    page = visitor.open(address)
    assert page.status == 400
    assert 'role="alert"' in page.html
    assert f'id="{field}"' in page.html
    assert page.value(field) == words


def test_no_page_offers_or_obeys_an_option_that_names_a_file(visitor, tmp_path):
    for method in (Ledger.import_, Ledger.export, Ledger.backup, Ledger.copy, Ledger.log):
        assert not page_options(method).keys() & {"output", "recipe", "to", "data", "anova"}
    assert not {"output", "db"} & (scope.META | scope.PLAN | scope.PRIOR | scope.REPORT).keys()
    for address in ("/results.csv", "/meta.R", "/figure/trail/svg"):
        response = visitor.client.get(f"{address}?effect=brain-image&output={tmp_path}/out.csv")
        assert response.status_code == 200
    assert not (tmp_path / "out.csv").exists()


def test_the_correction_is_kept_from_page_to_page(visitor, sample):
    visitor.open("/effect?name=typeface&correction=bic")
    assert "BIC correction" in visitor.follow("Effects").text
    assert "BIC correction" in visitor.follow("brain-image").text
    visitor.follow("Log a study")
    visitor.press("Show the ratio", effect="typeface", study="s", form="published ratio")
    assert "correction=bic" in visitor.page.url
    visitor.follow("History")
    assert "BIC correction" in visitor.follow("Effects").text


def test_a_figures_page_follows_the_ledger_and_leads_back(visitor, sample):
    visitor.open("/effect?name=typeface")
    bookmark = visitor.follow("Evidence trail: how to read it, and downloads").url
    sample.log("typeface", study="later", lr=3)
    assert "later" in words_of(visitor, visitor.open(bookmark).images[0])
    assert "as it stood" not in visitor.page.text
    assert "/effect?name=typeface" in visitor.follow("Back to typeface").url


@pytest.mark.parametrize("page", ["/figure/trail?effect=typeface&", "/effect?name=typeface&", "/?"])
def test_a_page_says_whether_it_is_frozen_and_when(visitor, sample, page):
    entry, today = sample.provenance().entry, date.today()
    sample.log("typeface", study="later", lr=3)
    pinned = visitor.open(f"{page}as_of={entry}").text
    assert f"as it stood at entry {entry}, made {today}" in pinned
    assert "1 entry since, and this page will not change" in pinned
    for day in (today, today + timedelta(days=400)):
        text = visitor.open(f"{page}as_of={day}").text
        assert f"{day} is not over yet" in text
        assert "will not change." not in text.partition("Show the present")[0]


def test_old_addresses_lead_to_what_was_renamed(visitor, sample):
    study, before = sample.list("typeface").results[0].study, sample.provenance().entry
    sample.effect("typeface", rename="bold type")
    sample.effect("bold type", rename="heavy type")
    sample.amend(f"study:{study}", rename="Pilot", reason="clearer")
    sample.log("typefaces", study="decoy", lr=3)
    for old in ("/effect?name=Typeface", "/effect/meta?name=bold+type&method=dl"):
        page = visitor.open(old)
        assert (page.status, parse_qs(urlsplit(page.url).query)["name"]) == (200, ["heavy type"])
        assert "under another name" in page.text
    assert "method=dl" in page.url
    assert "name=Pilot" in visitor.open(f"/study?name={quote(study)}").url
    assert "name=typeface" in visitor.open(f"/effect?name=heavy+type&as_of={before}").url
    table = visitor.client.get("/results.csv?effect=typeface", follow_redirects=True)
    assert "heavy type" in table.text
    sample.log("typeface", study="new", lr=2)
    assert "heavy type" not in visitor.open("/effect?name=typeface").url


def test_the_command_line_gives_the_new_name(sample):
    sample.effect("typeface", rename="bold type")
    with pytest.raises(LookupError, match='It is now called "bold type"'):
        sample.report("typeface")


@pytest.mark.parametrize("studies", [5, 450])
def test_a_studys_forest_marks_that_study(newcomer, ledger, studies):
    many(ledger, 1, studies)
    [forest] = newcomer.open("/study?name=study+0-3").images
    drawn = newcomer.client.get(forest).text
    assert "study 0-3<" in drawn
    assert drawn.count(HIGHLIGHT) == 2  # its row, and the key
    assert HIGHLIGHT not in newcomer.client.get("/figure/forest/svg?effect=effect+000").text


def test_read_only_pages_offer_no_change(sample, serve):
    sample.register("typeface", study="planned")
    guest = serve(read_only=True)
    for address in ("/effect?name=typeface", "/effect/plan?name=typeface", "/drawer", "/result/1"):
        text = guest.open(address).text.lower()
        assert [w for w in ("amend", "register a", "register the", "abandon") if w in text] == []
    assert {guest.open(a).status for a in ("/register", "/effect/unselected?name=typeface")} == {
        403
    }
