import shlex
import shutil
import subprocess
from pathlib import Path

import docx
import pytest

from evidence.report.saving import save_document
from tests.report.awkward import HOSTILE, NAMES


def styled(document, style):
    return [each for each in document.paragraphs if each.style.name == style]


def test_word_has_styles_tables_figures_and_references(sample, run):
    run("report brain-image --output report.docx")
    document = docx.Document("report.docx")
    assert [each.text for each in styled(document, "Heading 1")] == ["brain-image"]
    assert [each.text for each in styled(document, "Heading 3")][-3:] == [
        *("Method", "Results", "References")
    ]
    header, *rows = ([cell.text for cell in row.cells] for row in document.tables[0].rows)
    steps = sample.report("brain-image").steps
    assert [row[header.index("n")] for row in rows] == [str(step.n) for step in steps]
    captions = ["".join(each._p.xpath(".//w:t/text()")) for each in styled(document, "Caption")]
    for kind, count in (("Figure", len(document.inline_shapes)), ("Table", len(document.tables))):
        numbers = [text[len(kind) + 1] for text in captions if text.startswith(kind)]
        assert numbers == list("123456789"[:count]) != []
    akaike = styled(document, "Bibliography")[0]
    assert akaike.style.paragraph_format.first_line_indent < 0
    italics = [each.text for each in akaike.runs if each.italic]
    assert italics == ["IEEE Transactions on Automatic Control", "19"]
    assert akaike.hyperlinks[0].address == "https://doi.org/10.1109/TAC.1974.1100705"
    assert sorted(path.name for path in Path().iterdir()) == ["evidence.db", "report.docx"]


def test_names_stay_text_in_word(awkward):
    save_document(awkward, awkward.meta(HOSTILE), "meta.docx")
    document = docx.Document("meta.docx")
    assert document.paragraphs[0].text == HOSTILE
    cells = {cell.text.removesuffix(" *") for cell in document.tables[-1].columns[0].cells}
    assert set(NAMES) <= cells


@pytest.mark.skipif(not shutil.which("libreoffice"), reason="needs LibreOffice")
def test_a_word_processor_opens_it(sample, run, tmp_path):
    run("replicate brain-image --output x.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["libreoffice", profile, "--headless", "--convert-to", "txt", "x.docx"]
    subprocess.run(command, capture_output=True, check=True)
    assert "The original effect was not found in replication." in Path("x.txt").read_text("utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "meta brain-image --method dl --knapp-hartung --raw --factor date --prior-scale 0.3",
        "meta brain-image --moderator n --moderator date --together --correction bic",
        "replicate brain-image --prior-d 0.25",
        "replicate brain-image --against 'McCabe and Castel, 2008 - Experiment 3 - Critique'",
        "replicate",
    ],
)
def test_the_command_in_the_document_gives_the_same_result(sample, run, line):
    run(f"{line} --output x.md")
    command = Path("x.md").read_text("utf-8").splitlines()[-1]
    assert run.json(shlex.join(shlex.split(command)[1:])) == run.json(line)
