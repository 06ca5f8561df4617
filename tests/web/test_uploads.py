import re

import pytest

from evidence import Ledger
from tests.paths import ROOT, SAMPLE, real

ODD = b"who,a,b,c,d,e,f\nExp 1,20,12,4,22,9,5\nExp 2,30,11,4,31,10,3\n"
ODD_ROLES = ["study", "n1", "mean1", "sd1", "n2", "mean2", "sd2"]
GOOD = b"study,r,n\nA,0.3,50\nB,0.1,80\n"


def upload(visitor, data, name="studies.csv", effect="e"):
    visitor.open("/upload")
    return visitor.press("Show the preview", file=(name, data), effect=effect)


def can_import(page):
    return any(text == "Import" for text, _, _ in page.buttons)


def test_an_upload_gives_what_the_command_gives(newcomer, ledger, run):
    file = SAMPLE / "brain-image.csv"
    assert "12 results added" in upload(newcomer, file.read_bytes(), effect="brain-image").text
    assert not ledger.claims()
    assert "12 results added" in newcomer.press("Import", author="Second coder").text
    run("import --db other.db --effect brain-image", file)
    assert (
        ledger.report("brain-image").log_lr
        == run.json("combine brain-image --db other.db")["log_lr"]
    )
    assert ledger.history().entries[0].author == "Second coder"
    newcomer.follow("See the entry, or undo it")
    newcomer.follow("Undo this import")
    newcomer.press("Undo it", reason="the wrong file")
    assert not ledger.list().results


def test_columns_are_mapped_by_hand(newcomer, ledger):
    assert not can_import(upload(newcomer, ODD))
    twice = newcomer.press("Check again", role=["study", "n1", "n1"])
    assert 'Two columns were given as "n1"' in twice.text
    assert can_import(newcomer.press("Check again", role=ODD_ROLES))
    assert [value for name, value in newcomer.page.controls if name == "role"] == ODD_ROLES
    newcomer.press("Import")
    expected = {"n1": 20, "mean1": 12, "sd1": 4, "n2": 22, "mean2": 9, "sd2": 5}
    assert (ledger.show(1).study, ledger.show(1).input) == ("Exp 1", expected)


def test_only_what_was_previewed_is_imported(newcomer, ledger):
    upload(newcomer, GOOD)
    assert can_import(newcomer.press("Import", effect="another"))
    assert not ledger.claims()
    newcomer.press("Import")
    assert list(ledger.claims()) == ["another"]


def test_a_recognised_column_can_be_made_a_moderator(newcomer, ledger):
    upload(newcomer, b"study,r,n,lab\nA,0.3,50,wet\n")
    newcomer.press("Check again", role=["study", "r", "n", ""])
    newcomer.press("Import")
    assert ledger.show(1).lab is None
    assert list(ledger.show(1).moderators.values()) == ["wet"]


def test_bad_rows_are_named_and_skipped_only_when_asked(newcomer, ledger):
    page = upload(newcomer, GOOD + b"C,1.3,40\n")
    assert "Row 4" in page.text
    assert not can_import(page)
    newcomer.press("Check again", skip_invalid="on")
    newcomer.press("Import")
    assert [result.study for result in ledger.list().results] == ["A", "B"]


def test_changed_rows_are_amended_only_when_asked(newcomer, ledger):
    ledger.log("e", study="A", r=0.2, n=50)
    assert not can_import(upload(newcomer, GOOD))
    newcomer.press("Check again", update="on")
    newcomer.press("Import")
    assert ledger.show(1).input["r"] == 0.3


def test_a_value_for_every_row(newcomer, ledger):
    assert not can_import(upload(newcomer, b"study,stat\nA,t(38) = 1.04\n"))
    newcomer.press("Check again", set="design", set_value="within")
    newcomer.press("Import")
    assert ledger.show(1).design == "within"


