import io
import json
from pathlib import Path
from zipfile import ZipFile

from evidence.report.figures.lettering import undrawable

NO_FONT_HAS = "\U00017000"  # Tangut


def offered(visitor, query):
    page = visitor.open(f"/effect/downloads?{query}")
    return {href.partition("?")[0]: href for _, href in page.links if "effect=" in href}


def text_of(response):
    if not response.data.startswith(b"PK"):
        return response.text
    with ZipFile(io.BytesIO(response.data)) as archive:
        parts = [name for name in archive.namelist() if name.endswith((".xml", ".md", ".tex"))]
        return "".join(archive.read(name).decode() for name in parts)


def test_every_download_follows_the_filters_and_the_entry(newcomer, ledger):
    for study, lab in (("Alpha", "A"), ("Bravo", "A"), ("Delta", "A"), ("Zulu", "B")):
        ledger.log("e", study=study, lab=lab, r=len(study) / 20, n=50 + ord(study[0]))
    links = offered(newcomer, "name=e&lab=A&prior_d=0.5")
    ledger.log("e", study="Yankee", lab="A", r=0.1, n=50)
    documents = {f"/{k}.{f}" for k in ("report", "meta", "replication") for f in ("docx", "tex")}
    assert links.keys() > {*documents, "/meta.R", "/report.md", "/steps.json", "/metafor.csv"}
    for address in links.values():
        text = text_of(newcomer.client.get(address))
        assert ("Bravo" in text, "Yankee" in text) == (True, False), address
        assert "Zulu" not in text or "outside the filter" in text, address


def test_documents_follow_the_prior_the_model_and_the_correction(visitor, sample):
    links = offered(visitor, "name=brain-image&prior_d=0.9&method=dl&correction=bic")
    replication = sample.replicate("brain-image", prior_d=0.9, correction="bic")
    for address in ("/report.html", "/replication.html"):
        assert replication.sentence in visitor.open(links[address]).text
    assert '"DL"' in visitor.client.get(links["/meta.R"]).text
    steps = json.loads(visitor.client.get(links["/steps.json"]).data)["steps"]
    assert steps[0]["log_lr"] == sample.report("brain-image", correction="bic").steps[0].log_lr


def test_a_zip_file_has_the_figures_that_its_document_names(visitor):
    with ZipFile(io.BytesIO(visitor.client.get("/report.md?effect=typeface").data)) as archive:
        document, *figures = archive.namelist()
        assert document == "typeface-report.md"
        assert figures
        assert all(name in archive.read(document).decode() for name in figures)


def test_what_cannot_be_made_is_not_offered_and_says_why(newcomer, ledger):
    ledger.log("e", study="s", lr=3)
    assert not {"/meta.docx", "/replication.docx"} & offered(newcomer, "name=e").keys()
    assert "which a meta-analysis needs" in newcomer.page.text
    assert newcomer.open("/report.exe?effect=e").status == 404


def test_a_csv_is_the_file_that_export_writes_and_its_note_is_shown(visitor, sample):
    sample.retract(2, reason="mislabelled")
    links = offered(visitor, "name=brain-image")
    for table, start in (("results", b"\xef\xbb\xbfeffect,"), ("metafor", b"effect,")):
        written = sample.export("brain-image", table=table, output=f"{table}.csv")
        downloaded = visitor.client.get(links[f"/{table}.csv"]).data
        assert downloaded == Path(written.file).read_bytes()
        assert downloaded.startswith(start)
    assert "Left out: 1 retracted result." in visitor.page.text


def test_letters_that_would_be_boxes_are_warned_of(newcomer, ledger, run):
    assert undrawable(NO_FONT_HAS)
    ledger.log("e", study=f"Exp {NO_FONT_HAS}", r=0.3, n=50)
    ledger.log("plain", study="Müller", r=0.3, n=51)
    warning = f'No font here has the letters "{NO_FONT_HAS}"'
    assert warning in " ".join(run("plot e --figure forest --output f.png").split())
    for address in ("/figure/forest?effect=", "/effect/downloads?name="):
        assert warning in newcomer.open(f"{address}e").text
        assert "No font" not in newcomer.open(f"{address}plain").text
    with ZipFile(io.BytesIO(newcomer.client.get("/report.tex?effect=e").data)) as archive:
        assert warning in archive.read("notes.txt").decode()
