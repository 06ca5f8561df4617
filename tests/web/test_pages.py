import csv
import io
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest

from evidence import InputError
from evidence.files.sources import Upload

AWKWARD = [
    "..",
    "a/b/../c?d=e&name=f#g%2F+",
    "</title></textarea><script>alert('x')</script>",
    '"><iframe src=x> {{ 7 * 7 }} `n1` $\\alpha$ 漢字 &amp;',
]


def many(ledger, effects, each):
    """Effects whose correlation rises with their number."""
    rows = [
        f"effect {e:03},study {e}-{s},{0.9 * e / effects},100"
        for e in range(effects)
        for s in range(each)
    ]
    ledger.import_(Upload("many.csv", "\n".join(["effect,study,r,n", *rows]).encode()))


def test_an_effects_page_says_what_the_command_says(visitor, run):
    visitor.open("/")
    page = visitor.follow("brain-image")
    report = run.json("report brain-image")
    assert report["sentence"] in page.text
    assert run.json("replicate brain-image")["sentence"] in page.text
    steps = [name.removesuffix(" *") for name in page.column(0)[:12]]
    assert steps == [step["study"] for step in report["steps"]]


def test_every_link_and_figure_of_a_page_is_there(visitor):
    seen = set()
    for address in ("/", "/effect?name=typeface", "/result/98", "/history", "/upload"):
        page = visitor.open(address)
        seen |= {href for _, href in page.links if href[0] != "#"} | set(page.images)
    assert len(seen) > 20
    assert [each for each in seen if visitor.client.get(each).status_code != 200] == []


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text_and_their_links_work(newcomer, ledger, name):
    ledger.log(name, study=name, notes=name, lab=name, moderators={name: name}, r=0.3, n=50)
    pages = [newcomer.open("/"), newcomer.follow(name)]
    figure = newcomer.client.get(pages[-1].images[0])
    assert name in "".join(ElementTree.fromstring(figure.data).itertext())
    pages += [newcomer.follow(name), newcomer.follow("Amend")]
    assert "/study?" in pages[2].url
    assert {pages[3].value(each) for each in ("effect", "study", "notes", "moderator")} == {name}
    pages += [newcomer.press("Save the amendment", date=name, reason=name)]
    pages += [newcomer.open("/history"), newcomer.open("/entry/1")]
    for page in pages:
        assert page.status in (200, 422)
        assert name in page.text
        assert not page.tags & {"script", "iframe"}


def test_the_overview_is_searched_sorted_and_paged(newcomer, ledger):
    many(ledger, 60, 1)
    ledger.effect("unstudied", new=True, description="Cold Rooms help")
    assert newcomer.open("/").column(0) == [f"effect {e:03}" for e in range(50)]
    assert newcomer.follow("Next").column(0)[-2:] == ["effect 059", "unstudied"]
    assert newcomer.follow("Pooled estimate").column(0)[:2] == ["effect 059", "effect 058"]
    assert newcomer.follow("Last").column(0)[-2:] == ["effect 000", "unstudied"]
    assert newcomer.follow("Pooled estimate\xa0↓").column(0)[0] == "effect 000"
    assert newcomer.open("/?search=rooms+COLD").column(0) == ["unstudied"]
    assert newcomer.open("/?search=t+059&sort=-samples&page=9").column(0) == ["effect 059"]
    assert "No effect has those words" in newcomer.open("/?search=%25").text


def test_search_and_order_ignore_accents_and_punctuation(newcomer, ledger):
    names = ["ego depletion", "Émotion", "Müller-Lyer", "Øre", "stroop 2", "stroop 128", "Weight"]
    for name in reversed(names):
        ledger.effect(name, new=True)
    assert newcomer.open("/").column(0) == list(ledger.claims()) == names
    searches = {"muller": 2, "MÜLLER lyer": 2, "ego-depletion": 0, "emotion": 1, "ore": 3}
    for search, at in searches.items():
        assert newcomer.open(f"/?search={search}").column(0) == [names[at]]


def test_an_undone_import_is_not_offered_again(newcomer, ledger):
    many(ledger, 1, 2)
    assert "Undo this import" in newcomer.open("/entry/1").text
    ledger.undo(1, reason="the wrong file")
    assert "Undo this import" not in newcomer.open("/entry/1").text
    assert "/entry/2" in newcomer.follow("Undone by entry 2").url