def test_which_group_is_the_treatment_is_asked(newcomer, ledger):
    data = b"study,n_red,mean_red,sd_red,n_blue,mean_blue,sd_blue\nA,20,12,4,20,9,4\n"
    page = upload(newcomer, data)
    assert 'positive where "red" is higher than "blue"' in page.text
    assert not can_import(page)
    newcomer.press("Read it that way")
    newcomer.press("Import")
    assert ledger.show(1).difference == 3


def test_a_files_name_is_only_a_name(newcomer, ledger, tmp_path):
    upload(newcomer, GOOD, name="../<b>x.csv")
    newcomer.press("Import")
    assert ledger.show(1).source == "<b>x.csv"
    assert [path.name for path in tmp_path.iterdir()] == ["evidence.db"]


def test_what_cannot_be_read_says_so(newcomer):
    assert "Save it as" in upload(newcomer, b"\0\1\2\3" * 50).text
    assert "Choose a file" in upload(newcomer, b"", name="").text
    assert "Choose it again" in newcomer.open("/upload/forgotten").text


def test_a_workbook_with_a_sheet_for_each_effect(newcomer, ledger):
    upload(newcomer, real("many-labs-1.xlsx").read_bytes(), name="labs.xlsx", effect="")
    newcomer.press("Read it that way")
    newcomer.press("Import")
    assert ledger.report("Sunk Costs").samples == 36


@pytest.mark.parametrize(
    ("name", "answers", "results"),
    [
        ("ego-depletion.csv", {}, 24),
        ("power-pose.csv", {}, 6),
        ("towels.csv", {}, 7),
        ("855-t-tests.txt", {"set": "design", "set_value": "between"}, 855),
    ],
)
def test_files_that_raise_questions_come_in(newcomer, ledger, name, answers, results):
    page = upload(newcomer, real(name).read_bytes(), name=name)
    if "Read it that way" in page.text:
        newcomer.press("Read it that way")
    newcomer.press("Check again", **answers)
    newcomer.press("Import")
    assert len(ledger.list().results) == results


def test_one_sheet_can_be_reversed(newcomer, ledger):
    page = upload(newcomer, real("many-labs-1.xlsx").read_bytes(), name="labs.xlsx", effect="")
    assert '<option value="Gain_Loss:reverse">' in page.html
    newcomer.press("Read it that way", set="Gain_Loss:reverse", set_value="yes")
    newcomer.press("Import")
    assert (
        ledger.report("Gain_Loss").pooled.estimate < 0 < ledger.report("Sunk Costs").pooled.estimate
    )


def test_an_export_comes_back_with_its_companion_sheets(newcomer, ledger):
    other = Ledger("other.db")
    other.log("e", study="A", r=0.3, n=50)
    other.register("e", study="B", planned_n=80)
    other.effect("e", description="A claim")
    upload(newcomer, other.export(format="xlsx").content, name="all.xlsx", effect="")
    newcomer.press("Import")
    assert (ledger.report("e").planned, ledger.claims()) == (1, {"e": "A claim"})


def test_no_page_speaks_of_the_command_line(newcomer):
    pages = [upload(newcomer, b"study,estimate,se\nA,12,3\nB,8,3\n"), newcomer.press("Import")]
    pages += [newcomer.follow("See the effect's report"), newcomer.open("/result/9")]
    pages += [newcomer.open(address) for address in ("/", "/report.html?effect=e", "/history")]
    assert "“metric” as “g”" in pages[1].text
    assert "give the effect its unit" in pages[2].text
    for page in pages:
        words = page.text.partition("How to reproduce")[0].rpartition("}")[2]
        assert not re.search(r" --\w|Dry run|evidence (list|effect|amend|undo)", words)


