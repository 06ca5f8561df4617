import io
import random
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from evidence.errors import InputError
from evidence.files import sources
from evidence.files.cells import Notation, guard, to_text
from evidence.files.frames import read_frame
from evidence.files.sources import Upload
from evidence.files.tables import read_tables
from evidence.records import dates

CLEAN = "study,n,mean\nPrüfung,20,0.900\nBeta,31,-1.25\n"
EXPECTED = {"study": ["Prüfung", "Beta"], "n": [20.0, 31.0], "mean": [0.9, -1.25]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def frame(content, name="file.csv", **options):
    data = content.encode() if isinstance(content, str) else content
    return read_frame(Upload(name, data), **options)


def workbook(fill):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        fill(book)
    return file.getvalue()


def ods(rows):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="A">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        EUROPEAN,
        "sep=;\n" + EUROPEAN,
        EUROPEAN.replace(";", "\t"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\r\n"),
        CLEAN.replace(",", " , ").replace("-", "−"),
        CLEAN.replace(",", ",,").replace("\n", "\n,,,,\n\n"),
        "Table 1; all studies\nCoder,AB\n\n" + CLEAN,
        "Table 1, all studies;;\n" + EUROPEAN,
        CLEAN.replace("Beta", '"Beta" ').replace("0.900", '"0,900"').replace("-1.25", '"-1,25"'),
        '[{"study": "Prüfung", "n": 20, "mean": 0.9}, {"study": "Beta", "n": 31, "mean": -1.25}]',
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(content):
    assert frame(content).to_dict("list") == EXPECTED


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    (table,) = read_tables(Upload("a.csv", b'Title\n\na,b,c\n"two\nlines",1,2\n,,\nx,3,4\n'))
    assert (table.header_row, list(table.rows)) == (3, [4, 6])


def test_a_header_on_two_rows_is_joined():
    (table,) = read_tables(Upload("a.csv", b",Paid,,Free,\nStudy,M,SD,M,SD\nA,1,2,3,4\n"))
    assert table.header == ["Study", "M (Paid)", "SD (Paid)", "M (Free)", "SD (Free)"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Gamma, Delta,12,3.5\n", "row 4: The row has more cells"),
        (CLEAN.replace("Prüfung", '"Prüfung'), "row 2 on, a quotation mark"),
        (b"\x00\x01\x02\x81\x8d", "not a workbook"),
        (b"PK\x03\x04 broken", "cannot be opened"),
        (b"\xd0\xcf\x11\xe0 broken", "cannot be opened"),
        (" \n\n", "empty"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        frame(content)


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["1,234", "0,5"], ";", [1.234, 0.5]),
        (["1,234", "0.5"], ",", [1234, 0.5]),
        (["1.234", "1.234,5", "1 234,5"], ";", [1234, 1234.5, 1234.5]),
        (["1.234", "NR", "n/a", "1e-2"], ",", [1.234, None, None, 0.01]),
        (["1,234", "7"], ";", "decimals or for thousands"),
        (["1.234", "7"], ";", "decimals or for thousands"),
        (["0.5", "0.7", "1,5"], ";", "rest of the file"),
        (["inf", "1"], ",", "not a number"),
        (["1_0", "1"], ",", "not a number"),
        (["1 0.25"], ",", "not a number"),
    ],
)
def test_the_decimal_mark_is_settled_per_file(cells, delimiter, expected):
    values, faults = Notation.of([cells], delimiter).numbers(cells)
    if isinstance(expected, str):
        assert [expected in fault for fault in faults.values()] == [True]
    else:
        assert (values, faults) == (expected, {})


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["2013", "(2013)", "2013a", "2013.0"], "2013"),
        (["2013/5", "05/2013", "May 2013"], "2013-05"),
        (["21/05/2013", "5/21/13", "21.5.2013", "21-May-13", "May 21, 2013"], "2013-05-21"),
        (["2013-05-21T10:00:00Z", "21st May 2013", "20130521"], "2013-05-21"),
    ],
)
def test_dates(texts, expected):
    assert {dates.read_date(text, dates.find_order([text])) for text in texts} == {expected}


def test_day_and_month_are_settled_by_the_column_or_asked_for():
    assert (
        dates.read_date("01/02/2013", dates.find_order(["01/02/2013", "13/2/2013"])) == "2013-02-01"
    )
    with pytest.raises(InputError, match="`dates`"):
        dates.read_date("01/02/2013", dates.find_order(["01/02/2013"]))


@pytest.mark.parametrize("text", ["=1+1", "-3 dB", "@x", "'=x", "NA", "'NA", "'tis", "plain"])
def test_guarded_text_is_no_formula_and_reads_back(text):
    assert guard(text)[0] not in "=+-@"
    assert to_text(guard(text)) == text