def test_a_page_leaves_out_advice_for_the_terminal(visitor):
    assert "evidence list" not in visitor.open("/result/9999").text
    assert "There is no result 9999." in visitor.page.text


def test_a_figure_of_some_effects_does_not_claim_to_show_all(visitor):
    some, every = (
        visitor.client.get(visitor.open(a).images[0]).text for a in ("/?search=red", "/")
    )
    assert ("typeface" in some, "All effects" in some) == (False, False)
    assert "typeface" in every


def test_the_overview_sorts_by_either_bayes_factor(visitor, sample):
    assert visitor.open("/?sort=-log_bf").column(0)[0] == "conscientiousness-adherence"
    assert visitor.open("/?sort=-log_bf_adjusted").column(0)[0] == "power-pose"


def test_a_sorted_overview_follows_the_ledger(visitor, sample):
    assert visitor.open("/?sort=-log_lr").column(0)[0] != "typeface"
    sample.log("typeface", study="huge", lr="1e1000")
    assert visitor.open("/?sort=-log_lr").column(0)[0] == "typeface"


def test_a_long_table_comes_in_parts(newcomer, ledger):
    many(ledger, 1, 230)
    assert "Rows 1 to 100 of 230" in newcomer.open("/effect?name=effect+000").text
    assert newcomer.follow("Last").column(0)[:30] == [f"study 0-{s}" for s in range(200, 230)]
    assert "Result 230" in newcomer.follow("study 0-229").text


def test_a_permanent_link_keeps_showing_the_past(visitor, sample):
    visitor.open("/effect?name=typeface")
    sentence = sample.report("typeface").sentence
    sample.log("typeface", study="later", stat="t(98) = 5", design="between")
    past = visitor.follow("A link to this page as it is now")
    assert sentence in past.text
    assert "Describe" not in past.text
    assert sentence not in visitor.follow("Show the present").text


def test_a_figure_is_sent_again_only_when_the_ledger_has_changed(visitor, sample):
    address = "/figure/trail/svg?effect=typeface"
    held = {"If-None-Match": visitor.client.get(address).headers["ETag"]}
    assert visitor.client.get(address, headers=held).status_code == 304
    sample.log("typeface", study="later", lr=3)
    assert "later" in visitor.client.get(address, headers=held).text


def test_an_effects_results_are_downloaded(visitor):
    response = visitor.client.get("/results.csv?effect=brain-image")
    assert "brain-image-results.csv" in response.headers["Content-Disposition"]
    assert len(list(csv.DictReader(io.StringIO(response.text)))) == 12


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("/effect?name=typefase", 404, 'Did you mean "typeface"'),
        ("/effect?name=%00", 400, "control characters"),
        ("/effect?name=typeface&correction=x", 400, "Correction must be"),
        ("/?as_of=yesterday", 400, "not an entry number"),
        ("/study?name=1", 404, "no study"),
        (f"/result/{10**30}", 404, "no result"),
        ("/entry/0", 404, "no entry"),
        ("/figure/pie", 404, "no figure"),
        ("/nowhere", 404, "no such page"),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_why(visitor, address, status, words):
    page = visitor.open(address)
    assert page.status == status
    assert words in page.text


def test_an_effect_whose_replication_cannot_be_tested_says_why(ledger, newcomer):
    ledger.log("x", study="Smith et al. 2010", lr=4, role="original")
    ledger.log("x", study="B", r=0.3, n=40)
    with pytest.raises(InputError) as refusal:
        ledger.replicate("x")
    reason = f"Replication cannot be tested. {str(refusal.value)[:30]}"
    assert reason in newcomer.open("/effect?name=x").text
    assert reason in newcomer.open("/report.html?effect=x").text


def test_an_effect_is_tested_against_the_prior_that_its_form_gives(sample, visitor):
    page = visitor.open("/effect?name=typeface")
    assert "Replication cannot" not in page.text
    query = urlencode(dict(page.controls) | {"prior": "4", "correction": "bic"})
    page = visitor.open(f"/effect?{query}")
    assert sample.replicate("typeface", prior=4, correction="bic").sentence in page.text
    assert all(visitor.client.get(image).status_code == 200 for image in page.images)
    page = visitor.open("/effect?name=typeface&prior=big")
    assert (page.invalid, page.value("prior")) == ({"prior"}, "big")