def test_a_large_import_is_counted_in_the_history_and_listed_in_parts(newcomer):
    rows = "".join(f"S{at},0.{at + 1000},50\n" for at in range(620))
    upload(newcomer, f"study,r,n\n{rows}".encode())
    newcomer.press("Import")
    newcomer.open("/history")
    assert (
        "1 to 100 of 1,241"
        in newcomer.follow("Changes to 1 effect, 620 studies and 620 results").text
    )
    last = newcomer.follow("Last").text
    assert re.findall(r"Result (\d+)", last) == [str(number) for number in range(580, 621)]


def test_a_note_and_a_name_outlast_another_preview(newcomer):
    upload(newcomer, GOOD)
    page = newcomer.press("Import", effect="another", reason="From Table 2", author="Coder")
    assert (page.value("reason"), page.value("author")) == ("From Table 2", "Coder")


def test_a_misread_file_is_given_its_encoding_and_delimiter(newcomer):
    upload(newcomer, "study:n:r\nMüller:40:0.3\n".encode("mac-roman"), effect="e")
    page = newcomer.press("Check again", encoding="mac-roman", delimiter=":")
    assert can_import(page)
    assert "Müller" in page.text


def test_an_answer_can_be_changed_and_serves_next_month(newcomer, ledger):
    data = b"study,r,n,Exclude\nA,0.3,50,no\nB,0.2,60,no\nC,0.9,70,yes\n"
    assert "Leave out row 4" in upload(newcomer, data).text
    counted = newcomer.press("Read it that way", **{"answer-exclude-exclude": [None, "count"]})
    assert "3 results added" in counted.text
    newcomer.press("Check again", **{"answer-exclude-exclude": ["omit", None]})
    newcomer.press("Import")
    later = upload(newcomer, data + b"D,0.1,80,no\nE,0.8,90,yes\n", effect="")
    assert "version of the file of entry 1" in later.text
    newcomer.press("Import")
    assert [result.study for result in ledger.list().results] == ["A", "B", "D"]


def test_every_visible_sheet_is_offered(newcomer, ledger):
    page = upload(newcomer, (ROOT / "tests/cases/cover-sheet.xlsx").read_bytes(), "a.xlsx", "")
    assert [value for name, value in page.controls if name == "sheet"] == [None, "Warmth", "Weight"]
    newcomer.press("Check again", sheet=[None, "Warmth", None], effect="e", role=ODD_ROLES)
    newcomer.press("Import")
    assert ledger.report("e").samples == 4


def test_the_two_sides_of_a_pair_can_be_mapped(newcomer, ledger):
    upload(newcomer, b"study,a,b,c,d\nAlpha,0.5,20,0.1,90\n", effect="")
    roles = ["study", "original_r", "original_n", "replication_r", "replication_n"]
    page = newcomer.press("Check again", role=roles)
    assert [value for name, value in page.controls if name == "role"] == roles
    newcomer.press("Import")
    assert [ledger.show(number).role for number in (1, 2)] == ["original", "replication"]


def test_a_mistyped_effect_is_said_to_be_new(visitor):
    page = upload(visitor, GOOD, effect="typfase")
    assert 'There is no effect "typfase". Did you mean "typeface"? Saving adds it' in page.text
    assert 'no effect "' not in upload(visitor, GOOD, effect="Typeface").text


def test_turning_the_previews_page_keeps_what_was_typed(newcomer):
    rows = "".join(f"S{n},0.3,{n}\n" for n in range(20, 70))
    upload(newcomer, f"study,r,n\n{rows}".encode())
    page = newcomer.press("Next", effect="renamed", reason="from the lab book")
    assert "Rows 31 to 50 of 50" in page.text
    assert (page.value("effect"), page.value("reason")) == ("renamed", "from the lab book")


def test_enter_imports_what_was_previewed_and_nothing_else(newcomer, ledger):
    upload(newcomer, GOOD)
    assert "Nothing is imported yet" in newcomer.enter(effect="other").text
    assert not ledger.claims()
    newcomer.enter(author="Second coder")
    assert list(ledger.claims()) == ["other"]