def test_a_workbook_keeps_its_errors_dates_and_merged_cells():
    def fill(book):
        sheet = book.add_worksheet("Recall")
        sheet.write_row("B3", ["study", "date", "mean"])
        sheet.merge_range("B4:B5", "Beta")
        sheet.write_datetime("C4", date(2013, 5, 21), book.add_format({"num_format": "d/m/yy"}))
        sheet.write_number("D4", 1.5)
        sheet.write_formula("D5", "=1/0", None, "#DIV/0!")

    (table,) = read_tables(Upload("a.xlsx", workbook(fill)))
    assert (table.sheet, list(table.rows)) == ("Recall", [4, 5])
    assert table.columns[1:] == [["Beta", "Beta"], ["2013-05-21", ""], [1.5, "#DIV/0!"]]


CELL = '<table:table-cell office:value-type="float" office:value="2" {}/>'


def test_ods_with_the_padding_that_libreoffice_adds():
    head = '<table:table-cell office:value-type="string"><text:p>n</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{c}</table:table-row>" for c in (head, CELL.format("")))
    padding = (
        '<table:table-row table:number-rows-repeated="1048574">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    )
    assert frame(ods(rows + padding), "a.ods").to_dict("list") == {"n": [2.0]}


def far_corner(book):
    sheet = book.add_worksheet()
    sheet.write("A1", 1)
    sheet.write("XFD1048576", 1)


def one_long_text_everywhere(book):
    sheet, text = book.add_worksheet(), "x" * 32_000
    for row in range(400):
        sheet.write_row(row, 0, [text] * 100)


@pytest.mark.parametrize("fill", [far_corner, one_long_text_everywhere])
def test_a_small_workbook_that_unpacks_to_gigabytes_is_refused(fill):
    with pytest.raises(InputError, match="more than"):
        frame(workbook(fill), "a.xlsx")


def test_repeated_ods_cells_count_towards_the_limit():
    cells = CELL.format('table:number-columns-repeated="16000"')
    row = f'<table:table-row table:number-rows-repeated="1000000">{cells}</table:table-row>'
    with pytest.raises(InputError, match="more than 50,000,000 cells"):
        frame(ods(row), "a.ods")


def test_limits_apply_to_what_a_zip_unpacks_to_and_to_rows(monkeypatch):
    with pytest.raises(InputError, match="more than 2,000,000 rows"):
        frame("a\n" * 2_000_002)
    monkeypatch.setattr(sources, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="more than 10,000 bytes"):
        frame(ods(" " * 20_000), "a.ods")


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_spss_and_stata(kind, tmp_path):
    path = tmp_path / f"a.{kind}"
    data = pd.DataFrame({**EXPECTED, "cue": [1, 2]})
    labels = {"cue": {1: "old", 2: "new"}}
    getattr(pyreadstat, f"write_{kind}")(data, str(path), variable_value_labels=labels)
    assert read_frame(path).to_dict("list") == {**EXPECTED, "cue": ["old", "new"]}


@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ",")])
def test_a_long_file_reads_as_a_short_one_does(sep, decimal):
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"cue": rng.choice(["old", "new"], 30_000), "rt": rng.normal(size=30_000)})
    data["rt"] = data["rt"].round(4)
    text = "Title\n" + data.to_csv(index=False, sep=sep, decimal=decimal)
    read = frame(f"{text}\n old {sep}−2{decimal}5\nnew{sep}NR\n")
    assert read["cue"].tolist() == [*data["cue"], "old", "new"]
    np.testing.assert_allclose(read["rt"], [*data["rt"], -2.5, np.nan])
    assert read.index[[0, -1]].tolist() == [3, 30_005]
    with pytest.raises(InputError, match="row 30003"):
        frame(f"{text}old{sep}1{sep}2\n")
    assert "row 30003" in frame(f"{text}old{sep}1o\n").attrs["problems"]["rt"]


def test_damaged_bytes_give_a_table_or_a_clear_error():
    rng = random.Random(7)
    book = workbook(lambda book: book.add_worksheet().write_column(0, 0, ["n", 1, 2]))
    for original in (CLEAN.encode(), EUROPEAN.encode("utf-16"), book):
        outcomes = set()
        for _ in range(150):
            data = bytearray(original)
            for _ in range(rng.randint(1, 3)):
                data[rng.randrange(len(data))] = rng.choice(b'",;\n\x00\xff9')
            try:
                outcomes.add(bool(read_tables(Upload("a", bytes(data)))))
            except InputError:
                outcomes.add(False)
        assert outcomes == {True, False}
