import base64
import re
import shlex
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evidence.report.blocks import Bullets, Code, Facts, Heading, Link, Paragraph, Table, table
from evidence.report.documents import html, latex, markdown
from evidence.report.saving import save_document
from tests.documents import html_file
from tests.report.awkward import HOSTILE, NAMES


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.images, self.texts = [], [], []
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        if tag == "img":
            self.images.append(dict(attrs))

    def handle_data(self, data):
        if data.strip():
            self.texts.append((self.tags[-1], data.strip()))

    def within(self, tag):
        return [text for name, text in self.texts if name == tag]


def from_markdown(source):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source))


def everywhere(text):
    return [
        *(Heading(text), Paragraph(text), Paragraph(text, "lead"), Bullets([text])),
        *(Facts([("Label", text)]), Table([text], "l", [[text]]), Code(text)),
    ]


_PIECES = [
    *"\\`*_{}[]()#+-.!|<>&$~^:=@\"' 1a",
    "<b>",
    "&amp;",
    "](x)",
    "1. ",
    "---",
    "~~",
    "[a]: b",
]


@given(st.lists(st.sampled_from(_PIECES), min_size=1).map("".join).map(str.strip).filter(bool))
@example("1. one")
@example("12) one")
@example("- one")
@example("1.")
@example("[a]: b")
@example("![a](b) <http://a.b> a\\|b #")
def test_any_text_comes_back_as_itself(text):
    for read, render in ((Page, html.render), (from_markdown, markdown.render)):
        page, plain = read(render(everywhere(text))), read(render(everywhere("plain")))
        assert page.tags == plain.tags
        assert [found for _, found in page.texts if found.rstrip(":") != "Label"] == [text] * 8


def test_a_link_survives_a_table_and_cannot_break_out():
    block = table([("Effect", "l")], [[Link("<a>", '/effect?name="x"&y')]])
    assert '<a href="/effect?name=&quot;x&quot;&amp;y">&lt;a&gt;</a>' in html.render([block])


def test_latex_takes_no_command_from_a_name():
    source = latex.document([Table(["Study"], "l", [[r"[1] \input{x} $1 & 5% a_b #1 ~ ^ --"]])])
    assert (
        r"{[}1{]} \textbackslash{}input\{x\} \$1 \& 5\% a\_b \#1 \textasciitilde{} "
        r"\textasciicircum{} -\kern0pt{}- \\"
    ) in source


def test_html_is_one_file_in_the_promised_order(sample, run):
    sample.retract(3, reason="a test")
    run("report brain-image --output report.html")
    source = Path("report.html").read_text("utf-8")
    page = Page(source)
    assert page.within("p")[0] == sample.report("brain-image").sentence
    assert page.within("h2") == [
        *("Figures", "Studies", "Replication", "Left out"),
        *("For a manuscript", "How to reproduce this"),
    ]
    assert len(page.images) == 6
    for image in page.images:
        assert image["alt"]
        ElementTree.fromstring(
            base64.b64decode(image["src"].split("data:image/svg+xml;base64,")[1])
        )
    assert not {"script", "link"} & set(page.tags)
    assert not re.search(r"url\(|@import", source)
    assert sorted(path.name for path in Path().iterdir()) == ["evidence.db", "report.html"]


def test_the_command_in_a_document_makes_it_again_after_the_ledger_moves_on(ledger, run):
    for name in ("A", "B"):
        ledger.log("-it's $1", study=name, lab=f"{name} lab", lr=3)
    run("report -o first.md --correction bic --lab 'A lab' --", "-it's $1")
    first = Path("first.md").read_text("utf-8")
    ledger.log("-it's $1", study="C", lab="A lab", lr=5)
    [command] = from_markdown(first).within("code")
    run("report -o first.md --overwrite", *shlex.split(command)[2:])
    assert Path("first.md").read_text("utf-8") == first


def test_names_stay_text_in_whole_documents(awkward):
    saved = save_document(awkward, awkward.report(HOSTILE), "my report.md")
    page = from_markdown(Path("my report.md").read_text("utf-8"))
    assert [image["src"] for image in page.images] == [Path(f).as_posix() for f in saved.figures]
    assert all(Path(file).is_file() for file in saved.figures)
    for each in (page, Page(html_file(awkward, HOSTILE))):
        assert each.within("h1") == [HOSTILE]
        assert set(NAMES[1:]) <= set(each.within("td"))
        assert not {"script", "b"} & set(each.tags)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX")
def test_latex_compiles_and_fits_the_page(awkward):
    saved = save_document(awkward, awkward.report(HOSTILE), "report.tex")
    assert any("LuaLaTeX" in note for note in saved.notes)
    command = ["pdflatex", "-draftmode", "-no-shell-escape", "-interaction=nonstopmode", "report"]
    done = subprocess.run(command, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout
    assert b"Overfull" not in done.stdout


@pytest.mark.parametrize("effect", ["k0", "k1", "ratios", "raw"])
def test_an_effect_with_little_to_show_has_a_document(awkward, effect):
    page = Page(html_file(awkward, effect))
    assert page.within("p")[0] == awkward.report(effect).sentence
    assert ("For a manuscript" in page.within("h2")) == (effect != "k0")


def test_an_original_with_no_size_is_explained(ledger):
    ledger.log("x", study="A", lr=4, role="original")
    ledger.log("x", study="B", r=0.3, n=40)
    assert "Replication cannot be tested" in html_file(ledger, "x")


def test_the_labs_document_has_every_effect_and_what_was_left_out(awkward):
    page = Page(html_file(awkward))
    assert page.within("h2") == ["Effects", "Replication", "Left out", "How to reproduce this"]
    assert {report.effect for report in awkward.report().effects} <= set(page.within("td"))
    assert "raw: Omnibus" in page.within("td")


def test_steps_add_a_section_for_each_effect(ledger):
    for effect in "ab":
        ledger.log(effect, study="A", lr=3)
    assert Page(html_file(ledger, steps=True)).within("h1") == ["All effects", "a", "b"]


@pytest.mark.parametrize("name", ["lab.html", "lab.md", "lab.tex", "lab.svg"])
def test_a_ledger_is_never_overwritten_whatever_it_is_called(ledger, run, name):
    ledger.log("x", study="A", lr=3)
    before = Path(shutil.copy("evidence.db", name)).read_bytes()
    command = "plot" if name.endswith("svg") else "report"
    assert "database" in run.error(f"{command} --db {name} --output {name} --overwrite")
    assert Path(name).read_bytes() == before
    assert not Path("lab-figures").exists()


def test_other_files_are_replaced_only_when_asked(ledger, run):
    ledger.log("x", study="A", lr=3)
    Path("notes-figures").mkdir()
    Path("notes-figures/trail.svg").write_text("mine")
    assert "--overwrite" in run.error("report x --output notes.md")
    assert not Path("notes.md").exists()
    assert ".html" in run.error("report x --output notes.rtf")
    assert "1 figure in notes-figures" in run("report x --output notes.md --overwrite")


def test_a_notebook_shows_results_and_their_parts_as_tables(awkward):
    report = awkward.report(HOSTILE)
    for shown in (report, report.steps, awkward.list(HOSTILE)):
        page = Page(shown._repr_html_())
        assert NAMES[1] in page.within("td")
        assert "script" not in page.tags
    assert "mathjax_ignore" in report._repr_html_()
    assert "tau2" in Page(report.pooled._repr_html_()).within("td")
    assert "first 200 of 450 rows" in awkward.report("k450")._repr_html_()
